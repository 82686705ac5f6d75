#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

class Links : public FabricTest {
 protected:
  // Both ends of the cable at a port of leaf1.
  void set_link(int port, const std::function<void(fakes::FakePort&)>& change) {
    fakes::FakePort& near = fabric["leaf1"].ports.at(port);
    change(near);
    change(near.peer->ports.at(near.peer_port));
  }
  std::string link(int port) {
    return label("leaf1", "port_info", port, "width") + label("leaf1", "port_info", port, "speed");
  }
  std::optional<double> gigabits(int port) {
    const std::optional<double> rate = of("leaf1", "port_rate_bytes_per_second", port);
    return rate ? std::optional{*rate * 8 / 1e9} : std::nullopt;
  }
};

TEST_F(Links, EachPortHasItsOwnRate) {
  set_link(2, [](auto& port) { port.width = {16, 0x11}; });
  set_link(3, [](auto& port) { port.extended_speed = {0, 0}; });
  set_link(4, [](auto& port) { port.extended_speed = {8, 15}; });
  set_link(5, [](auto& port) { port.extended_speed2 = {1, 1}; });
  start();
  const std::array<std::pair<std::string, double>, 5> expected{
      {{"4xHDR", 200}, {"2xHDR", 100}, {"4xQDR", 32}, {"4xNDR", 400}, {"4xXDR", 800}}};
  for (int port = 1; port <= 5; ++port) {
    EXPECT_EQ(link(port), expected.at(port - 1).first);
    EXPECT_EQ(gigabits(port), expected.at(port - 1).second);
    EXPECT_EQ(of("leaf1", "port_degraded", port), 0);
  }
  EXPECT_EQ(of("leaf1", "port_raw_rate_bytes_per_second", 3), 5e9);
}

TEST_F(Links, AreDegradedOnlyBelowWhatBothEndsCanDo) {
  set_link(1, [](auto& port) { port.width.active = 16; });
  set_link(2, [](auto& port) { port.extended_speed.active = 2; });
  set_link(3, [](auto& port) { port.extended_speed.active = 2; });
  fabric["host3"].ports[1].extended_speed.supported = 3;
  set_link(4, [](auto& port) { port.extended_speed.active = 2; });
  fabric["leaf1"].ports[4].extended_speed.enabled = 3;
  set_link(5, [](auto& port) { port.extended_speed = {0, 7, 30}; });
  start();
  const std::array expected{1, 1, 0, 0, 0};
  for (int port = 1; port <= 5; ++port)
    EXPECT_EQ(of("leaf1", "port_degraded", port), expected.at(port - 1)) << port;
  EXPECT_EQ(of("host2", "port_degraded", 1), 1);
}

TEST_F(Links, Fdr10HasItsOwnNameAndIsNotDegraded) {
  fabric["leaf1"].vendor = fabric["host2"].vendor = 0x0002c9;
  for (const int number : {2, 3}) set_link(number, [](auto& port) { port.extended_speed = {0, 0}; });
  set_link(2, [](auto& port) { port.fdr10 = true; });
  start();
  EXPECT_EQ(link(2), "4xFDR10");
  EXPECT_EQ(gigabits(2), 40);
  EXPECT_EQ(of("leaf1", "port_degraded", 2), 0);
  EXPECT_EQ(link(3), "4xQDR");
}

TEST_F(Links, AnUnknownSpeedShowsItsCodeAndKeepsItsCounters) {
  set_link(2, [](auto& port) { port.extended_speed2 = {2, 3}; });
  start();
  EXPECT_EQ(link(2), "4xext2:0x2");
  EXPECT_EQ(gigabits(2), std::nullopt);
  EXPECT_EQ(of("leaf1", "port_degraded", 2), std::nullopt);
  EXPECT_EQ(of("leaf1", "port_symbol_error_total", 2), 0);
}

TEST_F(Links, AnUncabledPortThatReportsASpeedIsJustDown) {
  start();
  EXPECT_EQ(of("leaf1", "port_state", 6), 0);
  EXPECT_EQ(label("leaf1", "port_info", 6, "state"), "DOWN");
  EXPECT_EQ(link(6), "");
  EXPECT_EQ(gigabits(6), std::nullopt);
  EXPECT_EQ(of("leaf1", "uplink_info", 6), std::nullopt);
  EXPECT_EQ(findings(), "");
}

TEST_F(Links, EveryPortOfASplitSwitchIsWalked) {
  fabric["leaf1"].ports.resize(82);
  FakeFabric::link(fabric["leaf1"], 81, fabric.add(umad::NodeType::kAdapter, "aggregation", 1), 1);
  set_link(2, [](auto& port) { port.speed = port.extended_speed = {0, 0}; });
  start();
  EXPECT_EQ(select("switch_port_state", {{"switch", "leaf1"}}).size(), 81);
  EXPECT_EQ(label("leaf1", "uplink_info", 81, "uplink"), "aggregation");
  EXPECT_EQ(link(2), "4x0x0");
}

}  // namespace
}  // namespace collectors::fabric
