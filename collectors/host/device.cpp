#include "collectors/host/device.h"

#include <fmt/core.h>

#include "collectors/core/text.h"

namespace collectors::host {

std::string Device::title() const {
  return identity_.space ? fmt::format("{}@{}", name(), identity_.space->inode) : name();
}

bool Device::is_gone() const {
  if (!identity_.kernel) return !sysfs::exists(identity_.path);
  // Netlink loses a device before sysfs does.
  netlink::Session asking = session();
  const auto found = netlink::find_device(asking, identity_.kernel->index);
  if (!found) return identity_.space && !netns::is_reachable(*identity_.space);
  const std::optional<netlink::DeviceEntry>& entry = *found;
  return !entry || entry->name != name();
}

sysfs::Folder Device::folder(const std::string& relative_path) const {
  return folder_at(identity_.path + '/' + relative_path);
}

sysfs::Folder Device::port_folder(std::uint32_t port, const std::string& relative_path) const {
  return folder(fmt::format("ports/{}/{}", port, relative_path));
}

LabelsId Device::labels(Snapshot& out) const {
  return out.labels(
      {{"device", name()}, {"netns", identity_.space ? std::to_string(identity_.space->inode) : ""}});
}

LabelsId Device::labels(Snapshot& out, std::uint32_t port) const {
  return out.labels(labels(out), {{"port", std::to_string(port)}});
}

std::string Device::link_name(std::uint32_t port) const { return fmt::format("{}/{}", title(), port); }

std::map<std::uint32_t, Port>& Device::ports(TimePoint now) {
  if (identity_.kernel) {
    for (const std::uint32_t number : identity_.kernel->ports) add_port(number);
  } else if (std::exchange(ports_listed_, now) != now && ports_folder_.refresh(now)) {
    std::erase_if(ports_, [&](const auto& port) { return !ports_folder_.find(std::to_string(port.first)); });
    for (const sysfs::Entry& entry : ports_folder_.entries()) {
      if (const auto number = parse_number<std::uint32_t>(entry.name)) add_port(*number);
    }
  }
  return ports_;
}

void Device::add_port(std::uint32_t number) {
  if (ports_.contains(number)) return;
  std::optional<netlink::PortAddress> address;
  if (identity_.kernel) address = netlink::PortAddress{identity_.kernel->index, number};
  ports_.emplace(number, Port{number, address, {name(), port_folder(number, "hw_counters"), address}});
}

}  // namespace collectors::host
