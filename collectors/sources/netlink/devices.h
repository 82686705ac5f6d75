#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collectors/sources/netlink/session.h"

namespace collectors::netlink {

struct DeviceEntry {
  std::uint32_t index;  // kept across a rename; a re-created device gets a new one
  std::string name;
  std::vector<std::uint32_t> ports;
  std::optional<std::uint64_t> node_guid;
  std::string firmware_version;
  std::string protocol;  // of the first port: ib, roce, iw, opa or usnic
};

// Empty once the kernel has moved the device to another namespace, or has taken it from all its users.
[[nodiscard]] Result<std::optional<DeviceEntry>> find_device(Session& session, std::uint32_t index);
// By index. A dump skips a device when an earlier one goes, so each of `expected` that it lacks is asked for.
[[nodiscard]] Result<std::vector<DeviceEntry>> list_devices(Session& session,
                                                            std::span<const DeviceEntry> expected = {});

// Whether each device shows in one network namespace only. Fails on a kernel too old to have the mode.
[[nodiscard]] Result<bool> is_netns_exclusive(Session& session);

struct PortEntry {
  std::optional<std::uint8_t> state;
  std::optional<std::uint8_t> physical_state;
  std::string netdev;
};

[[nodiscard]] Result<PortEntry> query_port(Session& session, PortAddress port);

}  // namespace collectors::netlink
