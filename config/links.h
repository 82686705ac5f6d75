#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace config {

class Value;

// How the kernel groups new QPs into counter sets. Neither means off.
struct AutoMode {
  bool by_type = false;
  bool by_pid = false;

  bool operator==(const AutoMode&) const = default;
};

// What to set in the kernel on some ports.
struct LinkRule {
  std::vector<std::string> match{"*"};  // globs of DEVICE/PORT, or of DEVICE for all its ports
  std::optional<AutoMode> auto_mode;    // empty: touch nothing
  std::vector<std::string> enable;      // globs of optional counters
  std::vector<std::string> disable;     // `enable` wins

  [[nodiscard]] bool applies_to(const std::string& device, std::uint32_t port) const;
};

[[nodiscard]] std::vector<LinkRule> read_links(const Value& list);

}  // namespace config
