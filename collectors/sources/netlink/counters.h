#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "collectors/sources/netlink/session.h"

namespace collectors::netlink {

struct CounterList {
  std::vector<std::string> names;
  std::vector<std::uint64_t> values;  // parallel to names
};

[[nodiscard]] CounterList parse_counters(Attributes reply);

// The driver's counters and the enabled optional ones. The kernel queries every live counter set once for
// each counter, so this is the costly read.
[[nodiscard]] Result<CounterList> read_port_counters(Session& session, PortAddress port);

// Tells a failed query from a port without counters: both are EINVAL above. Never true before Linux 5.16.
[[nodiscard]] bool has_port_counters(Session& session, PortAddress port);

struct OptionalCounter {
  std::string name;
  std::uint32_t index;  // depends on the firmware
  bool enabled;
};

[[nodiscard]] Result<std::vector<OptionalCounter>> list_optional_counters(Session& session, PortAddress port);
// Turns off all others.
[[nodiscard]] Result<void> enable_only(Session& session, PortAddress port,
                                       std::span<const std::uint32_t> indexes);

}  // namespace collectors::netlink
