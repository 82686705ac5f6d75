#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "collectors/core/backoff.h"
#include "collectors/core/snapshot.h"
#include "collectors/host/device.h"

#include "collectors/ports/carrier.h"

namespace collectors::ports {

// A port's state, flaps, rate and width.
class Link {
 public:
  Link(const host::Device& device, std::uint32_t port)
      : port_{port},
        folder_{device.port_folder(port, "")},
        netdevs_{device.port_folder(port, "gid_attrs/ndevs")} {}

  void read(const host::Device& device, netlink::Session& session, TimePoint now, Snapshot& out);
  // Whether the state has changed since the last call. Any thread may ask.
  [[nodiscard]] bool has_changed() { return has_changed_.exchange(false); }

 private:
  void follow_state(const host::Device& device, netlink::Session& session, TimePoint now);
  [[nodiscard]] netlink::PortEntry query(const host::Device& device, netlink::Session& session,
                                         TimePoint now);
  [[nodiscard]] const std::string& physical_function(const host::Identity& device, TimePoint now);

  std::uint32_t port_;
  sysfs::Folder folder_;
  sysfs::Folder netdevs_;
  Carrier carrier_;
  Backoff state_backoff_{Backoff::kSoon};  // even at first: its return starts the retries of all else
  std::string link_layer_;
  netlink::PortEntry entry_;
  bool has_read_ = false;
  bool has_lost_netdev_ = false;  // the first step of a removal, and so no finding
  std::atomic<bool> has_changed_ = false;
  std::string physical_function_;  // its RDMA device
  TimePoint physical_function_found_ = kNever;
};

[[nodiscard]] bool is_ethernet(const netlink::DeviceEntry& device);

}  // namespace collectors::ports
