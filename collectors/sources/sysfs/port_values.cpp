#include "collectors/sources/sysfs/port_values.h"

#include <cmath>

#include "collectors/core/text.h"

namespace collectors::sysfs {

std::optional<std::uint8_t> parse_state(std::string_view text) {
  return parse_number<std::uint8_t>(text.substr(0, text.find(':')));
}

std::optional<Rate> parse_rate(std::string_view text) {
  constexpr double kBytesPerGigabit = 125e6;
  constexpr double kFarPastAnyLink = 1e9;
  const auto words = split(text, " ()");
  if (words.size() < 2) return std::nullopt;
  const auto gigabits = parse_number<double>(words[0]);
  const bool plausible = gigabits && *gigabits >= 0 && *gigabits < kFarPastAnyLink;
  if (!plausible || (words[1] != "Gb/sec" && *gigabits != 0)) return std::nullopt;

  Rate rate{static_cast<std::uint64_t>(std::llround(*gigabits * kBytesPerGigabit)), std::nullopt};
  if (words.size() > 2 && words[2].ends_with('X')) {
    rate.lanes = parse_number<unsigned>(words[2].substr(0, words[2].size() - 1));
  }
  return rate;
}

}  // namespace collectors::sysfs
