#include <algorithm>
#include <random>

#include "collectors/fabric/agent.h"
#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

class Identity : public FabricTest {
 protected:
  void swap_lids(const std::string& a, const std::string& b) {
    std::swap(fabric[a].ports[1].lid, fabric[b].ports[1].lid);
  }
  std::uint64_t& packets(const std::string& host) { return fabric[host].counter(1, kRcvPkts); }
  std::optional<double> shown(const std::string& host) { return of(host, "port_receive_packets_total", 1); }
  std::size_t checks_in_a_poll() {
    static_cast<void>(fabric.take_requests());
    poll();
    return count(fabric.take_requests(), MadClass::kSubnetByLid);
  }
  // extra1.. on a switch of their own.
  std::vector<FakeNode*> add_hosts(std::size_t hosts) {
    FakeNode& leaf = fabric.add(umad::NodeType::kSwitch, "leaf3", hosts + 1);
    FakeFabric::link(leaf, hosts + 1, fabric["leaf2"], 6);
    std::vector<FakeNode*> added;
    for (std::size_t port = 1; port <= hosts; ++port) {
      added.push_back(&fabric.add(umad::NodeType::kAdapter, "extra" + std::to_string(port), 1));
      FakeFabric::link(leaf, port, *added.back(), 1);
    }
    return added;
  }
};

constexpr std::uint64_t kMillion = 1'000'000;

TEST_F(Identity, SwappedLidsPutNoCountOnTheWrongPort) {
  packets("host2") = 100;
  packets("host5") = 200;
  start();
  swap_lids("host2", "host5");
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);  // though 200 would have been a likely next value
  EXPECT_EQ(shown("host5"), std::nullopt);
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 2);

  ASSERT_TRUE(walks_early());
  EXPECT_EQ(shown("host2"), 100);
  EXPECT_EQ(shown("host5"), 200);
  EXPECT_EQ(label("host2", "info", 0, "lid"), "5");
  EXPECT_EQ(of("host5", "port_clears_total", 1), std::nullopt);
}

TEST_F(Identity, AdaptersOnDifferentPortNumbersCanBeTwinsToo) {
  FakeNode& leaf = fabric.add(umad::NodeType::kSwitch, "leaf3", 3);
  FakeNode& first = fabric.add(umad::NodeType::kAdapter, "first", 1);
  FakeNode& second = fabric.add(umad::NodeType::kAdapter, "second", 2);
  FakeFabric::link(leaf, 3, fabric["leaf2"], 6);
  FakeFabric::link(leaf, 1, first, 1);
  FakeFabric::link(leaf, 2, second, 2);
  second.ports[2].lid = 99;
  first.counter(1, kRcvPkts) = 1000;
  second.counter(2, kRcvPkts) = 1100;
  start();
  std::swap(first.ports[1].lid, second.ports[2].lid);
  first.counter(1, kRcvPkts) = 1200;
  second.counter(2, kRcvPkts) = 900'000;
  poll();
  EXPECT_EQ(of("first", "port_receive_packets_total", 1), std::nullopt);
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 2);
}

TEST_F(Identity, AnErrorIsNotBlamedOnAnIdenticalTwin) {
  start();
  swap_lids("host2", "host5");
  fabric["host5"].counter(1, kSymbolError) = 9;
  poll();
  EXPECT_EQ(of("host2", "port_symbol_error_total", 1), std::nullopt);
}

TEST_F(Identity, BusyTwinsAreFoundOutThoughNoCounterFalls) {
  packets("host2") = 100 * kMillion;
  packets("host5") = 101 * kMillion;
  start();
  swap_lids("host2", "host5");
  packets("host2") += 10 * kMillion;
  packets("host5") += 20 * kMillion;
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
  EXPECT_EQ(shown("host5"), std::nullopt);
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(shown("host2"), 110 * kMillion);
}

TEST_F(Identity, SwappedSwitchesAreFoundOutThoughNoCounterFalls) {
  start();
  std::swap(fabric["leaf1"].ports[0].lid, fabric["leaf2"].ports[0].lid);
  fabric["leaf1"].counter(3, kXmitWait) = 10 * kMillion;
  poll();
  EXPECT_EQ(of("leaf2", "port_transmit_wait_total", 3), std::nullopt);
}

TEST_F(Identity, ThreeNodesThatPassTheirLidsRoundAreFoundOut) {
  packets("host2") = 100 * kMillion;
  packets("host3") = 110 * kMillion;
  packets("host4") = 120 * kMillion;
  start();
  swap_lids("host2", "host3");
  swap_lids("host3", "host4");
  packets("host2") = 115 * kMillion;  // at host3's LID, and too little for host4's
  packets("host3") = packets("host4") = 125 * kMillion;
  poll();
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 3);
}

TEST_F(Identity, IdleTwinsAreFoundOutByTheFirstPacketThatTellsThemApart) {
  start();
  swap_lids("host2", "host5");
  poll();
  EXPECT_EQ(shown("host2"), 0);
  packets("host5") = 1;
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
  EXPECT_EQ(shown("host5"), std::nullopt);
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(shown("host2"), 0);
  EXPECT_EQ(shown("host5"), 1);
}

TEST_F(Identity, NoExchangeOfLidsEverShowsAnotherNodesCount) {
  const std::array hosts{"host2", "host3", "host4", "host5", "host6"};
  start();
  std::minstd_rand random;
  for (int round = 0; round < 500; ++round) {
    if (random() % 3 == 0) swap_lids(hosts.at(random() % 5), hosts.at(random() % 5));
    const std::uint64_t level = packets(hosts.at(random() % 5));
    for (const char* host : hosts) packets(host) = std::max(packets(host), level + (random() % 4 / 3));
    round % 4 == 0 ? rediscover() : poll();
    for (const char* host : hosts) ASSERT_EQ(shown(host).value_or(packets(host)), packets(host)) << round;
  }
  EXPECT_GT(value("fabric_lid_mismatches_total"), 50);
}

TEST_F(Identity, ATwinIsNotTrustedWhenTheOtherIgnoresItsCheck) {
  for (const char* host : {"host1", "host3", "host4", "host6"}) packets(host) = 100;
  start();
  swap_lids("host2", "host5");
  packets("host2") = 1;
  fabric["host2"].counter(1, kSymbolError) = 1;
  fabric["host2"].m_key = 42;
  poll();
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 1);
  EXPECT_EQ(shown("host2"), std::nullopt);
}

TEST_F(Identity, OnlyTwinsThatDifferAreCheckedInASteadySweep) {
  packets("host2") = packets("host3") = packets("host4") = 100 * kMillion;
  ++packets("host3");
  fabric["host4"].counter(1, kXmitWait) = 5;
  packets("host5") = 900 * kMillion;
  start();
  for (int i = 0; i < 3; ++i) {
    for (const char* host : {"host2", "host3", "host4", "host5"}) packets(host) += 10 * kMillion;
    EXPECT_EQ(checks_in_a_poll(), 1);  // host2 or host3, which tells of both
  }
  EXPECT_EQ(checks_in_a_poll(), 0);
}

TEST_F(Identity, AnAdapterInThePlaceOfASwitchIsFoundOut) {
  start();
  std::swap(fabric["host2"].ports[1].lid, fabric["leaf2"].ports[0].lid);
  poll();
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 2);
}

TEST_F(Identity, ASubnetThatIgnoresTheChecksDoesNotHoldTheSweep) {
  settings.fabric.always_check_lids = true;
  add_hosts(200);
  start();
  fabric.tamper = [](const Request& request, Deliveries& deliveries) {
    if (request.mad_class == MadClass::kSubnetByLid) deliveries[0].arrival = umad::Arrival::kTimeout;
  };
  EXPECT_LT(checks_in_a_poll(), 50);
  EXPECT_EQ(value("fabric_ports_read"), 0);
  fabric.tamper = nullptr;
  poll();
  EXPECT_EQ(value("fabric_ports_read"), value("fabric_ports_expected"));
}

TEST_F(Identity, NodesThatIgnoreTheChecksStarveNoOther) {
  settings.fabric.always_check_lids = true;
  const std::vector<FakeNode*> hosts = add_hosts(100);
  start();
  for (std::size_t host = 0; host < 99; ++host) hosts[host]->m_key = 42;
  for (int i = 0; i < 4; ++i) poll();
  for (int i = 0; i < 4; ++i) {
    EXPECT_LT(checks_in_a_poll(), 50);
    EXPECT_EQ(of("extra100", "up"), 1);
  }
}

TEST_F(Identity, ANodeThatTakesOverALidIsFoundOut) {
  packets("host5") = 200;
  start();
  fabric["host5"].ports[1].lid = std::exchange(fabric["host2"].ports[1].lid, 99);
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
}

TEST_F(Identity, CanBeCheckedInEverySweep) {
  settings.fabric.always_check_lids = true;
  start();
  swap_lids("host2", "host5");
  packets("host5") = 200;
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
}

TEST_F(Identity, AReplacedAdapterStartsSeriesOfItsOwn) {
  packets("host2") = 100;
  start();
  const Labels old{{"guid", "0x0000000000000020"}};
  fabric["host2"].guid = 0x1234;
  packets("host2") = 3;
  poll();
  EXPECT_EQ(value("hca_port_receive_packets_total", old), std::nullopt);
  ASSERT_TRUE(walks_early());
  EXPECT_EQ(shown("host2"), 3);
  EXPECT_EQ(value("hca_up", old), 0);
  EXPECT_EQ(value("hca_uplink_info", old), std::nullopt);
}

TEST_F(Identity, TheTwoPortsOfOneAdapterAreToldApart) {
  FakeNode& host = fabric["host2"];
  host.ports.emplace_back().lid = 50;
  FakeFabric::link(host, 2, fabric["leaf2"], 6);
  host.counter(1, kRcvPkts) = 100;
  host.counter(2, kRcvPkts) = 200;
  start();
  EXPECT_EQ(of("host2", "port_receive_packets_total", 2), 200);
  EXPECT_EQ(label("host2", "info", 0, "lid"), "2");

  FakeFabric::unlink(host, 1);
  rediscover();
  EXPECT_EQ(of("host2", "up"), 1);
  EXPECT_EQ(of("host2", "port_state", 1), 0);
  EXPECT_EQ(shown("host2"), std::nullopt);
  EXPECT_EQ(of("host2", "port_receive_packets_total", 2), 200);
}

TEST_F(Identity, ADoubtfulReadingThatCannotBeCheckedIsLeftOut) {
  packets("host2") = 100;
  start();
  packets("host2") = 3;
  fabric["host2"].m_key = 42;
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
}

TEST_F(Identity, ANewSubnetManagerPutsEveryLidInDoubt) {
  start();
  swap_lids("host2", "host5");
  fabric.write_sysfs("infiniband/mlx5_0/ports/1/sm_lid", "0x7");
  start();
  EXPECT_EQ(value("fabric_lid_mismatches_total"), 2);
  EXPECT_EQ(label("host2", "info", 0, "lid"), "5");
}

TEST_F(Identity, NodesWithOneDescriptionHaveSeriesOfTheirOwn) {
  fabric["host2"].description = fabric["host3"].description = "MT4129 ConnectX7";
  start();
  EXPECT_EQ(select("hca_info", {{"hca", "MT4129 ConnectX7"}}).size(), 2);
}

TEST_F(Identity, ShardsHaveNoOverlapAndNoGap) {
  const auto node_series = [&] {
    std::multiset<std::string> series;
    for (const Sample& sample : snapshot.samples()) {
      std::string text{sample.metric->name};
      snapshot.for_each_label(sample.labels, [&](Label label) { text += " " + std::string{label.value}; });
      if (!text.starts_with("infiniband_fabric_")) series.insert(text);
    }
    return series;
  };
  start();
  const auto whole = node_series();
  std::multiset<std::string> joined;
  static_cast<void>(fabric.take_requests());
  for (std::uint32_t index = 0; index < 3; ++index) {
    settings.fabric.shard = {index, 3};
    poll();
    for (const Request& request : fabric.take_requests()) EXPECT_TRUE(owns({index, 3}, request.node->guid));
    joined.merge(node_series());
  }
  EXPECT_EQ(joined, whole);
}

TEST_F(Identity, AShardFindsOutASwapWithAnotherShardsNode) {
  settings.fabric.shard = {0, 2};
  fabric["host2"].guid = 0x100;
  while (!owns({0, 2}, fabric["host2"].guid)) ++fabric["host2"].guid;
  fabric["host5"].guid = 0x200;
  while (owns({0, 2}, fabric["host5"].guid)) ++fabric["host5"].guid;
  packets("host5") = 200;
  start();
  EXPECT_EQ(shown("host2"), 0);
  swap_lids("host2", "host5");
  poll();
  EXPECT_EQ(shown("host2"), std::nullopt);
}

TEST(Shards, SpreadGuidsThatComeInStrides) {
  for (std::uint32_t index = 0; index < 8; ++index) {
    int owned = 0;
    for (Guid node = 0; node < 48'000; ++node)
      owned += owns({index, 8}, 0x0002c90300000000 + (16 * node)) ? 1 : 0;
    EXPECT_NEAR(owned, 6000, 300);
  }
}

// The first output of SplitMix64 from seed 0 is 0xe220a8397b1dcdaf.
TEST(Shards, AreTheSameInEveryVersion) {
  EXPECT_TRUE(owns({0xe220a8397b1dcdaf % 1021, 1021}, 0x9e3779b97f4a7c15));
}

}  // namespace
}  // namespace collectors::fabric
