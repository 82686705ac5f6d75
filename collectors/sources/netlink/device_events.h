#pragma once

#include <functional>
#include <thread>

#include "collectors/core/unique_fd.h"

namespace collectors::netlink {

// Calls `on_change`, from a thread of its own, when an RDMA device appears, goes or is renamed. Where the
// socket cannot be opened it stays silent.
//
// It listens to the kernel's uevents, not to RDMA netlink's monitor group: that one needs Linux 6.12, misses
// renames, and an open socket to it would stop a driver upgrade from unloading ib_core.
class DeviceEvents {
 public:
  explicit DeviceEvents(std::function<void()> on_change);
  ~DeviceEvents();

 private:
  void listen(const std::function<void()>& on_change) const;

  UniqueFd socket_;
  UniqueFd stop_;
  std::jthread thread_;
};

}  // namespace collectors::netlink
