#pragma once

#include <array>
#include <cstdint>

#include "collectors/core/collector.h"
#include "collectors/fabric/agent.h"
#include "collectors/sources/umad/engine.h"

namespace collectors::fabric {

struct SweepTotals {
  std::array<std::uint64_t, umad::kCounters> outside_clears{};
  std::uint64_t own_clears = 0;
  std::uint64_t wrong_nodes = 0;
};

struct SweepEngines {
  umad::Engine counters;
  umad::Engine identities;
};

// Reads every agent's counters into its ports' histories. A reply does not say which node it is from, so
// wherever there is cause for doubt, the node at that LID is asked for its GUID before its counters count.
// Tells whether the topology seems to have changed.
[[nodiscard]] Result<bool> sweep(Agents& agents, SweepEngines& engines, const Poll& poll,
                                 SweepTotals& totals);

}  // namespace collectors::fabric
