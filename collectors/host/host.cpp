#include "collectors/host/host.h"

#include <algorithm>

#include "collectors/core/text.h"

namespace collectors::host {
namespace {

constexpr const char* kClass = "/class/infiniband";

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
  return listed.mount == known.mount && (!listed.space || listed.space->path == known.space->path) &&
         (!listed.inode || listed.inode == known.inode) &&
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
  const std::string folder = poll.settings.paths.sysfs + kClass;
  auto listing = std::make_shared<Listing>();

  const auto entries = sysfs::list(folder);
  bool devices_moved = false;
  if (auto answer = ask_netlink(poll, entries.has_value())) {
    devices_moved = !std::ranges::equal(*answer, kernel_devices_, {}, &netlink::DeviceEntry::index,
                                        &netlink::DeviceEntry::index);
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

  std::map<std::string, Identity> identities;
  if (entries) {
    for (const sysfs::Entry& entry : *entries) identities[entry.name].inode = entry.inode;
  }
  for (const netlink::DeviceEntry& entry : kernel_devices_) identities[entry.name].kernel = entry;
  if (!poll.settings.devices.netlink) {
    std::erase_if(devices_, [](const auto& device) { return device.second->identity().kernel.has_value(); });
  }
  Known known = std::exchange(devices_, {});
  for (auto& [name, identity] : identities) {
    identity.name = name;
    identity.mount = poll.settings.paths.sysfs;
    adopt(std::move(identity), transport_, poll, known, *listing);
  }
  listing->is_exclusive = is_exclusive_;
  if (is_exclusive_ == true) list_other_namespaces(poll, devices_moved, known, *listing);
  return listing;
}

Result<std::vector<netlink::DeviceEntry>> Host::ask_netlink(const Poll& poll, bool sysfs_has_rdma) {
  const bool worth_asking = poll.settings.devices.netlink && poll.now >= netlink_missing_until_ &&
                            (sysfs_has_rdma || rdma_netlink_is_loaded());
  if (!worth_asking) {
    is_exclusive_.reset();
    mode_asked_ = kNever;
    return {};
  }
  netlink::Session session{transport_};
  auto devices = netlink::list_devices(session, kernel_devices_);
  if (!devices && devices.error().is(std::errc::protocol_not_supported)) {
    netlink_missing_until_ =
        poll.now + std::chrono::minutes{5};  // each attempt makes the kernel run modprobe
    return {};
  }
  // Before a device can leave for another namespace, the mode must change.
  if (devices &&
      (devices->size() != kernel_devices_.size() || poll.now >= mode_asked_ + std::chrono::minutes{1})) {
    mode_asked_ = poll.now;
    if (const auto mode = netlink::is_netns_exclusive(session)) is_exclusive_ = *mode;
  }
  return devices;
}

void Host::list_other_namespaces(const Poll& poll, bool devices_moved, Known& known, Listing& listing) {
  constexpr const char* kNoSysfs = "/dev/null";  // the host's may have another device of the same name
  if (!poll.settings.devices.other_namespaces) {
    listing.is_blind = true;
    listing.findings.push_back(
        {Finding::Level::kWarning, "", "RDMA is in netns exclusive mode, so devices inside pods are not read",
         "set devices.other_namespaces to true, and grant CAP_SYS_ADMIN and CAP_SYS_PTRACE"});
    return;
  }
  others_.refresh(poll, devices_moved);
  listing.is_blind = !others_.obstacles().empty();
  listing.findings.insert(listing.findings.end(), others_.obstacles().begin(), others_.obstacles().end());
  for (const auto& [inode, place] : others_.places()) {
    listing.pids_by_netns[inode] = place.space.pids;
    for (const netlink::DeviceEntry& entry : place.devices) {
      adopt({.name = entry.name,
             .path = {},
             .inode = {},
             .kernel = entry,
             .mount = place.mount.empty() ? kNoSysfs : place.mount,
             .space = place.space},
            place.transport, poll, known, listing);
    }
  }
}

void Host::adopt(Identity identity, const std::shared_ptr<const netlink::Transport>& transport,
                 const Poll& poll, Known& known, Listing& listing) {
  if (!poll.settings.devices.selects(identity.name)) return;
  const Known::key_type key{identity.space ? identity.space->inode : 0, identity.name};
  std::shared_ptr<Device>& device = known[key];
  if (!device || !is_still(device->identity(), identity)) {
    identity.path = identity.mount + kClass + '/' + identity.name;
    identity.function = sysfs::function_of(identity.path);
    device = std::make_shared<Device>(std::move(identity), transport, budget_, counter_metrics_);
  }
  devices_.emplace(key, device);
  listing.devices.push_back(device);
}

}  // namespace collectors::host
