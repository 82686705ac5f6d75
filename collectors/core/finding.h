#pragma once

#include <compare>
#include <string>

namespace collectors {

// A lasting condition that the operator should know of. The log tells when one begins and ends; `doctor` and
// the status page list the present ones. The text is its identity, so it holds no number that keeps changing.
struct Finding {
  enum class Level {
    kNote,     // a limit of this host or this configuration
    kWarning,  // something is missing from the metrics
    kError,    // something that the configuration asks for cannot work
  };

  Level level;
  std::string subject;  // a device, DEVICE/PORT, or empty for the whole host
  std::string problem;
  std::string fix;  // may be empty

  auto operator<=>(const Finding&) const = default;
};

}  // namespace collectors
