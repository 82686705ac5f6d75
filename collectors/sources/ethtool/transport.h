#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collectors/core/result.h"

namespace collectors::ethtool {

// The calls on a network interface, in the calling thread's namespace. Tests replace this.
class Transport {
 public:
  virtual ~Transport() = default;
  // Its hardware address, spelt as in sysfs.
  [[nodiscard]] virtual Result<std::string> address(const std::string& netdev) const = 0;
  // Each of these waits for the kernel's rtnl lock, and holds it while the driver asks its firmware.
  [[nodiscard]] virtual Result<std::vector<std::string>> names(const std::string& netdev) const = 0;
  [[nodiscard]] virtual Result<std::vector<std::uint64_t>> values(const std::string& netdev) const = 0;
};

[[nodiscard]] std::shared_ptr<const Transport> kernel_transport();

}  // namespace collectors::ethtool
