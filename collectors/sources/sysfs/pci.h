#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace collectors::sysfs {

// What an RDMA device or a network interface sits on.
struct Function {
  std::string pci_address;    // empty if it is not on PCI
  bool is_virtual = false;    // a virtual function, or a subfunction
  bool is_made_here = false;  // virtual, and not one that a hypervisor has handed to this machine
};

// `path` is the device's or the interface's folder. Asks no driver.
[[nodiscard]] Function function_of(const std::string& path);
[[nodiscard]] bool share_a_card(std::string_view pci_address, std::string_view other);

struct PcieLink {
  std::optional<std::uint64_t> lanes;
  std::optional<std::uint64_t> transfers_per_second;
};

// `which` is "current" or "max". Reads the function's configuration space.
[[nodiscard]] PcieLink read_pcie_link(const std::string& function_path, std::string_view which);

}  // namespace collectors::sysfs
