#include "collectors/sources/netlink/counter_sets.h"
#include "collectors/sources/netlink/devices.h"
#include "collectors/sources/netlink/resources.h"
#include "tests/fakes/fake_netlink.h"
#include "tests/fuzz/fuzz.h"

using namespace collectors::netlink;
using namespace fakes;

// The first byte says how much framing we add, so that the fuzzer reaches the entries as well as the headers.
void fuzz(std::string_view input) {
  if (input.empty()) return;
  const int framing = input[0] & 3;
  const std::string bytes{input.substr(1)};
  const auto session = [&](std::uint16_t table, std::uint16_t entry) {
    return Session{std::make_shared<FakeNetlink>([=](const Asked& asked) {
      if (asked.sequence > 2) return Datagrams{asked.error(ENOENT)};
      if (framing == 0) return Datagrams{bytes};
      return Datagrams{asked.reply(framing == 1 ? bytes : attribute(table, attribute(entry, bytes))),
                       asked.done()};
    })};
  };
  constexpr PortAddress kPort{0, 1};

  Session counters = session(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY);
  if (const auto list = read_port_counters(counters, kPort))
    require(list->names.size() == list->values.size());
  (void)list_optional_counters(counters, kPort);

  Session sets = session(RDMA_NLDEV_ATTR_STAT_COUNTER, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY);
  (void)read_bind_mode(sets, kPort);
  (void)read_sets(sets, kPort, std::vector<std::uint32_t>{1});

  Session summary = session(RDMA_NLDEV_ATTR_RES_SUMMARY, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);
  (void)read_resource_summary(summary, 0);
  (void)list_devices(summary);

  Session objects = session(kMr.table, kMr.entry);
  (void)list_objects(objects, 0, kMr);
  (void)query_port(objects, kPort);
}
