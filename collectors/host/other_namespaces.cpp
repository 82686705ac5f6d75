#include "collectors/host/other_namespaces.h"

#include <algorithm>

namespace collectors::host {
namespace {

// A search looks at every process, and opens a socket in every pod.
constexpr std::chrono::seconds kSearchInterval{10};

class TransportInside final : public netlink::Transport {
 public:
  TransportInside(netns::Namespace space, std::shared_ptr<const Transport> transport,
                  OtherNamespaces::RunInside run_inside)
      : space_{std::move(space)}, transport_{std::move(transport)}, run_inside_{std::move(run_inside)} {}

  [[nodiscard]] Result<std::unique_ptr<netlink::Socket>> open() const override {
    Result<std::unique_ptr<netlink::Socket>> socket;
    return run_inside_(space_, [&] { socket = transport_->open(); }).and_then([&] {
      return std::move(socket);
    });
  }

 private:
  netns::Namespace space_;
  std::shared_ptr<const Transport> transport_;
  OtherNamespaces::RunInside run_inside_;
};

Result<bool> has_devices(OtherNamespaces::Place& place) {
  netlink::Session session{place.transport};
  return netlink::list_devices(session, place.devices).map([&](std::vector<netlink::DeviceEntry> devices) {
    place.devices = std::move(devices);
    return !place.devices.empty();
  });
}

// A missing capability is told with its fix, a pod may just have ended, and a name in run/netns may have
// nothing mounted on it.
bool is_news(const Error& error, const netns::Namespace& space) {
  return !error.is(std::errc::operation_not_permitted) && netns::is_reachable(space) &&
         !(space.pids.empty() && error.is(std::errc::invalid_argument));
}

}  // namespace

void OtherNamespaces::refresh(const Poll& poll, bool devices_moved) {
  const bool search_is_due = devices_moved || poll.now >= searched_ + kSearchInterval;
  if (!search_is_due &&
      std::ranges::all_of(places_, [](auto& place) { return has_devices(place.second) == true; })) {
    return;
  }
  searched_ = poll.now;
  look_for_obstacles(poll.settings.paths);
  search(poll.settings.paths);
}

void OtherNamespaces::search(const config::Paths& paths) {
  const auto known = std::exchange(places_, {});
  for (auto& [inode, space] : netns::find_others(paths)) {
    // Another way in would make its devices new ones, so the old way is kept while it lasts.
    const auto before = known.find(inode);
    if (before != known.end() && netns::is_reachable(before->second.space)) {
      space.path = before->second.space.path;
    }
    Place place{space, "", std::make_shared<TransportInside>(space, transport_, run_inside_), {}};
    if (before != known.end()) place.devices = before->second.devices;
    const auto listed = has_devices(place);
    if (!listed && is_news(listed.error(), space))
      report(Finding::Level::kWarning, listed.error().message, "");
    if (listed != true) continue;
    const bool keeps_mount =
        before != known.end() && !before->second.mount.empty() && sysfs::exists(before->second.mount);
    place.mount = keeps_mount ? before->second.mount : netns::find_sysfs(space, paths);
    places_.emplace(inode, std::move(place));
  }
}

void OtherNamespaces::report(Finding::Level level, const std::string& cause, std::string fix) {
  obstacles_.push_back({level, "", "devices inside pods may be missed: " + cause, std::move(fix)});
}

void OtherNamespaces::look_for_obstacles(const config::Paths& paths) {
  obstacles_.clear();
  if (const auto entered = run_inside_(netns::own(), [] {}); !entered) {
    report(Finding::Level::kError, entered.error().message, "grant CAP_SYS_ADMIN, and allow setns");
  }
  if (const auto shows_all = netns::shows_all_processes(paths.procfs); !shows_all) {
    report(Finding::Level::kError, shows_all.error().message, "grant CAP_SYS_PTRACE");
  } else if (!*shows_all) {
    report(Finding::Level::kWarning, "procfs is not that of the host's pid namespace",
           "run in the host's pid namespace (hostPID: true)");
  }
}

}  // namespace collectors::host
