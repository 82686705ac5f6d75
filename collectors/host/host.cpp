#include "collectors/host/host.h"

#include <algorithm>

#include "collectors/core/text.h"

namespace collectors::host {
namespace {

// Asks the kernel's table of sockets, since opening a socket would load ib_core: on a host without RDMA, or
// in the middle of a driver upgrade.
bool rdma_netlink_is_loaded() {
  const std::string table = sysfs::read_text("/proc/self/net/netlink").value_or("");
  return std::ranges::any_of(split(table, "\n"), [](std::string_view row) {
    const auto columns = split(row, " ");
    return columns.size() > 1 && parse_number<int>(columns[1]) == NETLINK_RDMA;
  });
}

// A source that leaves a device out for a moment does not make it another device.
bool is_still(const Identity& known, const Identity& listed) {
  return (!listed.inode || listed.inode == known.inode) &&
         (!listed.kernel || (known.kernel && listed.kernel->index == known.kernel->index));
}

}  // namespace

Result<std::shared_ptr<const Listing>> Host::list(const Poll& poll) {
  const std::scoped_lock lock{mutex_};
  if (listed_ < poll.now) {
    listed_ = poll.now;
    listing_ = list_anew(poll);
  }
  return listing_;
}

Result<std::shared_ptr<const Listing>> Host::list_anew(const Poll& poll) {
  const std::string folder = poll.settings.paths.sysfs + "/class/infiniband";
  auto listing = std::make_shared<Listing>();

  const auto entries = sysfs::list(folder);
  if (auto answer = ask_netlink(poll, entries.has_value())) {
    kernel_devices_ = std::move(*answer);
  } else {
    listing->findings.push_back({Finding::Level::kWarning, "",
                                 "cannot list devices: " + answer.error().message,
                                 "allow AF_NETLINK sockets, or set devices.netlink to false"});
  }
  if (!entries && !entries.error().is(std::errc::no_such_file_or_directory)) {
    if (kernel_devices_.empty()) return tl::unexpected{entries.error()};
    listing->findings.push_back(
        {Finding::Level::kWarning, "", entries.error().message, "check --path.sysfs"});
  }

  Identities identities;
  if (entries) {
    for (const sysfs::Entry& entry : *entries) identities[entry.name].inode = entry.inode;
  }
  for (const netlink::DeviceEntry& entry : kernel_devices_) identities[entry.name].kernel = entry;
  for (auto& [name, identity] : identities) {
    identity.name = name;
    identity.path = folder + '/' + name;
  }
  if (!poll.settings.devices.netlink) {
    std::erase_if(devices_, [](const auto& device) { return device.second->identity().kernel.has_value(); });
  }
  listing->devices = adopt(std::move(identities), poll.settings.devices);
  return listing;
}

Result<std::vector<netlink::DeviceEntry>> Host::ask_netlink(const Poll& poll, bool sysfs_has_rdma) {
  const bool worth_asking = poll.settings.devices.netlink && poll.now >= netlink_missing_until_ &&
                            (sysfs_has_rdma || rdma_netlink_is_loaded());
  if (!worth_asking) return {};
  netlink::Session session{transport_};
  auto devices = netlink::list_devices(session);
  if (!devices && devices.error().is(std::errc::protocol_not_supported)) {
    netlink_missing_until_ =
        poll.now + std::chrono::minutes{5};  // each attempt makes the kernel run modprobe
    return {};
  }
  return devices;
}

std::vector<std::shared_ptr<Device>> Host::adopt(Identities identities, const config::Devices& selection) {
  auto known = std::exchange(devices_, {});
  std::vector<std::shared_ptr<Device>> selected;
  for (auto& [name, identity] : identities) {
    if (!selection.selects(name)) continue;
    std::shared_ptr<Device>& device = known[name];
    if (!device || !is_still(device->identity(), identity)) {
      device = std::make_shared<Device>(std::move(identity), transport_, budget_);
    }
    devices_.emplace(name, device);
    selected.push_back(device);
  }
  return selected;
}

}  // namespace collectors::host
