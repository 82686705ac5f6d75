#include "config/settings.h"

#include <fnmatch.h>

#include <algorithm>

namespace config {

bool matches(const Patterns& patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

bool Devices::selects(const std::string& device) const {
  return matches(include, device) && !matches(exclude, device);
}

}  // namespace config
