#include "collectors/hw_counters/collector.h"

#include <gmock/gmock.h>

#include "tests/fakes/fake_host.h"

namespace collectors::hw_counters {
namespace {

using namespace fakes;

// sysfs shows no counters, and netlink answers for them with EINVAL.
struct WithoutSysfs : testing::Test, FakeHost {
  std::unique_ptr<Collector> collector = kCollector.make(environment);
};

TEST_F(WithoutSysfs, APortThatHasNoCountersIsNoFinding) {
  const Polled polled = poll(*collector);
  EXPECT_THAT(polled.series, testing::IsEmpty());
  EXPECT_EQ(polled.problems, "");
}

TEST_F(WithoutSysfs, APortThatRefusesFromTheStartIsNamed) {
  answer = [](const Asked& asked) {
    return Datagrams{asked.command == RDMA_NLDEV_CMD_STAT_GET_STATUS ? asked.reply("") : asked.error(EINVAL)};
  };
  poll(*collector);
  const Polled polled = poll(*collector);
  EXPECT_EQ(polled.series.at("rdma_port_unreadable{name=hw_counters}"), 1);
  EXPECT_THAT(polled.problems, testing::HasSubstr("unreadable"));
}

}  // namespace
}  // namespace collectors::hw_counters
