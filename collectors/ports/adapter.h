#pragma once

#include <string>

#include "collectors/host/device.h"

namespace collectors::ports {

// What changes only with the hardware or its firmware. A driver may leave out any of it.
struct Adapter {
  std::string node_guid;
  std::string firmware_version;
  std::string board_id;
  std::string hca_type;
  std::string pci_address;
  bool is_virtual_function = false;
  std::string physical_function;  // its RDMA device
};

[[nodiscard]] Adapter read_adapter(const host::Identity& device);

}  // namespace collectors::ports
