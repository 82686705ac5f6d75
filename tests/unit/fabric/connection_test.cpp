#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

class Connecting : public FabricTest {
 protected:
  std::string failure(Purpose purpose = Purpose::kServe) {
    const Result<void> result = try_poll(purpose);
    return result ? "none" : result.error().message;
  }
};

TEST_F(Connecting, RecoversFromAPortThatIsDownOrHasNoSubnetManager) {
  fabric.write_sysfs("infiniband/mlx5_0/ports/1/state", "1: DOWN");
  EXPECT_THAT(failure(), HasSubstr("mlx5_0/1 is down"));
  fabric.write_sysfs("infiniband/mlx5_0/ports/1/state", "2: INIT");
  EXPECT_THAT(failure(), HasSubstr("no subnet manager"));
  fabric.add_local_port("mlx5_0", 1);
  start();
  EXPECT_EQ(value("fabric_ports_read"), 20);
}

TEST_F(Connecting, RecoversFromTheRemovalOfItsDevice) {
  start();
  fabric.device_removed = true;
  EXPECT_THAT(failure(), HasSubstr("send a MAD through mlx5_0/1"));
  fabric.remove_sysfs("infiniband/mlx5_0");
  EXPECT_EQ(try_poll().error().kind, Error::Kind::kFailed);
  fabric.device_removed = false;
  fabric.add_local_port("ibp1s0", 1);
  start();
  EXPECT_EQ(value("fabric_info", {{"device", "ibp1s0"}}), 1);
  EXPECT_EQ(value("fabric_ports_read"), 20);
}

TEST_F(Connecting, DoesNotWanderToAPortThatMayLeadToAnotherFabric) {
  fabric.add_local_port("mlx5_1", 1);
  start();
  fabric.write_sysfs("infiniband/mlx5_0/ports/1/state", "1: DOWN");
  EXPECT_THAT(failure(), HasSubstr("mlx5_0/1 is down"));
  settings.fabric.access.port = {"mlx5_1", {}};
  start();
  EXPECT_EQ(value("fabric_info", {{"device", "mlx5_1"}}), 1);
}

TEST_F(Connecting, NamesAVirtualFunctionAsTheCauseOfSilence) {
  fabric.write_sysfs("infiniband/mlx5_0/device/physfn/vendor", "0x15b3");
  fabric["host1"].silent = true;
  EXPECT_THAT(failure(Purpose::kOnce), HasSubstr("it is a virtual function"));
}

TEST_F(Connecting, AsksForTheMKeyAndUsesItAfterAReload) {
  for (const char* node : {"host1", "leaf1"}) fabric[node].m_key = 0x5ec7e7;
  poll();
  ASSERT_TRUE(walks_ended.try_acquire_for(60s));
  EXPECT_THAT(failure(), HasSubstr("set m_key_file"));
  EXPECT_THAT(failure(), HasSubstr("set m_key_file"));
  settings.fabric.access.m_key = 0x5ec7e7;
  start();
  EXPECT_EQ(value("fabric_ports_read"), 20);
}

TEST_F(Connecting, SendsEachClassThroughItsOwnDeviceAndPartition) {
  fabric.write_sysfs("infiniband/mlx5_0/ports/1/pkeys/1", "0x0012");
  settings.fabric.access.smp_port = {"smi0", 2};
  settings.fabric.access.p_key = 0x8012;
  settings.fabric.access.service_level = 5;
  start();
  for (const Request& request : fabric.take_requests()) {
    const bool counters = request.mad_class == MadClass::kPerformance;
    EXPECT_EQ(request.through.name.text(), counters ? "mlx5_0/1" : "smi0/2");
    EXPECT_EQ(request.through.p_key_index, counters ? 1 : 0);
    EXPECT_EQ(request.to.service_level, counters ? 5 : 0);
  }
  EXPECT_THAT(findings(), HasSubstr("limited member"));
}

}  // namespace
}  // namespace collectors::fabric
