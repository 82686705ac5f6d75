#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/host/device.h"

namespace collectors::host {

// The devices that have left this namespace for a pod's, as they do in the kernel's exclusive mode.
class OtherNamespaces {
 public:
  using RunInside = std::function<Result<void>(const netns::Namespace&, const std::function<void()>&)>;
  struct Place {
    netns::Namespace space;
    std::string mount;  // of its sysfs; empty if it has none
    std::shared_ptr<const netlink::Transport> transport;
    std::vector<netlink::DeviceEntry> devices;
  };

  OtherNamespaces(std::shared_ptr<const netlink::Transport> transport, RunInside run_inside)
      : transport_{std::move(transport)}, run_inside_{std::move(run_inside)} {}

  // Asks the namespaces that had devices. Looks through all others now and then, and when `devices_moved`.
  void refresh(const Poll& poll, bool devices_moved);
  [[nodiscard]] const std::map<std::uint64_t, Place>& places() const { return places_; }
  // Why some namespaces may be out of sight.
  [[nodiscard]] const std::vector<Finding>& obstacles() const { return obstacles_; }

 private:
  void search(const config::Paths& paths);
  void look_for_obstacles(const config::Paths& paths);
  void report(Finding::Level level, const std::string& cause, std::string fix);

  std::shared_ptr<const netlink::Transport> transport_;
  RunInside run_inside_;
  TimePoint searched_ = kNever;
  std::map<std::uint64_t, Place> places_;
  std::vector<Finding> obstacles_;
};

}  // namespace collectors::host
