#include <algorithm>
#include <latch>
#include <random>

#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

class Discovering : public FabricTest {
 protected:
  std::size_t cable_ends() { return select("switch_uplink_info").size() + select("hca_uplink_info").size(); }
};

TEST_F(Discovering, FindsBothEndsOfEveryCableWithTwoSmpsInFlight) {
  FakeFabric::link(fabric["leaf2"], 6, fabric.add(umad::NodeType::kRouter, "router", 2), 1);
  start();
  EXPECT_EQ(cable_ends(), 22);
  EXPECT_EQ(value("switch_uplink_info", {{"switch", "leaf2"},
                                         {"port", "5"},
                                         {"uplink", "spine2"},
                                         {"uplink_guid", "0x0000000000000080"},
                                         {"uplink_type", "SW"},
                                         {"uplink_port", "2"},
                                         {"uplink_lid", "8"}}),
            1);
  EXPECT_EQ(label("leaf2", "uplink_info", 6, "uplink_type"), "RT");
  EXPECT_EQ(label("router", "info", 0, "type"), "router");
  EXPECT_EQ(of("router", "up"), 1);
  EXPECT_EQ(value("fabric_nodes", {{"type", "switch"}}), 4);
  EXPECT_EQ(value("fabric_topology_complete"), 1);
  EXPECT_EQ(fabric.most_in_flight(MadClass::kSubnetByRoute), 2);
  EXPECT_EQ(fabric.most_in_flight(MadClass::kSubnetByLid), 2);
}

TEST_F(Discovering, FindsTwoHostsBackToBack) {
  FakeFabric::unlink(fabric["host1"], 1);
  FakeFabric::unlink(fabric["host2"], 1);
  FakeFabric::link(fabric["host1"], 1, fabric["host2"], 1);
  start();
  EXPECT_EQ(cable_ends(), 2);
  EXPECT_EQ(value("fabric_ports_read"), 2);
}

TEST_F(Discovering, NamesComeFromTheMapOrElseFromAll64BytesOfTheDescription) {
  fabric["host2"].description = std::string(61, 'a') + "\"\n\xff";
  start();
  EXPECT_EQ(label("host2", "info", 0, "hca"), fabric["host2"].description);
  settings.fabric.node_names =
      std::make_shared<config::NodeNames>(config::NodeNames{{fabric["leaf1"].guid, "rack 1"}});
  poll();
  EXPECT_EQ(label("leaf1", "info", 0, "switch"), "rack 1");
  EXPECT_EQ(label("host2", "uplink_info", 1, "uplink"), "rack 1");
}

TEST_F(Discovering, NoPollWaitsForAWalk) {
  start();
  std::latch walk_may_go_on{1};
  fabric.tamper = [&](const Request& request, Deliveries&) {
    if (request.mad_class == MadClass::kSubnetByRoute) walk_may_go_on.wait();
  };
  settings.fabric.discovery_interval = 0s;
  for (int i = 0; i < 3; ++i) poll();
  EXPECT_EQ(value("fabric_ports_read"), 20);
  EXPECT_EQ(value("fabric_topology_age_seconds"), 60);
  walk_may_go_on.count_down();
  collector.reset();
  EXPECT_EQ(fabric.closed_with_replies_due, 0);
}

TEST_F(Discovering, OnceWalksAndSweepsInOnePollAndShowsProgress) {
  fabric["host2"].silent = true;
  fabric["host3"].unanswered = {Attribute::kClassPortInfo};
  std::string shown;
  const Poll once{settings, now, kNever, Purpose::kOnce, {}, [&](std::string_view text) { shown += text; }};
  snapshot = collector->plan(once)->at(0).read(once).value();
  EXPECT_EQ(of("host4", "up"), 1);
  EXPECT_THAT(shown, testing::ContainsRegex("discovering the fabric: [0-9]+ MADs sent.*reading counters"));
}

TEST_F(Discovering, APartialWalkKeepsWhatWasKnownAndIsRepeated) {
  start();
  fabric.tamper = [&](const Request& request, Deliveries& deliveries) {
    const bool lost = request.node == &fabric["leaf2"] ||
                      (request.node == &fabric["host2"] && request.attribute != Attribute::kNodeInfo);
    if (lost && request.mad_class == MadClass::kSubnetByRoute)
      deliveries[0].arrival = umad::Arrival::kTimeout;
  };
  settings.fabric.forget_after = 1min;
  rediscover();
  EXPECT_EQ(cable_ends(), 20);
  EXPECT_EQ(value("fabric_ports_read"), 20);
  EXPECT_EQ(label("host2", "info", 0, "hca"), "host2");
  EXPECT_EQ(value("fabric_topology_complete"), 0);
  EXPECT_THAT(findings(), HasSubstr("did not answer discovery"));

  fabric.tamper = nullptr;
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(value("fabric_topology_complete"), 1);
}

TEST_F(Discovering, AnUnpluggedNodeIsDownAndNotAskedUntilItIsForgotten) {
  start();
  FakeFabric::unlink(fabric["host2"], 1);
  ++fabric["leaf1"].counter(2, kLinkDowned);
  ASSERT_TRUE(walks_early());
  static_cast<void>(fabric.take_requests());
  poll();
  EXPECT_EQ(std::ranges::count(fabric.take_requests(), nullptr, &Request::node), 0);
  EXPECT_EQ(of("host2", "up"), 0);
  EXPECT_EQ(cable_ends(), 18);
  EXPECT_EQ(of("leaf1", "port_state", 2), 0);
  EXPECT_EQ(of("leaf1", "port_link_downed_total", 2), 1);
  EXPECT_EQ(findings(), "");

  now += 25h;
  rediscover();
  EXPECT_EQ(of("host2", "up"), std::nullopt);
  EXPECT_EQ(of("leaf1", "port_link_downed_total", 2), std::nullopt);
}

TEST_F(Discovering, TrafficOnAPortThatWasDownStartsAWalk) {
  start();
  FakeFabric::unlink(fabric["host2"], 1);
  rediscover();
  FakeFabric::link(fabric["host2"], 1, fabric["leaf1"], 2);
  fabric["leaf1"].counter(2, kRcvPkts) += 10;
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(of("host2", "up"), 1);
}

TEST_F(Discovering, ALinkThatBouncedIsLookedAtAgain) {
  start();
  ++fabric["leaf1"].counter(4, kLinkDowned);
  fabric["leaf1"].ports[4].width.active = 1;
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(label("leaf1", "port_info", 4, "width"), "1x");
}

TEST_F(Discovering, NodesBehindADeadSwitchAreDownAndShowNoStaleLinks) {
  start();
  for (const int port : {4, 5}) FakeFabric::unlink(fabric["leaf2"], port);
  rediscover();
  EXPECT_EQ(of("leaf2", "up"), 0);
  EXPECT_EQ(of("host5", "up"), 0);
  EXPECT_EQ(of("leaf2", "port_state", 1), std::nullopt);
  EXPECT_EQ(cable_ends(), 10);
}

TEST_F(Discovering, AMovedCableLeavesNoOldEnd) {
  start();
  FakeFabric::unlink(fabric["host2"], 1);
  FakeFabric::link(fabric["host2"], 1, fabric["leaf2"], 6);
  rediscover();
  EXPECT_EQ(cable_ends(), 20);
  EXPECT_EQ(label("host2", "uplink_info", 1, "uplink"), "leaf2");
}

TEST_F(Discovering, APortThatWaitsForTheSubnetManagerIsLookedAtAgain) {
  fabric["host2"].ports[1].linked_state = 2;
  start();
  EXPECT_EQ(label("host2", "port_info", 1, "state"), "INIT");
  EXPECT_EQ(of("host2", "up"), 0);
  fabric["host2"].ports[1].linked_state = 4;
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(of("host2", "up"), 1);
}

TEST_F(Discovering, TwoNodesWithOneGuidAreReported) {
  fabric["host5"].guid = fabric["host2"].guid;
  start();
  EXPECT_THAT(findings(), HasSubstr("more than one node has the GUID 0x0000000000000020"));
  EXPECT_EQ(label("host2", "uplink_info", 1, "uplink"), "leaf1");
}

TEST_F(Discovering, GarbledRepliesBreakNothingAndLeaveNoTrace) {
  settings.fabric.forget_after = 0s;
  std::mt19937 random{1};
  fabric.tamper = [&](const Request&, Deliveries& deliveries) {
    for (int flips = random() % 8 == 0 ? 20 : 0; flips > 0; --flips) {
      deliveries[0].mad.at(64 + (random() % 64)) = static_cast<std::uint8_t>(random());
    }
  };
  for (int i = 0; i < 200; ++i) static_cast<void>(try_poll(Purpose::kOnce));
  fabric.tamper = nullptr;
  ASSERT_TRUE(try_poll(Purpose::kOnce));
  EXPECT_EQ(cable_ends(), 20);
  EXPECT_EQ(select("hca_up").size(), 6);
  EXPECT_EQ(value("fabric_ports_read"), 20);
}

}  // namespace
}  // namespace collectors::fabric
