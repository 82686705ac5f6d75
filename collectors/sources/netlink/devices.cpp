#include "collectors/sources/netlink/devices.h"

#include <algorithm>
#include <cerrno>
#include <numeric>

namespace collectors::netlink {
namespace {

constexpr std::uint8_t kNodeTypeSwitch = 2;
constexpr std::uint32_t kMaxPorts = 4096;  // in switchdev mode each virtual function is a port

std::optional<DeviceEntry> parse_device(Attributes reply) {
  const auto index = reply.u32(RDMA_NLDEV_ATTR_DEV_INDEX);
  const auto name = reply.text(RDMA_NLDEV_ATTR_DEV_NAME);
  const std::uint32_t last_port = reply.u32(RDMA_NLDEV_ATTR_PORT_INDEX).value_or(0);
  if (!index || name.empty() || last_port > kMaxPorts) return std::nullopt;

  std::vector<std::uint32_t> ports(last_port);
  std::iota(ports.begin(), ports.end(), 1);
  if (reply.get<std::uint8_t>(RDMA_NLDEV_ATTR_DEV_NODE_TYPE) == kNodeTypeSwitch) ports = {0};
  return DeviceEntry{
      .index = *index,
      .name = std::string{name},
      .ports = std::move(ports),
      .node_guid = reply.get<std::uint64_t>(RDMA_NLDEV_ATTR_NODE_GUID),
      .firmware_version = std::string{reply.text(RDMA_NLDEV_ATTR_FW_VERSION)},
      .protocol = std::string{reply.text(RDMA_NLDEV_ATTR_DEV_PROTOCOL)},
  };
}

}  // namespace

Result<std::optional<DeviceEntry>> find_device(Session& session, std::uint32_t index) {
  const auto reply = session.ask({RDMA_NLDEV_CMD_GET, index});
  if (!reply && reply.error().is(std::errc::invalid_argument)) return std::nullopt;
  if (!reply) return tl::unexpected{reply.error()};
  auto device = parse_device(*reply);
  if (!device || device->index != index) return failed("RDMA netlink", EBADMSG);
  return device;
}

Result<std::vector<DeviceEntry>> list_devices(Session& session, std::span<const DeviceEntry> expected) {
  std::vector<DeviceEntry> devices;
  const auto add = [&](DeviceEntry device) {  // a dump repeats a device when an earlier one comes
    const auto place = std::ranges::lower_bound(devices, device.index, {}, &DeviceEntry::index);
    if (place == devices.end() || place->index != device.index) devices.insert(place, std::move(device));
  };
  const auto end = session.dump(Request{RDMA_NLDEV_CMD_GET}, [&](Attributes reply) {
    auto device = parse_device(reply);
    if (!device) return 0;
    add(std::move(*device));
    return 1;
  });
  if (!end) return tl::unexpected{end.error()};
  if (*end == DumpEnd::kCut) return failed("RDMA netlink", EBADMSG);
  for (const DeviceEntry& known : expected) {
    if (std::ranges::binary_search(devices, known.index, {}, &DeviceEntry::index)) continue;
    const auto found = find_device(session, known.index);
    if (!found) return tl::unexpected{found.error()};
    if (const auto& device = *found) add(*device);
  }
  return devices;
}

Result<bool> is_netns_exclusive(Session& session) {
  return session.ask(Request{RDMA_NLDEV_CMD_SYS_GET}).map([](Attributes reply) {
    return reply.get<std::uint8_t>(RDMA_NLDEV_SYS_ATTR_NETNS_MODE) == 0;
  });
}

Result<PortEntry> query_port(Session& session, PortAddress port) {
  return session.ask({RDMA_NLDEV_CMD_PORT_GET, port}).map([](Attributes reply) {
    return PortEntry{
        .state = reply.get<std::uint8_t>(RDMA_NLDEV_ATTR_PORT_STATE),
        .physical_state = reply.get<std::uint8_t>(RDMA_NLDEV_ATTR_PORT_PHYS_STATE),
        .netdev = std::string{reply.text(RDMA_NLDEV_ATTR_NDEV_NAME)},
    };
  });
}

}  // namespace collectors::netlink
