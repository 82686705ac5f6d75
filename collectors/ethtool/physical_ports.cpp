#include "collectors/ethtool/physical_ports.h"

#include <fmt/core.h>

#include <set>

#include "collectors/core/text.h"
#include "collectors/host/netdevs.h"

namespace collectors::ethtool {
namespace {

// From the kernel's table of GIDs, since netlink would query the port.
std::string netdev_of(const std::string& port_path) {
  if (sysfs::read_text(port_path + "/link_layer") != "Ethernet") return "";
  return sysfs::read_text(port_path + "/gid_attrs/ndevs/0").value_or("");
}

// In switchdev mode a device's further ports are the representors of virtual functions. They share the key of
// the uplink, which comes first; on older kernels they have no parent.
bool is_physical(const host::Identity& device, const host::Netdev& netdev) {
  return !netdev.function.is_virtual &&
         (device.function.pci_address.empty() || !netdev.function.pci_address.empty());
}

std::string key_of(const host::Netdev& netdev) {
  if (netdev.function.pci_address.empty()) return netdev.path;
  return fmt::format("{}/{}", netdev.function.pci_address,
                     sysfs::read_text(netdev.path + "/dev_port").value_or(""));
}

std::vector<PhysicalPort> ports_of(const host::Identity& device, std::set<std::string>& taken) {
  std::vector<PhysicalPort> found;
  for (const sysfs::Entry& entry :
       sysfs::list(device.path + "/ports").value_or(std::vector<sysfs::Entry>{})) {
    const auto number = parse_number<std::uint32_t>(entry.name);
    const std::string named = number ? netdev_of(device.path + "/ports/" + entry.name) : "";
    if (named.empty()) continue;
    const auto netdevs = host::find_netdevs(device, named);
    if (netdevs.empty()) found.push_back({*number, named, ""});
    for (const host::Netdev& netdev : netdevs) {
      if (is_physical(device, netdev) && taken.insert(key_of(netdev)).second) {
        found.push_back({*number, netdev.name, netdev.path});
      }
    }
  }
  return found;
}

}  // namespace

std::vector<Adapter> find_physical_ports(std::span<const std::shared_ptr<host::Device>> devices) {
  std::vector<Adapter> adapters;
  std::set<std::string> taken;
  for (const auto& device : devices) {
    if (device->identity().function.is_virtual) continue;
    auto ports = ports_of(device->identity(), taken);
    if (!ports.empty()) adapters.push_back({device, std::move(ports)});
  }
  return adapters;
}

}  // namespace collectors::ethtool
