#include "collectors/ethtool/physical_ports.h"

#include <fmt/core.h>

#include <algorithm>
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
  for (const sysfs::Entry& entry : sysfs::entries_of(device.path + "/ports")) {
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

host::Devices PhysicalPorts::follow(const host::Devices& devices, TimePoint now) {
  // A new device's interface may come a little after it, so searches start close together and thin out.
  const auto pause = std::min<Clock::duration>(searched_ - devices_changed_, std::chrono::minutes{1});
  const bool devices_changed = devices != devices_;
  if (devices_changed) {
    devices_ = devices;
    devices_changed_ = now;
  }
  if (is_outdated_.exchange(false) || devices_changed || now >= searched_ + pause) {
    searched_ = now;
    search();
  }
  return with_ports_;
}

std::vector<PhysicalPort> PhysicalPorts::of(const host::Device& device) const {
  const std::scoped_lock lock{mutex_};
  const auto found = ports_.find(&device);
  return found != ports_.end() ? found->second : std::vector<PhysicalPort>{};
}

void PhysicalPorts::search() {
  decltype(ports_) found;
  std::set<std::string> taken;
  with_ports_.clear();
  for (const auto& device : devices_) {
    if (device->identity().function.is_virtual) continue;
    auto ports = ports_of(device->identity(), taken);
    if (ports.empty()) continue;
    found.emplace(device.get(), std::move(ports));
    with_ports_.push_back(device);
  }
  const std::scoped_lock lock{mutex_};
  ports_ = std::move(found);
}

}  // namespace collectors::ethtool
