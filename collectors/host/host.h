#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/host/device.h"
#include "collectors/host/other_namespaces.h"

namespace collectors::host {

struct Listing {
  Devices devices;  // those that the configuration selects, by name
  std::vector<Finding> findings;
  std::optional<bool> is_exclusive{};  // the kernel's netns mode; empty where netlink does not tell
  bool is_blind = false;               // devices in other namespaces may be missing
  std::map<std::uint64_t, std::vector<std::uint32_t>> pids_by_netns{};  // of the namespaces that have devices
};

// The host's RDMA devices: the union of netlink's and sysfs's. Shared by all collectors and threads.
class Host {
 public:
  Host(std::shared_ptr<const netlink::Transport> transport, sysfs::DescriptorBudget budget,
       OtherNamespaces::RunInside run_inside = netns::run_inside)
      : transport_{std::move(transport)},
        budget_{std::move(budget)},
        others_{transport_, std::move(run_inside)} {}

  // Lists once for all collectors that poll at `poll.now`. After a failure the devices keep their state.
  [[nodiscard]] Result<std::shared_ptr<const Listing>> list(const Poll& poll);

 private:
  using Known =
      std::map<std::pair<std::uint64_t, std::string>, std::shared_ptr<Device>>;  // by netns and name

  [[nodiscard]] Result<std::shared_ptr<const Listing>> list_anew(const Poll& poll);
  [[nodiscard]] Result<std::vector<netlink::DeviceEntry>> ask_netlink(const Poll& poll, bool sysfs_has_rdma);
  void list_other_namespaces(const Poll& poll, bool devices_moved, Known& known, Listing& listing);
  void adopt(Identity identity, const std::shared_ptr<const netlink::Transport>& transport, const Poll& poll,
             Known& known, Listing& listing);

  std::shared_ptr<const netlink::Transport> transport_;
  sysfs::DescriptorBudget budget_;
  std::shared_ptr<CounterMetrics> counter_metrics_ = std::make_shared<CounterMetrics>();
  OtherNamespaces others_;
  std::mutex mutex_;
  TimePoint listed_ = kNever;
  Result<std::shared_ptr<const Listing>> listing_;
  TimePoint netlink_missing_until_ = kNever;
  std::vector<netlink::DeviceEntry> kernel_devices_;
  std::optional<bool> is_exclusive_;
  TimePoint mode_asked_ = kNever;
  Known devices_;
};

}  // namespace collectors::host
