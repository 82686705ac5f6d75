#pragma once

#include <string>

#include "collectors/host/device.h"

namespace collectors::ports {

// What changes rarely, with the hardware or its firmware. A driver may leave out any of it.
struct Adapter {
  std::string node_guid;
  std::string firmware_version;
  std::string board_id;
  std::string hca_type;

  std::optional<std::uint64_t> numa_node;
  sysfs::PcieLink pcie;
  sysfs::PcieLink pcie_maximum;
};

[[nodiscard]] Adapter read_adapter(const host::Device& device);
void describe(const host::Device& device, const Adapter& adapter, Snapshot& out);

}  // namespace collectors::ports
