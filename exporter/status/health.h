#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/status/series.h"

namespace exporter::status {

// One problem and its fix, for all the devices that have it.
struct Advice {
  collectors::Finding::Level level;
  std::string problem;
  std::string fix;
  std::set<std::string, ByNumber> subjects{};
  std::set<std::string_view> collectors{};

  [[nodiscard]] std::string_view level_name() const;
  // "mlx5_0/1, mlx5_1/1 (ports)"
  [[nodiscard]] std::string where() const;
};

// The gravest first.
[[nodiscard]] std::vector<Advice> advice_of(const Report& report);

// "ok", "has errors", "failed", "nothing to read" or "starting".
[[nodiscard]] std::string_view health_of(const CollectorReport& collector);

}  // namespace exporter::status
