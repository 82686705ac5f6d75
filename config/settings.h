#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/fabric.h"
#include "config/links.h"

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
  bool other_namespaces = false;

  [[nodiscard]] bool selects(const std::string& device) const;
};

struct Ethtool {
  Patterns statistics;  // to export under the driver's own names
};

struct Schedule {
  bool enabled = false;
  Duration interval{};
  Duration min_interval{};
};

struct Owners {
  bool pid_label = false;
};

struct QpCounters {
  std::size_t max_owners = 100;  // a port
  Duration keep_ended = std::chrono::minutes{5};
};

struct Resources {
  std::size_t max_owners = 100;       // a device
  std::size_t max_objects = 150'000;  // of one kind in one dump, whose cost in the kernel is quadratic
  std::size_t max_qp_dump = 20'000;   // each QP costs a firmware command
  Duration qp_dump_interval = std::chrono::minutes{10};
};

// The defaults, overlaid by the file and then by the flags.
struct Settings {
  Paths paths;
  Devices devices;
  std::vector<LinkRule> links;
  Owners owners;
  QpCounters qp_counters;
  Resources resources;
  Ethtool ethtool;
  std::uint64_t generation = 0;  // rises with each reload
  Fabric fabric;
  std::map<std::string, Schedule, std::less<>> collectors;  // has every collector of the catalog
};

}  // namespace config
