#include "config/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace config {
namespace {

std::size_t edit_distance(std::string_view typed, std::string_view valid) {
  std::vector<std::size_t> row(valid.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == std::tolower(valid[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string_view>& valid) {
  constexpr std::size_t kLongerThanAnyKey = 64;
  const auto nearest = std::ranges::min(valid, {}, [&](std::string_view candidate) {
    return edit_distance(word.substr(0, kLongerThanAnyKey), candidate);
  });
  return fmt::format("did you mean \"{}\"? (valid: {})", nearest, fmt::join(valid, ", "));
}

}  // namespace config
