#include "collectors/sources/netlink/resources.h"

#include <algorithm>
#include <cerrno>
#include <limits>
#include <utility>

namespace collectors::netlink {
namespace {

constexpr std::uint64_t kWholeAddressSpace =
    std::numeric_limits<std::uint64_t>::max();  // an implicit on-demand MR

// Without this, newer kernels leave out the QPs of a driver's own types, such as EFA's SRD and mlx5's DCI.
Request about_all_objects(unsigned command, std::uint32_t device) {
  Request request{command, device};
  request.u8(kAttrDriverDetails, 1);
  return request;
}

std::optional<Object> parse_object(Attributes entry, const ObjectKind& kind) {
  const auto id = entry.u32(kind.id);
  if (!id) return std::nullopt;
  const auto thread = entry.u32(RDMA_NLDEV_ATTR_RES_PID);
  const std::uint64_t length = entry.get<std::uint64_t>(RDMA_NLDEV_ATTR_RES_MRLEN).value_or(0);
  return Object{
      .id = *id,
      .port = entry.u32(RDMA_NLDEV_ATTR_PORT_INDEX).value_or(0),
      .is_kernel = !thread && entry.has(RDMA_NLDEV_ATTR_RES_KERN_NAME),
      .thread = thread == 0 ? std::nullopt : thread,
      .pd = entry.u32(RDMA_NLDEV_ATTR_RES_PDN),
      .context = entry.u32(RDMA_NLDEV_ATTR_RES_CTXN),
      .uses = entry.get<std::uint64_t>(RDMA_NLDEV_ATTR_RES_USECNT).value_or(0),
      .registered_bytes = length == kWholeAddressSpace ? 0 : length,
  };
}

std::optional<Object> get_object(Session& session, Request request, const ObjectKind& kind,
                                 std::uint32_t id) {
  const auto reply = session.ask(request.u32(kind.id, id));
  return reply ? parse_object(*reply, kind) : std::nullopt;
}

}  // namespace

Result<std::vector<ResourceCount>> read_resource_summary(Session& session, std::uint32_t device) {
  return session.ask(about_all_objects(RDMA_NLDEV_CMD_RES_GET, device)).map([](Attributes reply) {
    std::vector<ResourceCount> counts;
    reply.for_each(RDMA_NLDEV_ATTR_RES_SUMMARY, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY, [&](Attributes entry) {
      const auto kind = entry.text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
      const auto current = entry.get<std::uint64_t>(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
      if (current && !kind.empty())
        counts.push_back({std::string{kind}, *current, entry.get<std::uint64_t>(kAttrResSummaryEntryMax)});
    });
    return counts;
  });
}

Result<std::vector<Object>> list_objects(Session& session, std::uint32_t device, const ObjectKind& kind) {
  std::vector<Object> objects;
  const auto end = session.dump(about_all_objects(kind.command, device), [&](Attributes message) {
    return message.for_each(kind.table, kind.entry, [&](Attributes entry) {
      if (const auto object = parse_object(entry, kind)) objects.push_back(*object);
    });
  });
  if (!end) return tl::unexpected{end.error()};
  if (*end == DumpEnd::kCut) return failed("RDMA netlink", EMSGSIZE);
  // Under churn a dump repeats entries. Each port has its own QP 0 and QP 1.
  const auto key = [](const Object& object) { return std::pair{object.id, object.port}; };
  std::ranges::sort(objects, {}, key);
  objects.erase(std::ranges::unique(objects, {}, key).begin(), objects.end());
  return objects;
}

std::optional<std::uint32_t> find_thread_behind(Session& session, PortAddress port, std::uint32_t qp) {
  auto object = get_object(session, {kQp.command, port}, kQp, qp);
  if (object && !object->thread && object->pd)
    object = get_object(session, {kPd.command, port.device}, kPd, *object->pd);
  if (object && !object->thread && object->context) {
    object = get_object(session, {kContext.command, port.device}, kContext, *object->context);
  }
  return object ? object->thread : std::nullopt;
}

}  // namespace collectors::netlink
