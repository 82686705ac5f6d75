#include "config/duration.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace config {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr std::array<Unit, 5> kUnits{{{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr double kLongest = 1e15;  // keeps the conversion to an integer defined

// Removes and returns the leading run of `characters`.
std::string_view take(std::string_view& text, std::string_view characters) {
  const auto run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const auto digits = take(text, "0123456789.");
    take(text, " ");
    const auto* unit = std::ranges::find(kUnits, take(text, "dhms"), &Unit::name);
    take(text, " ");
    double count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (error != std::errc{} || end != digits.end() || unit == kUnits.end()) return std::nullopt;
    total += count * static_cast<double>(unit->length.count());
  }
  return Duration{std::llround(std::min(total, kLongest))};
}

std::string format_duration(Duration duration) {
  if (duration == Duration::zero()) return "0s";
  const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& u) { return duration % u.length == 0ms; });
  return fmt::format("{}{}", duration / unit->length, unit->name);
}

}  // namespace config
