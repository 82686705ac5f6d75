#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "collectors/core/backoff.h"
#include "collectors/host/owners.h"
#include "collectors/qp_counters/columns.h"
#include "collectors/sources/netlink/counter_sets.h"

namespace collectors::qp_counters {

struct Rise {
  std::size_t column;
  std::uint64_t amount;
};

struct TrackedSet {
  netlink::CounterSet reading{};
  bool is_readable = false;
  std::vector<Rise> rises{};  // since the last reading, for each of its counters
  // For the collector to fill in. They last as long as the set.
  std::optional<bool> has_owner{};
  Backoff owner_search{Backoff::kSoon};

  std::optional<host::Identified> owner{};
};

// Follows a port's sets from reading to reading, though ids are reused and nothing marks a new set. Where it
// cannot tell, it counts less, never more: the difference shows as unattributed.
class SetTracker {
 public:
  enum class Start {
    kFromNow,  // what sets counted before the first reading is history
    kFromZero,
  };

  explicit SetTracker(Start start) : start_{start} {}

  // Call before update(). A new process may have both the thread id and the set id of one that has ended.
  void forget_ended(const netlink::SetListing& listing, const Poll& poll);
  void update(netlink::SetListing listing, const host::Driver& driver, Columns& columns);
  [[nodiscard]] std::map<std::uint32_t, TrackedSet>& sets() { return sets_; }
  // Empty before the first reading.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> ids() const;

 private:
  Start start_;
  bool has_read_ = false;
  std::map<std::uint32_t, TrackedSet> sets_;
};

}  // namespace collectors::qp_counters
