#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/sources/netlink/counters.h"
#include "config/links.h"

// A set is a group of QPs whose counters the driver keeps apart from the port's.
namespace collectors::netlink {

struct BindMode {
  enum class Kind : std::uint32_t { kNone, kAuto, kManual };

  Kind kind = Kind::kNone;
  config::AutoMode criteria{};
  std::optional<bool> with_optional_counters{};  // only in auto mode, from Linux 6.15
};

[[nodiscard]] Result<BindMode> read_bind_mode(Session& session, PortAddress port);
// Fails with EBUSY while sets made under another mode are alive.
[[nodiscard]] Result<void> set_auto_mode(Session& session, PortAddress port, config::AutoMode criteria,
                                         bool with_optional_counters);

struct CounterSet {
  std::uint32_t id;  // reused as soon as the set ends
  BindMode::Kind made_in;
  std::optional<std::uint8_t> qp_type;
  std::optional<std::uint32_t> thread;  // under the pid mask, while the thread lives and is visible to us
  std::vector<std::uint32_t> qps;       // sorted
  CounterList counters;
};

struct SetListing {
  std::vector<CounterSet> sets;
  std::vector<std::uint32_t> unreadable;  // ids of sets with too many QPs for a message
};

// A dump can skip a set while another ends, so each id in `expected` is asked for before it counts as ended.
// With none given, on a first reading, all ids are.
[[nodiscard]] Result<SetListing> read_sets(Session& session, PortAddress port,
                                           const std::optional<std::vector<std::uint32_t>>& expected);

}  // namespace collectors::netlink
