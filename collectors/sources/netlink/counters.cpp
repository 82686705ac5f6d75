#include "collectors/sources/netlink/counters.h"

namespace collectors::netlink {

CounterList parse_counters(Attributes reply) {
  constexpr std::size_t kUsualCount = 40;
  CounterList counters;
  counters.names.reserve(kUsualCount);
  counters.values.reserve(kUsualCount);
  reply.for_each(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY,
                 [&](Attributes entry) {
                   const auto name = entry.text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
                   const auto value = entry.get<std::uint64_t>(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
                   if (name.empty() || !value) return;
                   counters.names.emplace_back(name);
                   counters.values.push_back(*value);
                 });
  return counters;
}

Result<CounterList> read_port_counters(Session& session, PortAddress port) {
  return session.ask({RDMA_NLDEV_CMD_STAT_GET, port}).map(parse_counters);
}

bool has_port_counters(Session& session, PortAddress port) {
  return list_optional_counters(session, port).has_value();
}

Result<std::vector<OptionalCounter>> list_optional_counters(Session& session, PortAddress port) {
  return session.ask({RDMA_NLDEV_CMD_STAT_GET_STATUS, port}).map([](Attributes reply) {
    std::vector<OptionalCounter> counters;
    reply.for_each(
        RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY, [&](Attributes entry) {
          const auto enabled = entry.get<std::uint8_t>(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC);
          const auto index = entry.u32(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX);
          if (!enabled || !index) return;
          counters.push_back(
              {std::string{entry.text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME)}, *index, *enabled != 0});
        });
    return counters;
  });
}

Result<void> enable_only(Session& session, PortAddress port, std::span<const std::uint32_t> indexes) {
  Request request{RDMA_NLDEV_CMD_STAT_SET, port};
  request.nest(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, indexes);
  return session.ask(std::move(request)).map([](Attributes) {});
}

}  // namespace collectors::netlink
