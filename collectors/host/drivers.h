#pragma once

#include <span>
#include <string>
#include <string_view>

namespace collectors::host {

// What the kernel does not say about a driver's counters. Lists are shell globs, separated by spaces.
struct Driver {
  std::string_view name{};
  std::string_view device_prefix{};
  std::string_view signature{};  // counters that only this driver has, as devices can be renamed
  std::string_view gauges{};
  std::string_view narrow{};    // wrap at 32 bits
  std::string_view widened{};   // exceptions to `narrow`
  std::string_view optional{};  // fill a set only while the port's auto mode includes them
  std::string_view zero_in_sets{};
  std::string_view received_bytes{};  // add up to the port's traffic
  std::string_view transmitted_bytes{};
  bool binds_qps = false;
  // A set has names of its own and sums only the QPs bound now, so it can fall. The core still adds sets
  // to the port's counters by position, which spoils those.
  bool has_separate_sets = false;
};

// Never null: an unknown driver has plain 64-bit counters.
[[nodiscard]] const Driver* identify_driver(std::string_view device, std::span<const std::string> counters);

[[nodiscard]] bool is_listed(std::string_view list, const std::string& counter);
[[nodiscard]] bool is_narrow(const Driver& driver, const std::string& counter);

}  // namespace collectors::host
