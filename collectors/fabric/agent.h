#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/fabric/history.h"
#include "collectors/fabric/topology.h"
#include "config/fabric.h"

namespace collectors::fabric {

struct AgentPort {
  std::uint8_t number;
  bool linked = false;
  TimePoint last_linked = kNever;
  std::optional<std::uint64_t> bytes_per_second{};
  umad::Reading reading{};  // of the present sweep
  History history{};
};

// What answers for counters at one LID: a switch for all its ports, or one port of an adapter.
struct Agent {
  enum class Status {
    kUnproven,   // has not been heard at this LID
    kUp,         // answered the last sweep, and is the node that we take it for
    kSilent,     // did not answer
    kMisplaced,  // another node answered at its LID
  };

  // Whose the readings of the present sweep are.
  enum class Identity { kAssumed, kInDoubt, kConfirmed, kWrong };

  End id;       // port 0 for a switch
  Lid lid = 0;  // 0 if it cannot be reached
  Status status = Status::kUnproven;
  Identity identity = Identity::kAssumed;
  std::optional<umad::Layout> layout{};
  unsigned fruitless_clears = 0;        // sweeps in a row
  TimePoint ignored_check_at = kNever;  // unless it answered the last request for its GUID
  std::vector<AgentPort> ports{};

  [[nodiscard]] bool is_switch() const { return id.port == 0; }
  [[nodiscard]] bool was_heard() const;  // in the present sweep
  // An agent may refuse a Set, drop it for want of a key, or answer and do nothing.
  [[nodiscard]] bool refuses_clears() const { return fruitless_clears >= 3; }
};

using Agents = std::vector<Agent>;  // in the order of their ids

// The same on every machine and in every version, so that shards neither overlap nor leave a gap.
[[nodiscard]] bool owns(config::Shard shard, Guid guid);

// The agents of this shard's nodes, each with what `before` knew of it.
[[nodiscard]] Agents list_agents(const Topology& topology, Agents before, const config::Fabric& settings,
                                 TimePoint now);

}  // namespace collectors::fabric
