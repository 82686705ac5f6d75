#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "collectors/core/snapshot.h"

namespace collectors::ethtool {

// The common series that a driver's statistic stands for.
struct Meaning {
  const Metric* metric;
  Label direction{};
  Label detail{};  // such as the priority
};

// Its labels point into `name`.
[[nodiscard]] std::optional<Meaning> look_up(std::string_view name);
[[nodiscard]] std::vector<Metric> table_metrics();

}  // namespace collectors::ethtool
