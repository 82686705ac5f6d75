#include "collectors/qp_counters/set_tracker.h"

#include <algorithm>
#include <utility>

#include "collectors/host/fall_filter.h"

namespace collectors::qp_counters {
namespace {

using netlink::CounterSet;

bool share_a_qp(const CounterSet& a, const CounterSet& b) {
  return std::ranges::any_of(a.qps, [&](std::uint32_t qp) { return std::ranges::binary_search(b.qps, qp); });
}

// A set is listed without QPs in the moment in which it ends.
bool has_other_qps(const CounterSet& before, const CounterSet& after) {
  return !after.qps.empty() && !share_a_qp(before, after);
}

// The kernel leaves the thread out once it has exited.
bool could_be_same(const CounterSet& before, const CounterSet& after) {
  return before.made_in == after.made_in && before.qp_type == after.qp_type &&
         (before.thread == after.thread || !after.thread);
}

std::optional<std::uint64_t> earlier_value(const CounterSet& before, const CounterSet& after, std::size_t i) {
  const auto& names = before.counters.names;
  const std::string& name = after.counters.names[i];
  const auto found = i < names.size() && names[i] == name ? names.begin() + static_cast<std::ptrdiff_t>(i)
                                                          : std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return before.counters.values[found - names.begin()];
}

// Fills in `rises`, whose columns are set. False if a fall shows that `after` is a new set.
bool measure(const CounterSet& before, const CounterSet& after, const host::Driver& driver,
             const Columns& columns, std::vector<Rise>& rises) {
  const bool continues = !has_other_qps(before, after);
  for (std::size_t i = 0; i < rises.size(); ++i) {
    const Column& column = columns[rises[i].column];
    const std::uint64_t value = after.counters.values[i];
    const auto risen = host::rise(earlier_value(before, after, i).value_or(value), value, column.is_narrow);
    const bool may_fall = continues && (driver.has_separate_sets || column.is_optional);
    if (!risen && !may_fall) return false;
    // With no QP in common, what looks like a wrap may be a new set. Either way it has counted `value`.
    rises[i].amount = std::min(risen.value_or(0), continues ? UINT64_MAX : value);
  }
  return true;
}

}  // namespace

void SetTracker::forget_ended(const netlink::SetListing& listing, const Poll& poll) {
  for (const CounterSet& reading : listing.sets) {
    const auto known = sets_.find(reading.id);
    if (known == sets_.end() || !known->second.owner || !has_other_qps(known->second.reading, reading))
      continue;
    if (host::has_ended(*known->second.owner, poll)) sets_.erase(known);
  }
}

void SetTracker::update(netlink::SetListing listing, const host::Driver& driver, Columns& columns) {
  const bool counts_new_sets = std::exchange(has_read_, true) || start_ == Start::kFromZero;
  auto known = std::exchange(sets_, {});
  for (const std::uint32_t id : listing.unreadable) {
    TrackedSet& set = sets_[id] = std::move(known[id]);
    set.is_readable = false;
    set.rises.clear();
  }
  for (CounterSet& reading : listing.sets) {
    std::vector<Rise> rises;
    rises.reserve(reading.counters.names.size());
    for (const std::string& name : reading.counters.names)
      rises.push_back({columns.position(name, driver), 0});

    TrackedSet& set = sets_[reading.id];
    const auto before = known.find(reading.id);
    // What an unreadable set counted has gone to the remainder already.
    const bool was_unreadable = before != known.end() && !before->second.is_readable;
    const bool is_same = before != known.end() && could_be_same(before->second.reading, reading) &&
                         (was_unreadable || measure(before->second.reading, reading, driver, columns, rises));
    if (is_same) {
      // With neither thread nor QP to go by it may be a new set: the rise is safe to count, but whose is it?
      const CounterSet& last = before->second.reading;
      if (last.thread == reading.thread || !has_other_qps(last, reading)) set = std::move(before->second);
    } else {
      const bool from_zero = counts_new_sets && !was_unreadable;
      for (std::size_t i = 0; i < rises.size(); ++i)
        rises[i].amount = from_zero ? reading.counters.values[i] : 0;
    }
    set.reading = std::move(reading);
    set.is_readable = true;
    set.rises = std::move(rises);
  }
}

std::optional<std::vector<std::uint32_t>> SetTracker::ids() const {
  if (!has_read_) return std::nullopt;
  std::vector<std::uint32_t> ids;
  ids.reserve(sets_.size());
  for (const auto& [id, set] : sets_) ids.push_back(id);
  return ids;
}

}  // namespace collectors::qp_counters
