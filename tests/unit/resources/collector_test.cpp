#include "collectors/resources/collector.h"

#include <gtest/gtest.h>

#include "collectors/sources/netlink/resources.h"
#include "tests/fakes/fake_host.h"

namespace collectors::resources {
namespace {

using namespace fakes;
using namespace std::chrono_literals;

constexpr const char* kExact = "rdma_workload_resources{kind=qp,comm=job}";
constexpr const char* kEstimate = "rdma_workload_estimated_qps{comm=job}";

// One process with one CQ. Soft-RoCE has no QPs without CQs, and its kernel sends no maxima.
struct ResourcesTest : testing::Test, FakeHost {
  ResourcesTest() {
    add_process(7, "job", "/");
    answer = [this](const Asked& asked) { return respond(asked); };
  }

  Datagrams respond(const Asked& asked) {
    const bool shows_all = asked.attributes.get<std::uint8_t>(netlink::kAttrDriverDetails) == 1;
    const std::uint32_t qps = plain_qps + qps_without_cq + (shows_all ? drivers_qps : 0);
    if (!asked.is_dump)
      return {asked.reply(
          attribute(RDMA_NLDEV_ATTR_RES_SUMMARY,
                    summary_entry("cq", 1) + summary_entry("qp", qps) + summary_entry("new", 2)))};
    const bool about_qps = asked.command == netlink::kQp.command;
    const netlink::ObjectKind& kind = about_qps ? netlink::kQp : netlink::kCq;
    qp_dumps += about_qps ? 1 : 0;
    std::string entries;
    for (std::uint32_t id = 0; id < (about_qps ? qps : 1); ++id) {
      entries += attribute(kind.entry, u32(kind.id, id) + u32(RDMA_NLDEV_ATTR_RES_PID, 7) +
                                           u64(RDMA_NLDEV_ATTR_RES_USECNT, 2ULL * (plain_qps + drivers_qps)));
    }
    return {asked.reply(attribute(kind.table, entries)), asked.done()};
  }

  std::uint32_t plain_qps = 4;
  std::uint32_t qps_without_cq = 0;
  std::uint32_t drivers_qps = 0;
  int qp_dumps = 0;
  std::unique_ptr<Collector> collector = kCollector.make(environment);
};

TEST_F(ResourcesTest, TakesMaximaAndNewKindsFromTheKernel) {
  const Polled polled = poll(*collector);
  EXPECT_EQ(polled.series.at("rdma_resources_max{kind=qp}"), 262144);
  EXPECT_EQ(polled.series.at("rdma_resources{kind=new}"), 2);
  EXPECT_EQ(polled.problems, "");
}

TEST_F(ResourcesTest, CountsQpsOfADriversOwnTypeWithAndWithoutADump) {
  drivers_qps = 8;
  const auto series = poll(*collector).series;
  EXPECT_EQ(series.at("rdma_resources{kind=qp}"), 12);
  EXPECT_EQ(series.at(kExact), 12);
  EXPECT_EQ(qp_dumps, 0);
  qps_without_cq = 1;
  EXPECT_EQ(poll(*collector).series.at(kExact), 13);
}

TEST_F(ResourcesTest, ARefusalIsAFailureUnlessTheDeviceWasRemovedOrRenamed) {
  std::string afterwards = listed_device;
  answer = [&](const Asked& asked) {
    listed_device = afterwards;
    return Datagrams{asked.error(EINVAL)};
  };
  EXPECT_NE(poll(*collector).problems, "");
  afterwards = device_entry(0, "renamed");
  EXPECT_EQ(poll(*collector).problems, "");
  afterwards.clear();
  EXPECT_EQ(poll(*collector).problems, "");
}

TEST_F(ResourcesTest, OneDumpTeachesItTheQpsThatUseNoCq) {
  EXPECT_EQ(poll(*collector).series.at(kExact), 4);
  EXPECT_EQ(qp_dumps, 0);
  qps_without_cq = 3;
  EXPECT_EQ(poll(*collector).series.at(kExact), 7);
  plain_qps = 10;
  EXPECT_EQ(poll(*collector, 1h).series.at(kExact), 13);
  EXPECT_EQ(qp_dumps, 1);
}

TEST_F(ResourcesTest, BetweenDumpsAndPastTheirBoundACountThatDoesNotAddUpIsAnEstimate) {
  qps_without_cq = 1;
  poll(*collector);
  qps_without_cq = 2;
  const auto series = poll(*collector).series;
  EXPECT_EQ(series.at(kEstimate), 5);
  EXPECT_FALSE(series.contains(kExact));
  settings.resources.max_qp_dump = 5;
  EXPECT_TRUE(poll(*collector, 1h).series.contains(kEstimate));
  EXPECT_EQ(qp_dumps, 1);
}

TEST_F(ResourcesTest, AQpLeakPastAnyDumpIsStillCountedExactly) {
  plain_qps = 130'763;
  EXPECT_EQ(poll(*collector).series.at(kExact), 130'763);
  EXPECT_EQ(qp_dumps, 0);
}

}  // namespace
}  // namespace collectors::resources
