#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace config {

// Prometheus's notation (500ms, 5s, 1m30s, 2h, 1d), also with fractions and spaces.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);
[[nodiscard]] std::string format_duration(Duration duration);

}  // namespace config
