#include "collectors/host/netdevs.h"

#include <algorithm>

namespace collectors::host {
namespace {

constexpr int kMaxDepth = 8;  // as the kernel's MAX_NEST_DEV

void descend(const std::string& folder, const std::string& name, int depth, std::vector<Netdev>& found) {
  constexpr std::string_view kLower = "lower_";
  const std::string path = folder + name;
  const auto entries = sysfs::list(path);
  if (!entries || depth > kMaxDepth) return;
  bool is_bottom = true;
  for (const sysfs::Entry& entry : *entries) {
    if (!entry.name.starts_with(kLower)) continue;
    is_bottom = false;
    descend(folder, entry.name.substr(kLower.size()), depth + 1, found);
  }
  if (is_bottom) found.push_back({name, path, sysfs::function_of(path)});
}

// A bond may span adapters. Within one card it either merges the functions into one RDMA device, or leaves
// each its own.
bool belongs_to(const sysfs::Function& function, const Netdev& netdev) {
  if (netdev.function.pci_address == function.pci_address) return true;
  return sysfs::share_a_card(netdev.function.pci_address, function.pci_address) &&
         !sysfs::exists(netdev.path + "/device/infiniband");
}

}  // namespace

std::vector<Netdev> find_netdevs(const Identity& device, const std::string& named) {
  if (named.empty()) return {};
  const std::string folder = device.mount + "/class/net/";
  const bool is_on_pci = !device.function.pci_address.empty();
  // mlx5 may name the bond, or only its active member.
  const bool is_member = is_on_pci && sysfs::exists(folder + named + "/master/bonding");

  std::vector<Netdev> found;
  descend(folder, is_member ? sysfs::link_name(folder + named + "/master") : named, 0, found);
  if (is_on_pci) {
    std::erase_if(found, [&](const Netdev& netdev) {
      return netdev.name != named && !belongs_to(device.function, netdev);
    });
  }
  return found;
}

}  // namespace collectors::host
