#pragma once

#include <span>
#include <string>
#include <string_view>

namespace collectors::host {

struct CounterHelp {
  std::string_view name;  // the kernel's
  std::string_view help;
};

[[nodiscard]] std::span<const CounterHelp> documented_counters();
// Also for a counter that no table knows.
[[nodiscard]] std::string counter_help(std::string_view kernel_name);

}  // namespace collectors::host
