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
  CounterSet missing;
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
  // Takes the reading that follows the Set, and tells which counters it shows to be cleared.
  CounterSet confirm_clearing(const umad::Reading& reading);

  [[nodiscard]] CounterSet shown() const { return shown_; }
  [[nodiscard]] CounterSet saturated() const { return saturated_; }
  [[nodiscard]] std::uint64_t value(std::size_t counter) const;
  [[nodiscard]] std::uint64_t last_read(std::size_t counter) const { return values_[counter]; }
  [[nodiscard]] std::uint64_t outside_clears() const { return outside_clears_; }

 private:
  struct Held {
    std::uint64_t value;
    bool full;
  };

  // Kept only for a counter that is nearly full or being cleared: a fabric has too many to keep this for
  // each.
  struct Watch {
    std::size_t counter;
    TimePoint since;  // the first snapshot with the high or the held value
    Saturation saturation{};
    std::optional<Held> held{};  // on show instead of the reading
    std::optional<std::uint64_t> after_clear{};
  };

  void release_served(const umad::Reading& reading, TimePoint now, TimePoint served);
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
