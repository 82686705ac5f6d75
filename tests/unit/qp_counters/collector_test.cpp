#include <gtest/gtest.h>

#include "collectors/qp_counters/set_tracker.h"
#include "tests/unit/qp_counters/fake_port.h"

namespace collectors::qp_counters {
namespace {

using namespace std::chrono_literals;

constexpr const char* kOfJob = "rdma_qp_out_of_buffer_total{qp_type=any,comm=job}";

struct QpCountersTest : testing::Test, FakePort {
  QpCountersTest() {
    add_process(7, "job", "/");
    poll();
  }

  // As when nobody scrapes, or after a failed listing of devices.
  fakes::Polled poll_unserved(Clock::duration later) {
    const Poll unserved{.settings = settings, .now = now += later, .served = kNever};
    fakes::Polled polled;
    polled.add(collector->plan(unserved).value().at(0).read(unserved).value());
    return polled;
  }
};

TEST_F(QpCountersTest, ASeriesStaysFiveMinutesAfterItsWorkloadAndThenFreesItsPlace) {
  settings.qp_counters.max_owners = 1;
  add_process(8, "next", "/");
  sets[1] = {7, {10}, {{"out_of_buffer", 3}}};
  EXPECT_EQ(poll().series.at(kOfJob), 0);
  end_set(1);
  sets[2] = {8, {11}, {{"out_of_buffer", 0}}};
  const auto crowded = poll(299s).series;
  EXPECT_EQ(crowded.at(kOfJob), 3);
  EXPECT_TRUE(crowded.contains("rdma_qp_out_of_buffer_total{qp_type=any,comm=[other]}"));
  EXPECT_FALSE(poll(2s).series.contains(kOfJob));
  EXPECT_TRUE(poll().series.contains("rdma_qp_out_of_buffer_total{qp_type=any,comm=next}"));
}

TEST_F(QpCountersTest, AnEndedWorkloadWaitsUntilItsLastCountsWereScraped) {
  settings.qp_counters.keep_ended = 1s;
  sets[1] = {7, {10}, {{"out_of_buffer", 3}}};
  poll();
  end_set(1);
  EXPECT_EQ(poll_unserved(60s).series.at(kOfJob), 0);
  EXPECT_EQ(poll().series.at(kOfJob), 3);
  EXPECT_EQ(poll_unserved(60s).series.at(kOfJob), 3);
  EXPECT_FALSE(poll().series.contains(kOfJob));
}

TEST_F(QpCountersTest, CountsThatNobodyScrapesDoNotWaitForEver) {
  sets[1] = {7, {10}, {{"out_of_buffer", 3}}};
  poll();
  end_set(1);
  EXPECT_FALSE(poll_unserved(301s).series.contains(kOfJob));
}

TEST_F(QpCountersTest, AnOldKernelsThreadIsNoOwnerWithoutThePidMask) {
  mask = 1;
  sets[1] = {7, {10}, {{"out_of_buffer", 3}}};
  poll();
  EXPECT_EQ(poll().series.at("rdma_qp_out_of_buffer_total{qp_type=any}"), 3);
}

TEST_F(QpCountersTest, CountersThatASetDoesNotFillAreAbsent) {
  sets[1] = {7, {10}, {{"np_cnp_sent", 0}, {"rdma_tx_bytes", 0}}};
  for (const auto& [series, value] : poll().series) {
    EXPECT_FALSE(series.starts_with("rdma_qp_np_cnp") || series.starts_with("rdma_qp_tx_bytes")) << series;
  }
  mode_extra = fakes::u8(netlink::kAttrStatOpcounterEnabled, 1);
  sets[1].counters["rdma_tx_bytes"] = 4096;
  poll();
  EXPECT_EQ(poll().series.at("rdma_qp_tx_bytes_total{qp_type=any,comm=job}"), 4096);
}

TEST_F(QpCountersTest, ANewSetInTheIdOfANearlyFullOneIsNoWrap) {
  sets[1] = {7, {10}, {{"out_of_buffer", 4'000'000'000}}};
  poll();
  sets[1] = {7, {11}, {{"out_of_buffer", 5}}};
  EXPECT_EQ(poll().series.at(kOfJob), 4'000'000'005);
}

TEST_F(QpCountersTest, AWrapWhileAllQpsChangeCountsNothingTwice) {
  sets[1] = {7, {10}, {{"out_of_buffer", 5000}, {"rx_write_requests", 4'294'967'000}}};
  poll();
  sets[1] = {7, {11}, {{"out_of_buffer", 5001}, {"rx_write_requests", 5}}};
  EXPECT_EQ(poll().series.at(kOfJob), 5001);
}

TEST_F(QpCountersTest, AnEndingSetThatIsListedWithoutQpsAndThreadCountsNothingTwice) {
  sets[1] = {7, {10}, {{"out_of_buffer", 5000}}};
  poll();
  std::filesystem::remove_all(tree.path("proc/7"));
  sets[1] = {std::nullopt, {}, {{"out_of_buffer", 5001}}};
  EXPECT_EQ(poll().series.at(kOfJob), 5001);
}

TEST_F(QpCountersTest, ASetThatLosesItsThreadAndAllItsQpsAtOnceGivesOnlyItsRiseAndToNoFormerOwner) {
  sets[1] = {7, {10}, {{"out_of_buffer", 5000}}};
  poll();
  sets[1] = {std::nullopt, {11}, {{"out_of_buffer", 5001}}};
  poll();
  const auto series = poll().series;
  EXPECT_EQ(series.at(kOfJob), 5000);
  EXPECT_EQ(series.at("rdma_qp_out_of_buffer_total{qp_type=any,comm=[unknown]}"), 1);
}

TEST_F(QpCountersTest, ATotalThatWasSeenNeverShowsZeroAgain) {
  sets[1] = {7, {10}, {{"out_of_buffer", 3}}};
  poll();
  poll();
  EXPECT_EQ(poll_unserved(5s).series.at(kOfJob), 3);
}

TEST_F(QpCountersTest, AnOwnerThatCouldNotBeReadAtFirstIsFoundLater) {
  sets[1] = {8, {10}, {{"out_of_buffer", 0}}};
  EXPECT_TRUE(poll().series.contains("rdma_qp_out_of_buffer_total{qp_type=any,comm=[unknown]}"));
  add_process(8, "job", "/");
  EXPECT_TRUE(poll().series.contains(kOfJob));
}

TEST(SetTracker, AnIonicSetThatFallsAsAQpLeavesCountsNothingTwice) {
  const host::Driver& ionic = *host::identify_driver("ionic_0", {});
  SetTracker tracker{SetTracker::Start::kFromNow};
  host::CounterMetrics metrics;
  Columns columns{metrics};
  const auto rise = [&](std::vector<std::uint32_t> qps, std::uint64_t value) {
    tracker.update({{{0, netlink::BindMode::Kind::kAuto, 2, 7, std::move(qps), {{"retx"}, {value}}}}, {}},
                   ionic, columns);
    return tracker.sets().at(0).rises.at(0).amount;
  };
  EXPECT_EQ(rise({1, 2}, 100), 0);
  EXPECT_EQ(rise({1}, 60), 0);
  EXPECT_EQ(rise({1}, 65), 5);
  EXPECT_EQ(rise({}, 40), 0);
}

}  // namespace
}  // namespace collectors::qp_counters
