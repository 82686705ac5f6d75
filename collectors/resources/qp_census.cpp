#include "collectors/resources/qp_census.h"

#include <algorithm>

namespace collectors::resources {

bool QpTotal::admits(const Counts& qps) const {
  std::uint64_t sum = 0;
  for (const auto& [owner, count] : qps) sum += count;
  return sum >= std::min(before, after) && sum <= std::max(before, after);
}

QpCensus::Count QpCensus::from_cq_uses(const Counts& uses, QpTotal total) const {
  Counts queues = uses;
  for (const auto& [owner, missing] : missing_uses_) {
    if (uses.contains(owner)) queues[owner] += missing;
  }
  Count count{{}, true};
  for (const auto& [owner, number] : queues) {
    count.is_exact = count.is_exact && number >= 0 && number % 2 == 0;
    if (number >= 2) count.qps.emplace(owner, number / 2);
  }
  count.is_exact = count.is_exact && total.admits(count.qps);
  return count;
}

void QpCensus::calibrate(const Counts& uses, const Counts& dumped) {
  missing_uses_.clear();
  for (const auto& [owner, count] : dumped) missing_uses_[owner] += 2 * count;
  for (const auto& [owner, count] : uses) missing_uses_[owner] -= count;
}

}  // namespace collectors::resources
