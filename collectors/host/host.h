#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/host/device.h"

namespace collectors::host {

struct Listing {
  std::vector<std::shared_ptr<Device>> devices;  // those that the configuration selects, by name
  std::vector<Finding> findings;
};

// The host's RDMA devices: the union of netlink's and sysfs's. Shared by all collectors and threads.
class Host {
 public:
  Host(std::shared_ptr<const netlink::Transport> transport, sysfs::DescriptorBudget budget)
      : transport_{std::move(transport)}, budget_{std::move(budget)} {}

  // Lists once for all collectors that poll at `poll.now`. After a failure the devices keep their state.
  [[nodiscard]] Result<std::shared_ptr<const Listing>> list(const Poll& poll);

 private:
  using Identities = std::map<std::string, Identity>;

  [[nodiscard]] Result<std::shared_ptr<const Listing>> list_anew(const Poll& poll);
  [[nodiscard]] Result<std::vector<netlink::DeviceEntry>> ask_netlink(const Poll& poll, bool sysfs_has_rdma);
  [[nodiscard]] std::vector<std::shared_ptr<Device>> adopt(Identities identities,
                                                           const config::Devices& selection);

  std::shared_ptr<const netlink::Transport> transport_;
  sysfs::DescriptorBudget budget_;
  std::mutex mutex_;
  TimePoint listed_ = kNever;
  Result<std::shared_ptr<const Listing>> listing_;
  TimePoint netlink_missing_until_ = kNever;
  std::vector<netlink::DeviceEntry> kernel_devices_;
  std::map<std::string, std::shared_ptr<Device>> devices_;
};

}  // namespace collectors::host
