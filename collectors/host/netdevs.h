#pragma once

#include <string>
#include <vector>

#include "collectors/host/device.h"

namespace collectors::host {

struct Netdev {
  std::string name;
  std::string path;  // in sysfs
  sysfs::Function function;
};

// The interfaces at the bottom of the one that a RoCE port names: itself, or what lies under a VLAN or a
// bond. None if sysfs does not show it. Asks no driver.
[[nodiscard]] std::vector<Netdev> find_netdevs(const Identity& device, const std::string& named);

}  // namespace collectors::host
