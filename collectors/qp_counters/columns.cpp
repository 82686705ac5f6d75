#include "collectors/qp_counters/columns.h"

namespace collectors::qp_counters {

std::size_t Columns::position(const std::string& name, const host::Driver& driver) {
  const auto [known, is_new] = positions_.try_emplace(name, columns_.size());
  if (!is_new) return known->second;
  columns_.push_back(
      {.name = name,
       .is_narrow = host::is_narrow(driver, name),
       .is_optional = host::is_listed(driver.optional, name),
       .is_filled = !host::is_listed(driver.zero_in_sets, name) && !host::is_listed(driver.gauges, name)});
  return known->second;
}

std::span<const std::shared_ptr<const OwnedMetric>> Columns::metrics() {
  if (metrics_.size() == columns_.size()) return metrics_;
  // All are named anew, as a new name may clash with an earlier one.
  std::vector<host::KernelCounter> names;
  names.reserve(columns_.size());
  for (const Column& column : columns_) names.push_back({column.name});
  metrics_ = families_.of(names, host::Scope::kCounterSet);
  return metrics_;
}

}  // namespace collectors::qp_counters
