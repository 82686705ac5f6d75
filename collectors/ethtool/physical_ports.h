#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "collectors/host/device.h"

namespace collectors::ethtool {

struct PhysicalPort {
  std::uint32_t number;  // of the RDMA port above it
  std::string netdev;
  std::string path;  // the interface's folder in sysfs; empty if that does not show it
};

struct Adapter {
  std::shared_ptr<const host::Device> device;
  std::vector<PhysicalPort> ports;
};

// The physical ports under the RoCE ports of `devices`, each once. None is a virtual function's, where a call
// can wait for the firmware's mailbox as long as a job runs. Asks no driver.
[[nodiscard]] std::vector<Adapter> find_physical_ports(
    std::span<const std::shared_ptr<host::Device>> devices);

}  // namespace collectors::ethtool
