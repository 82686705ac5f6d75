#include "collectors/sources/netlink/devices.h"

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

Result<std::vector<DeviceEntry>> list_devices(Session& session) {
  std::vector<DeviceEntry> devices;
  const auto end = session.dump(Request{RDMA_NLDEV_CMD_GET}, [&](Attributes reply) {
    auto device = parse_device(reply);
    if (!device) return 0;
    devices.push_back(std::move(*device));
    return 1;
  });
  if (!end) return tl::unexpected{end.error()};
  if (*end == DumpEnd::kCut) return failed("RDMA netlink", EBADMSG);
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
