#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/core/saturation.h"
#include "collectors/core/time.h"
#include "collectors/sources/umad/performance.h"

namespace collectors::fabric {

using umad::CounterSet;

// How a reading differs from the one before it.
struct Change {
  CounterSet rose;
  CounterSet fell;
  bool too_fast = false;  // more traffic than the link can carry
};

struct Clears {
  CounterSet ours;
  CounterSet outside;
};

// What one port's counters have been, and so what they show now.
class History {
 public:
  [[nodiscard]] Change compare(const umad::Reading& reading, std::optional<std::uint64_t> bytes_per_second,
                               TimePoint now) const;
  // Takes a reading that is known to be this port's. An empty one shows nothing and forgets nothing.
  Clears commit(const umad::Reading& reading, TimePoint now, TimePoint served);

  // The counters that are nearly full in `reading`, and were so in a snapshot that every scraper has.
  [[nodiscard]] CounterSet due_for_clearing(const umad::Reading& reading, TimePoint served) const;
  // The values just committed stay on show until they have been served, so that no count is lost with them.
  void note_clearing(CounterSet counters, TimePoint now);

  [[nodiscard]] CounterSet shown() const { return shown_; }
  [[nodiscard]] CounterSet saturated() const { return saturated_; }
  [[nodiscard]] std::uint64_t value(std::size_t counter) const;
  [[nodiscard]] std::uint64_t outside_clears() const { return outside_clears_; }

 private:
  // Kept only for a counter that is nearly full: a fabric has too many counters to keep this for each.
  struct Watch {
    std::size_t counter;
    TimePoint since;
    Saturation saturation{};
    std::optional<TimePoint> cleared_at{};
    std::uint64_t value_at_clear = 0;
    bool full_at_clear = false;
  };

  void start_watches(const umad::Reading& reading, TimePoint now);

  std::array<std::uint64_t, umad::kCounters> values_{};
  CounterSet known_;
  CounterSet shown_;
  CounterSet saturated_;
  CounterSet cleared_by_us_;  // since they were last read
  TimePoint read_at_ = kNever;
  std::uint64_t outside_clears_ = 0;
  std::vector<Watch> watches_;
};

}  // namespace collectors::fabric
