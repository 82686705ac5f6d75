#include "collectors/qp_counters/ledger.h"

namespace collectors::qp_counters {

void Ledger::add(const host::Owner& owner, const std::string& qp_type, std::span<const Rise> rises,
                 const Poll& poll) {
  auto place = owners_.find(owner);
  if (place == owners_.end()) {
    const bool is_named = !owner.is_catch_all();
    const bool fits = !is_named || named_owners_ < poll.settings.qp_counters.max_owners;
    if (is_named && fits) ++named_owners_;
    place = owners_.try_emplace(fits ? owner : host::Owner::other()).first;
  }
  Totals& totals = place->second[qp_type];
  for (const auto& [column, amount] : rises) {
    Total& total = totals.try_emplace(column, Total{poll.now}).first->second;
    total.count += amount;
    total.last_live = poll.now;
    if (amount > 0 && !total.is_held_at_zero) total.changed = poll.now;
  }
}

// However short keep_ended is, the last counts wait for the scrapers. But not for ever: served late, they
// would show as a rise at the wrong time.
bool Ledger::Total::is_spent(const Poll& poll) const {
  constexpr std::chrono::minutes kLongestWait{5};
  const auto idle = poll.now - last_live;
  const bool was_delivered = changed <= poll.served && (count == 0 || !is_held_at_zero);
  return idle > poll.settings.qp_counters.keep_ended && (was_delivered || idle > kLongestWait);
}

void Ledger::write(Columns& columns, LabelsId port, const Poll& poll, Snapshot& out) {
  const auto metrics = columns.metrics();
  for (auto& [owner, by_type] : owners_) {
    for (auto& [qp_type, totals] : by_type) {
      std::erase_if(totals, [&](const auto& total) { return total.second.is_spent(poll); });
      const LabelsId labels = owner.labels(out, out.labels(port, {{"qp_type", qp_type}}));
      for (auto& [column, total] : totals) {
        // increase() counts nothing up to a series' first sample, so that sample must be 0.
        if (total.is_held_at_zero && (poll.purpose == Purpose::kOnce || total.changed <= poll.served)) {
          total.is_held_at_zero = false;
          total.changed = poll.now;
        }
        total.is_held_at_zero ? out.add_as_zero(metrics[column], labels, total.count)
                              : out.add(metrics[column], labels, total.count);
      }
    }
    std::erase_if(by_type, [](const auto& totals) { return totals.second.empty(); });
    if (by_type.empty() && !owner.is_catch_all()) --named_owners_;
  }
  std::erase_if(owners_, [](const auto& owner) { return owner.second.empty(); });
}

}  // namespace collectors::qp_counters
