#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/fabric.h"

namespace config {

using Duration = std::chrono::milliseconds;
using Patterns = std::vector<std::string>;  // shell globs

[[nodiscard]] bool matches(const Patterns& patterns, const std::string& name);

struct Paths {
  std::string sysfs = "/sys";
  std::string procfs = "/proc";
  std::string rootfs = "/";
};

struct Devices {
  Patterns include{"*"};
  Patterns exclude;
  bool netlink = true;

  [[nodiscard]] bool selects(const std::string& device) const;
};

struct Schedule {
  bool enabled = false;
  Duration interval{};
  Duration min_interval{};
};

// The defaults, overlaid by the file and then by the flags.
struct Settings {
  Paths paths;
  Devices devices;
  Fabric fabric;
  std::map<std::string, Schedule, std::less<>> collectors;  // has every collector of the catalog
};

}  // namespace config
