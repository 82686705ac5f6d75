#pragma once

#include <optional>
#include <string>

#include "collectors/core/backoff.h"
#include "collectors/core/snapshot.h"
#include "collectors/host/device.h"
#include "collectors/ports/adapter.h"
#include "collectors/ports/carrier.h"

namespace collectors::ports {

// A port's state, flaps, rate and width.
class Link {
 public:
  Link(const host::Device& device, std::uint32_t port)
      : folder_{device.port_folder(port, "")}, netdevs_{device.port_folder(port, "gid_attrs/ndevs")} {}

  // True if the state differs from the last reading's.
  bool read(const host::Device& device, const host::Port& port, const Adapter& adapter,
            netlink::Session& session, TimePoint now, Snapshot& out);

 private:
  [[nodiscard]] netlink::PortEntry query(const host::Port& port, netlink::Session& session, TimePoint now);

  sysfs::Folder folder_;
  sysfs::Folder netdevs_;
  Carrier carrier_;
  Backoff state_backoff_{Backoff::kSoon};  // even at first: its return starts the retries of all else
  std::string link_layer_;
  std::optional<netlink::PortEntry> last_;
};

}  // namespace collectors::ports
