#pragma once

#include <cstdint>
#include <optional>

#include "collectors/core/snapshot.h"
#include "collectors/fabric/agent.h"
#include "collectors/fabric/sweep.h"
#include "collectors/fabric/topology.h"
#include "collectors/sources/umad/engine.h"

namespace collectors::fabric {

// The collector's account of its own work.
struct Health {
  umad::Traffic discovery;
  umad::Traffic counters;
  umad::Traffic identity;
  SweepTotals sweeps;
  std::uint64_t walks = 0;
  TimePoint walk_started = kNever;
  Clock::duration walk_duration{};
  Clock::duration sweep_duration{};
};

// Adds the infiniband_fabric_* series, and the findings.
void report_access(const umad::LocalPort& port, config::Shard shard, const Health& health, Snapshot& out);
void report_coverage(const Topology& topology, const Agents& agents, const Health& health, TimePoint now,
                     Snapshot& out);

}  // namespace collectors::fabric
