#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/qp_counters/collector.h"
#include "tests/fakes/fake_host.h"

namespace collectors::qp_counters {

// An mlx5 port in auto mode by pid, which adds up its sets as the kernel does.
struct FakePort : fakes::FakeHost {
  using Counters = std::map<std::string, std::uint64_t>;
  struct Set {
    std::optional<std::uint32_t> thread;
    std::vector<std::uint32_t> qps;
    Counters counters;
  };

  FakePort() {
    answer = [this](const fakes::Asked& asked) { return respond(asked); };
  }

  fakes::Polled poll(Clock::duration later = std::chrono::seconds{5}) {
    return FakeHost::poll(*collector, later);
  }

  void end_set(std::uint32_t id) {
    for (const auto& [name, value] : sets.at(id).counters) outside_sets[name] += value;
    sets.erase(id);
  }

  fakes::Datagrams respond(const fakes::Asked& asked) {
    using namespace fakes;
    if (asked.command != RDMA_NLDEV_CMD_STAT_GET) return {asked.error(EINVAL)};
    if (asked.attributes.has(RDMA_NLDEV_ATTR_STAT_MODE)) {
      return {asked.reply(u32(RDMA_NLDEV_ATTR_STAT_MODE, 1) + u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask) +
                          mode_extra)};
    }
    if (asked.attributes.has(RDMA_NLDEV_ATTR_STAT_COUNTER_ID)) return {asked.error(ENOENT)};
    Counters port = outside_sets;
    std::string entries;
    for (const auto& [id, set] : sets) {
      for (const auto& [name, value] : set.counters) port[name] += value;
      std::string qps;
      for (const std::uint32_t qp : set.qps)
        qps += attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY, u32(RDMA_NLDEV_ATTR_RES_LQPN, qp));
      entries += attribute(RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY,
                           u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id) + u32(RDMA_NLDEV_ATTR_STAT_MODE, 1) +
                               (set.thread ? u32(RDMA_NLDEV_ATTR_RES_PID, *set.thread) : "") +
                               attribute(RDMA_NLDEV_ATTR_RES_QP, qps) + counter_list(set.counters));
    }
    if (!asked.is_dump) return {asked.reply(counter_list(port))};
    return {asked.reply(attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, entries)), asked.done()};
  }

  std::uint32_t mask = 2;
  std::string mode_extra;
  Counters outside_sets{{"out_of_buffer", 0}};
  std::map<std::uint32_t, Set> sets;
  std::unique_ptr<Collector> collector = kCollector.make(environment);
};

}  // namespace collectors::qp_counters
