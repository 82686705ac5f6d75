#include "collectors/host/driver_counters.h"

#include <gtest/gtest.h>

#include "collectors/host/host.h"
#include "tests/fakes/fake_host.h"

namespace collectors::host {
namespace {

using namespace fakes;
using namespace std::chrono_literals;

bool is_about_the_mode(const Asked& asked) { return asked.attributes.has(RDMA_NLDEV_ATTR_STAT_MODE); }

struct DriverCountersTest : testing::Test, FakeHost {
  DriverCounter read(Clock::duration later = 15s) {
    netlink::Session session{netlink};
    return counters.read(session, now += later).counters.at(0);
  }

  DriverCounters counters{
      "dev", {tree.path("hw_counters"), sysfs::DescriptorBudget{9}}, netlink::PortAddress{0, 1}};
};

TEST_F(DriverCountersTest, AReplyTooLargeForNetlinkComesFromSysfsAndIsNotAskedForAgain) {
  int asks = 0;
  answer = [&](const Asked& asked) {
    asks += is_about_the_mode(asked) ? 0 : 1;
    return Datagrams{asked.error(EMSGSIZE)};
  };
  tree.write("hw_counters/RcResend", "5");
  for (int poll = 0; poll < 100; ++poll) EXPECT_EQ(read().value, 5);
  EXPECT_EQ(asks, 1);
}

TEST_F(DriverCountersTest, CollectorsOfOneScrapeShareAReading) {
  std::uint64_t asks = 0;
  answer = [&](const Asked& asked) {
    return Datagrams{is_about_the_mode(asked) ? asked.error(EINVAL)
                                              : asked.reply(counter_list({{"a", ++asks}}))};
  };
  EXPECT_EQ(read().value, 1);
  EXPECT_EQ(read(0s).value, 1);
  EXPECT_EQ(read(1ms).value, 2);
}

TEST_F(DriverCountersTest, AShortageOfOursDoesNotPutOffTheNextRead) {
  answer = [](const Asked& asked) { return Datagrams{asked.error(ENOMEM)}; };
  tree.write("hw_counters/a", "5");
  EXPECT_EQ(read().value, 5);
  answer = [](const Asked& asked) { return Datagrams{asked.reply(counter_list({{"a", 6}}))}; };
  EXPECT_EQ(read().value, 6);
}

TEST_F(DriverCountersTest, OnlyEndingQpsRepeatAReadingAndNotForEver) {
  std::uint64_t qps = 100;
  int new_qps = 0;  // during each reading
  int readings = 0;
  answer = [&](const Asked& asked) -> Datagrams {
    if (is_about_the_mode(asked)) return {asked.reply(u32(RDMA_NLDEV_ATTR_STAT_MODE, 1))};
    if (asked.command == RDMA_NLDEV_CMD_RES_GET)
      return {asked.reply(attribute(RDMA_NLDEV_ATTR_RES_SUMMARY, summary_entry("qp", qps)))};
    qps += new_qps;
    return {asked.reply(counter_list({{"a", ++readings == 2 ? 7 : 14}}))};
  };
  new_qps = -1;
  EXPECT_EQ(read().value, 7);
  EXPECT_EQ(readings, 3);
  new_qps = 1;
  EXPECT_EQ(read().value, 14);
  EXPECT_EQ(readings, 4);
}

struct IonicTest : DriverCountersTest {
  IonicTest() {
    answer = [this](const Asked& asked) {
      if (is_about_the_mode(asked)) return Datagrams{asked.reply(u32(RDMA_NLDEV_ATTR_STAT_MODE, mode))};
      const std::uint64_t spoilt = mode != 0 ? 1000 : 0;
      mode = mode_after_read.value_or(mode);
      return Datagrams{asked.reply(counter_list({{"tx_rdma_ucast_bytes", 9 + spoilt}}))};
    };
  }

  std::uint32_t mode = 0;
  std::optional<std::uint32_t> mode_after_read;
};

TEST_F(IonicTest, ThePortIsWithheldWhileItHasSetsAndIsBackAtOnceAfterThem) {
  mode = 1;
  EXPECT_FALSE(read().is_readable);
  EXPECT_FALSE(read().is_readable);
  mode = 0;
  const DriverCounter counter = read();
  EXPECT_EQ(counter.value, 9);
  EXPECT_EQ(counter.filter.total_rise(), 0);
}

TEST_F(IonicTest, ASetThatEndsDuringTheReadMakesNoSpike) {
  EXPECT_EQ(read().value, 9);
  mode = 2;
  mode_after_read = 0;
  EXPECT_EQ(read().value, std::nullopt);
}

TEST_F(DriverCountersTest, ADeviceKeepsItsStateThroughAFailedListing) {
  const auto listed = [&] { return environment.host->list({settings, now += 1s}).value(); };
  const auto device = listed()->devices.at(0);
  netlink->answer = [](const Asked& asked) { return Datagrams{asked.done(EIO)}; };
  const auto listing = listed();
  EXPECT_EQ(listing->devices.at(0), device);
  EXPECT_FALSE(listing->findings.empty());
}

TEST(FallFilter, CountsRisesAgainSomeTimeAfterAReset) {
  FallFilter filter;
  ASSERT_TRUE(filter.admit(1'000'000, false));
  for (int reading = 0; reading < 30; ++reading) std::ignore = filter.admit(0, false);
  EXPECT_EQ(filter.admit(5000, false), 5000);
  EXPECT_EQ(filter.total_rise(), 5000);
}

TEST(Drivers, ARenamedDeviceIsKnownByItsCounters) {
  const std::vector<std::string> mlx5{"rx_write_requests", "out_of_buffer"};
  const std::vector<std::string> new_bnxt_re{"rx_write_requests", "out_of_buffer", "recoverable_errors"};
  EXPECT_TRUE(is_narrow(*identify_driver("rocep1s0", mlx5), "out_of_buffer"));
  EXPECT_FALSE(is_narrow(*identify_driver("rocep1s0", mlx5), "np_cnp_sent"));
  EXPECT_FALSE(is_narrow(*identify_driver("rocep1s0", new_bnxt_re), "out_of_buffer"));
}

}  // namespace
}  // namespace collectors::host
