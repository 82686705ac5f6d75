#include "collectors/fabric/history.h"

#include <algorithm>

namespace collectors::fabric {

Change History::compare(const umad::Reading& reading, std::optional<std::uint64_t> bytes_per_second,
                        TimePoint now) const {
  // Data counts words of 4 bytes, and a packet has several. The extra second is for the sweep's own length.
  const double seconds = std::chrono::duration<double>(now - read_at_).count() + 1;
  const double most = static_cast<double>(bytes_per_second.value_or(UINT64_MAX)) / 4 * seconds;
  const CounterSet comparable = reading.present & known_;
  Change change;
  change.missing = known_ & ~reading.present;
  for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
    const std::uint64_t value = reading.values[counter];
    if (!comparable[counter] || value == values_[counter]) continue;
    if (value < values_[counter]) {
      change.fell.set(counter);
    } else {
      change.rose.set(counter);
      change.too_fast |=
          umad::counts_traffic(counter) && static_cast<double>(value - values_[counter]) > most;
    }
  }
  return change;
}

Clears History::commit(const umad::Reading& reading, TimePoint now, TimePoint served) {
  const CounterSet fell = compare(reading, std::nullopt, now).fell;
  const Clears clears{fell & cleared_by_us_, fell & ~cleared_by_us_};
  outside_clears_ += clears.outside.count();
  cleared_by_us_ &= ~reading.present;

  release_served(reading, now, served);
  std::erase_if(watches_, [&](const Watch& watch) {
    return !watch.held && reading.present[watch.counter] && !reading.nearly_full[watch.counter];
  });
  start_watches(reading, now);

  shown_ = reading.present;
  saturated_ = reading.full;
  for (Watch& watch : watches_) {
    if (!reading.present[watch.counter]) continue;
    if (watch.held) saturated_[watch.counter] = watch.held->full;
    shown_[watch.counter] = watch.saturation.admit(saturated_[watch.counter], now);
  }
  for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
    if (reading.present[counter]) values_[counter] = reading.values[counter];
  }
  known_ |= reading.present;
  if (reading.present.any()) read_at_ = now;
  return clears;
}

// Prometheus knows a clear by the fall, so a low value is held until it is served too. If the counter is
// already past its old value, that is the reading from just after the clear. One that is full again is
// unknown anyway.
void History::release_served(const umad::Reading& reading, TimePoint now, TimePoint served) {
  for (Watch& watch : watches_) {
    if (!watch.held || served < watch.since || !reading.present[watch.counter]) continue;
    const std::uint64_t value = reading.values[watch.counter];
    const std::optional<std::uint64_t> low = value < watch.held->value ? value : watch.after_clear;
    watch.held = low && !reading.full[watch.counter] ? std::optional{Held{*low, false}} : std::nullopt;
    watch.after_clear.reset();
    watch.since = now;
  }
}

void History::start_watches(const umad::Reading& reading, TimePoint now) {
  CounterSet unwatched = reading.nearly_full;
  for (const Watch& watch : watches_) unwatched.reset(watch.counter);
  for (std::size_t counter = 0; unwatched.any(); unwatched.reset(counter++)) {
    if (!unwatched[counter]) continue;
    Watch& watch = watches_.emplace_back(Watch{counter, now});
    // It was counting when it was last read, so a full reading now is one that we saw it reach.
    if (known_[counter] && values_[counter] < reading.values[counter]) {
      static_cast<void>(watch.saturation.admit(false, now));
    }
  }
}

CounterSet History::due_for_clearing(const umad::Reading& reading, TimePoint served) const {
  CounterSet due;
  for (const Watch& watch : watches_) due[watch.counter] = !watch.held && served >= watch.since;
  return due & reading.nearly_full;
}

void History::note_clearing(CounterSet counters, TimePoint now) {
  cleared_by_us_ |= counters;
  for (Watch& watch : watches_) {
    if (!counters[watch.counter]) continue;
    watch.since = now;
    watch.held = Held{values_[watch.counter], saturated_[watch.counter]};
  }
}

CounterSet History::confirm_clearing(const umad::Reading& reading) {
  CounterSet cleared;
  for (Watch& watch : watches_) {
    const std::uint64_t value = reading.values[watch.counter];
    if (!cleared_by_us_[watch.counter] || !reading.present[watch.counter] || value >= values_[watch.counter])
      continue;
    watch.after_clear = values_[watch.counter] = value;
    cleared.set(watch.counter);
  }
  cleared_by_us_ &= ~cleared;
  return cleared;
}

std::uint64_t History::value(std::size_t counter) const {
  const auto watch = std::ranges::find(watches_, counter, &Watch::counter);
  return watch != watches_.end() && watch->held ? watch->held->value : values_[counter];
}

}  // namespace collectors::fabric
