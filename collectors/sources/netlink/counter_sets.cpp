#include "collectors/sources/netlink/counter_sets.h"

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>

namespace collectors::netlink {
namespace {

constexpr std::uint32_t kMaskType = 1;
constexpr std::uint32_t kMaskPid = 2;
constexpr std::uint32_t kIds = 256;  // mlx5 has 8 bits for them

Request about_qps(unsigned command, PortAddress port) {
  Request request{command, port};
  request.u32(RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
  return request;
}

std::optional<CounterSet> parse_set(Attributes entry) {
  const auto id = entry.u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
  if (!id) return std::nullopt;
  CounterSet set{
      .id = *id,
      .made_in = static_cast<BindMode::Kind>(entry.u32(RDMA_NLDEV_ATTR_STAT_MODE).value_or(0)),
      .qp_type = entry.get<std::uint8_t>(RDMA_NLDEV_ATTR_RES_TYPE),
      .thread = entry.u32(RDMA_NLDEV_ATTR_RES_PID),
      .qps = {},
      .counters = parse_counters(entry),
  };
  if (set.thread == 0) set.thread.reset();  // older kernels' way to leave it out
  entry.for_each(RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_QP_ENTRY, [&](Attributes qp) {
    if (const auto number = qp.u32(RDMA_NLDEV_ATTR_RES_LQPN)) set.qps.push_back(*number);
  });
  if (!std::ranges::is_sorted(set.qps)) std::ranges::sort(set.qps);  // the kernel lists them in order
  return set;
}

// An id that is not in use costs no firmware command.
Result<void> probe(Session& session, PortAddress port, std::uint32_t id, SetListing& listing) {
  const auto reply =
      session.ask(about_qps(RDMA_NLDEV_CMD_STAT_GET, port).u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id));
  if (reply) {
    auto set = parse_set(*reply);
    if (!set || set->id != id) return failed("RDMA netlink", EBADMSG);
    listing.sets.push_back(std::move(*set));
  } else if (reply.error().is(std::errc::message_size)) {
    listing.unreadable.push_back(id);
  } else if (!reply.error().is(std::errc::no_such_file_or_directory) &&
             !reply.error().is(
                 std::errc::resource_unavailable_try_again)) {  // EAGAIN: the set is another port's
    return tl::unexpected{reply.error()};
  }
  return {};
}

Result<DumpEnd> dump_sets(Session& session, PortAddress port, std::set<std::uint32_t>& seen,
                          SetListing& listing) {
  return session.dump(about_qps(RDMA_NLDEV_CMD_STAT_GET, port), [&](Attributes message) {
    return message.for_each(RDMA_NLDEV_ATTR_STAT_COUNTER, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY,
                            [&](Attributes entry) {
                              auto set = parse_set(entry);
                              if (set && seen.insert(set->id).second) listing.sets.push_back(std::move(*set));
                            });
  });
}

}  // namespace

Result<BindMode> read_bind_mode(Session& session, PortAddress port) {
  // The kernel keeps this answer in static variables, so two requests at once could swap their answers.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock{one_at_a_time};
  const auto reply = session.ask(about_qps(RDMA_NLDEV_CMD_STAT_GET, port).u32(RDMA_NLDEV_ATTR_STAT_MODE, 0));
  if (!reply) return tl::unexpected{reply.error()};
  const auto kind = reply->u32(RDMA_NLDEV_ATTR_STAT_MODE);
  if (!kind) return failed("RDMA netlink", EBADMSG);
  const std::uint32_t mask = reply->u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK).value_or(0);
  BindMode mode{static_cast<BindMode::Kind>(*kind), {(mask & kMaskType) != 0, (mask & kMaskPid) != 0}};
  if (const auto enabled = reply->get<std::uint8_t>(kAttrStatOpcounterEnabled))
    mode.with_optional_counters = *enabled != 0;
  return mode;
}

Result<void> set_auto_mode(Session& session, PortAddress port, config::AutoMode criteria,
                           bool with_optional_counters) {
  Request request = about_qps(RDMA_NLDEV_CMD_STAT_SET, port);
  request.u32(RDMA_NLDEV_ATTR_STAT_MODE, static_cast<std::uint32_t>(BindMode::Kind::kAuto));
  request.u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK,
              (criteria.by_type ? kMaskType : 0) | (criteria.by_pid ? kMaskPid : 0));
  if (with_optional_counters) {
    const auto reply = session.ask(Request{request}.u8(kAttrStatOpcounterEnabled, 1));
    const bool kernel_is_too_old = !reply && reply.error().is(std::errc::invalid_argument);
    if (!kernel_is_too_old) return reply.map([](Attributes) {});
  }
  return session.ask(std::move(request)).map([](Attributes) {});
}

Result<SetListing> read_sets(Session& session, PortAddress port,
                             const std::optional<std::vector<std::uint32_t>>& expected) {
  SetListing listing;
  std::set<std::uint32_t> seen;
  const auto end = dump_sets(session, port, seen, listing);
  if (!end) return tl::unexpected{end.error()};

  std::vector<std::uint32_t> missing = expected.value_or(std::vector<std::uint32_t>{});
  if (*end == DumpEnd::kCut || (!expected && !seen.empty())) {
    // Sets come in the order of their ids. Some drivers count past 255, so go on as far behind the last one.
    const std::uint32_t last = seen.empty() ? 0 : *seen.rbegin();
    for (std::uint32_t i = 0; i < kIds; ++i) missing.insert(missing.end(), {i, last + i});
  }
  for (const std::uint32_t id : missing) {
    if (!seen.insert(id).second) continue;
    if (auto probed = probe(session, port, id, listing); !probed) return tl::unexpected{probed.error()};
  }
  // A dump holds ten times the QPs of a reply by id, so a set that it only skipped may well be readable.
  if (*end == DumpEnd::kComplete && !listing.unreadable.empty()) {
    for (const std::uint32_t id : listing.unreadable) seen.erase(id);
    if (const auto again = dump_sets(session, port, seen, listing); !again)
      return tl::unexpected{again.error()};
    std::erase_if(listing.unreadable, [&](std::uint32_t id) { return seen.contains(id); });
  }
  return listing;
}

}  // namespace collectors::netlink
