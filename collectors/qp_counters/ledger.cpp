#include "collectors/qp_counters/ledger.h"

namespace collectors::qp_counters {

void Ledger::add(const host::Owner& owner, const std::string& qp_type, std::span<const Rise> rises,
                 const Poll& poll) {
  const bool needs_a_place = !owners_.contains(owner) && !owner.is_catch_all();
  const bool fits = !needs_a_place || named_owners_ < poll.settings.qp_counters.max_owners;
  if (needs_a_place && fits) ++named_owners_;
  Totals& totals = (fits ? owners_[owner] : owners_[host::Owner::other()])[qp_type];
  for (const auto& [column, amount] : rises) {
    Total& total = totals.try_emplace(column, Total{poll.now}).first->second;
    total.count += amount;
    total.last_live = poll.now;
  }
}

void Ledger::write(const Columns& columns, LabelsId port, const Poll& poll, Snapshot& out) {
  const TimePoint forgotten = poll.now - poll.settings.qp_counters.keep_ended;
  for (auto& [owner, by_type] : owners_) {
    for (auto& [qp_type, totals] : by_type) {
      std::erase_if(totals, [&](const auto& total) { return total.second.last_live < forgotten; });
      const LabelsId labels = owner.labels(out, out.labels(port, {{"qp_type", qp_type}}));
      for (auto& [column, total] : totals) {
        // increase() counts nothing up to a series' first sample, so that sample must be 0.
        total.was_seen = total.was_seen || poll.purpose == Purpose::kOnce || total.since <= poll.served;
        total.was_seen ? out.add(columns[column].metric, labels, total.count)
                       : out.add_as_zero(columns[column].metric, labels, total.count);
      }
    }
    std::erase_if(by_type, [](const auto& totals) { return totals.second.empty(); });
    if (by_type.empty() && !owner.is_catch_all()) --named_owners_;
  }
  std::erase_if(owners_, [](const auto& owner) { return owner.second.empty(); });
}

}  // namespace collectors::qp_counters
