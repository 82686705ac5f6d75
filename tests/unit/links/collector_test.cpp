#include "collectors/links/collector.h"

#include <gmock/gmock.h>

#include "tests/fakes/fake_host.h"

namespace collectors::links {
namespace {

using namespace fakes;
using testing::ElementsAre;

// Linux 6.15, where optional counters can count by set. The lab's kernel is older.
struct LinksTest : testing::Test, FakeHost {
  LinksTest() {
    settings.links = {
        {.auto_mode = config::AutoMode{true, true}, .enable = {"rdma_?x_bytes"}, .disable = {}}};
    answer = [this](const Asked& asked) {
      return Datagrams{asked.command == RDMA_NLDEV_CMD_STAT_SET ? write(asked) : read(asked)};
    };
  }

  [[nodiscard]] std::string read(const Asked& asked) const {
    if (asked.command == RDMA_NLDEV_CMD_STAT_GET_STATUS) {
      return asked.reply(
          attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS,
                    attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY,
                              text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "rdma_tx_bytes") +
                                  u32(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, 35) +
                                  u8(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, counter_is_on))));
    }
    if (mask == 0) return asked.reply(u32(RDMA_NLDEV_ATTR_STAT_MODE, 0));
    return asked.reply(u32(RDMA_NLDEV_ATTR_STAT_MODE, 1) + u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask) +
                       u8(netlink::kAttrStatOpcounterEnabled, counts_by_set));
  }

  std::string write(const Asked& asked) {
    const bool about_counters = asked.attributes.has(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
    writes.emplace_back(about_counters ? "counters" : "mode");
    if (about_counters) {
      counter_is_on = 1;
    } else {
      mask = asked.attributes.u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK).value();
      counts_by_set = asked.attributes.get<std::uint8_t>(netlink::kAttrStatOpcounterEnabled).value_or(0);
    }
    return asked.reply("");
  }

  std::uint8_t counter_is_on = 0;
  std::uint32_t mask = 0;
  std::uint8_t counts_by_set = 0;
  std::vector<std::string> writes;
  std::unique_ptr<Collector> collector = kCollector.make(environment);
};

TEST_F(LinksTest, EnablesCountersAndThenAsksForThemBySet) {
  EXPECT_EQ(poll(*collector).series.at("rdma_link_setting_applied{setting=auto_mode}"), 1);
  poll(*collector);
  EXPECT_THAT(writes, ElementsAre("counters", "mode"));
  EXPECT_EQ(counts_by_set, 1);
}

TEST_F(LinksTest, KeepsCountingBySetThatSomeoneElseTurnedOn) {
  settings.links[0].enable.clear();
  mask = counts_by_set = 1;
  poll(*collector);
  EXPECT_EQ(mask, 3);
  EXPECT_EQ(counts_by_set, 1);
}

TEST_F(LinksTest, DoesNotFightAnOperatorUntilAReload) {
  poll(*collector);
  mask = 0;
  EXPECT_THAT(poll(*collector).problems, testing::HasSubstr("changed by someone else"));
  EXPECT_EQ(mask, 0);
  ++settings.generation;
  EXPECT_EQ(poll(*collector).problems, "");
  EXPECT_EQ(mask, 3);
}

}  // namespace
}  // namespace collectors::links
