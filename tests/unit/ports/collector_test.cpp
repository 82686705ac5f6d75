#include "collectors/ports/collector.h"

#include <gtest/gtest.h>

#include "tests/fakes/fake_host.h"

namespace collectors::ports {
namespace {

using namespace fakes;
using namespace std::chrono_literals;

struct PortsTest : testing::Test, FakeHost {
  bool shows_firmware(const std::string& version) {
    return poll(*collector, 1min)
        .series.contains("rdma_device_info{firmware_version=" + version + ",board_id=board}");
  }

  const std::string folder = "sys/class/infiniband/mlx5_0/";
  std::unique_ptr<Collector> collector = kCollector.make(environment);
};

TEST_F(PortsTest, ALiveFirmwareUpdateShowsWithinAMinute) {
  for (const char* version : {"28.39.1002", "28.39.2048"}) {
    tree.write(folder + "fw_ver", version);
    EXPECT_TRUE(shows_firmware(version));
  }
}

TEST_F(PortsTest, ALiveFirmwareUpdateShowsWithoutSysfs) {
  for (const char* version : {"28.39.1002", "28.39.2048"}) {
    listed_device = device_entry(0, "mlx5_0") + text(RDMA_NLDEV_ATTR_FW_VERSION, version);
    EXPECT_TRUE(shows_firmware(version));
  }
}

TEST_F(PortsTest, TheRateThatTheKernelMakesUpForAPortThatIsDownIsLeftOut) {
  tree.write(folder + "ports/1/rate", "40 Gb/sec (4X QDR)");
  tree.write(folder + "ports/1/state", "1: DOWN");
  const auto series = poll(*collector).series;
  EXPECT_FALSE(series.contains("rdma_port_rate_bytes_per_second{}"));
  EXPECT_FALSE(series.contains("rdma_port_link_width_lanes{}"));
  tree.write(folder + "ports/1/state", "2: INIT");
  EXPECT_EQ(poll(*collector).series.at("rdma_port_rate_bytes_per_second{}"), 5e9);
}

TEST_F(PortsTest, APortThatLosesItsInterfaceJustBeforeItsDeviceIsNoFinding) {
  tree.write(folder + "ports/1/counters/link_downed", "0");
  answer = [](const Asked& asked) {
    return Datagrams{asked.error(asked.command == RDMA_NLDEV_CMD_PORT_GET ? ENODEV : EINVAL)};
  };
  const Polled polled = poll(*collector);
  EXPECT_EQ(polled.series.at("rdma_port_unreadable{name=state}"), 1);
  EXPECT_EQ(polled.problems, "");
}

TEST_F(PortsTest, ADeviceThatGoesBetweenItsListingAndItsReadIsNoFindingWithoutNetlinkEither) {
  settings.devices.netlink = false;
  tree.write(folder + "ports/1/state", "4: ACTIVE");
  tree.write(folder + "ports/1/counters/link_downed", "0");
  ASSERT_EQ(poll(*collector).problems, "");
  const Poll next{settings, now + 1s};
  const auto parts = collector->plan(next).value();
  tree.write(folder + "ports/1/counters/link_downed", "");  // outside sysfs an open file outlasts its folder
  std::filesystem::rename(tree.path(folder), tree.path("elsewhere"));
  EXPECT_TRUE(parts.at(0).read(next).value().findings().empty());
}

}  // namespace
}  // namespace collectors::ports
