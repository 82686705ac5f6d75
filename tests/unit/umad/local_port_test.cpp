#include "collectors/sources/umad/local_port.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/fakes/fake_fabric.h"

namespace collectors::umad {
namespace {

using testing::HasSubstr;

class LocalPortTest : public testing::Test {
 protected:
  LocalPortTest() { settings.paths.sysfs = fabric.sysfs(); }

  // The port's name, or why there is none.
  std::string found(const config::PortName& wanted = {}) {
    const Result<LocalPort> port = find_local_port(settings, wanted);
    return port ? port->name.text() : port.error().message;
  }

  void set(const std::string& file, const std::string& text) {
    fabric.write_sysfs("infiniband/mlx5_0/ports/1/" + file, text);
  }

  fakes::FakeFabric fabric;
  config::Settings settings;
};

TEST_F(LocalPortTest, TakesTheFirstActiveInfiniBandPort) {
  for (const char* device : {"mlx5_1", "mlx5_10", "mlx5_2"}) fabric.add_local_port(device, 1);
  set("link_layer", "Ethernet");
  fabric.write_sysfs("infiniband/mlx5_1/ports/1/state", "1: DOWN");
  EXPECT_EQ(found(), "mlx5_2/1");
}

TEST_F(LocalPortTest, PrefersAPhysicalFunction) {
  fabric.add_local_port("mlx5_1", 1);
  fabric.write_sysfs("infiniband/mlx5_0/device/physfn/vendor", "0x15b3");
  EXPECT_EQ(found(), "mlx5_1/1");
  EXPECT_TRUE(find_local_port(settings, {"mlx5_0", {}})->virtual_function);
}

TEST_F(LocalPortTest, PassesOverTheSubnetManagementDeviceOfAMultiPlaneAdapter) {
  fabric.add_local_port("smi0", 1);
  EXPECT_EQ(found(), "mlx5_0/1");
}

TEST_F(LocalPortTest, PassesOverOmniPathWhichCallsItselfInfiniBand) {
  fabric.add_local_port("hfi1_0", 1);
  fabric.write_sysfs("infiniband/hfi1_0/device/vendor", "0x8086");
  std::filesystem::create_symlink("../drivers/hfi1",
                                  fabric.sysfs() + "/class/infiniband/hfi1_0/device/driver");
  EXPECT_EQ(found(), "mlx5_0/1");
}

TEST_F(LocalPortTest, TakesTheConfiguredPortAndNoOther) {
  fabric.add_local_port("mlx5_0", 2);
  EXPECT_EQ(found({"mlx5_0", 2}), "mlx5_0/2");
  EXPECT_THAT(found({"mlx5_0", 3}), HasSubstr("there is no InfiniBand port mlx5_0/3"));
}

TEST_F(LocalPortTest, AHostWithoutASelectedPortHasNoSource) {
  settings.devices.exclude = {"mlx5_*"};
  EXPECT_EQ(find_local_port(settings, {}).error().kind, Error::Kind::kNotPresent);
}

TEST_F(LocalPortTest, TellsWhatThePortLacks) {
  fabric.remove_sysfs("infiniband_mad");
  EXPECT_THAT(found(), HasSubstr("modprobe ib_umad"));
  set("state", "2: INIT");
  EXPECT_THAT(found(), HasSubstr("no subnet manager"));
  set("state", "1: DOWN");
  EXPECT_THAT(found(), HasSubstr("mlx5_0/1 is down"));
}

TEST_F(LocalPortTest, PrefersFullMembershipOfThePartition) {
  set("pkeys/0", "0x7fff");
  set("pkeys/1", "0x8012");
  EXPECT_FALSE(find_local_port(settings, {})->full_member);
  set("pkeys/2", "0xffff");
  EXPECT_EQ(find_local_port(settings, {})->p_key_index, 2);
  settings.fabric.access.p_key = 0x12;
  EXPECT_EQ(find_local_port(settings, {})->p_key_index, 1);
  settings.fabric.access.p_key = 0x13;
  EXPECT_THAT(found(), HasSubstr("not in partition 0x0013"));
}

}  // namespace
}  // namespace collectors::umad
