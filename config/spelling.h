#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace config {

// Advice for a word that is not among `valid`, which is not empty: the nearest one, and all of them.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string_view>& valid);

}  // namespace config
