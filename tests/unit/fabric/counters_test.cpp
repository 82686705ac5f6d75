#include <algorithm>

#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

using Counters = FabricTest;

constexpr std::size_t kLinkedPorts = 20;
constexpr std::uint64_t kPast32Bits = 5'000'000'000;

// Written out, so that a row out of place in either table shows.
const std::map<umad::Counter, std::string> kNames{
    {kXmitData, "transmit_data_bytes"},
    {kRcvData, "receive_data_bytes"},
    {kXmitPkts, "transmit_packets"},
    {kRcvPkts, "receive_packets"},
    {kUnicastXmitPkts, "unicast_transmit_packets"},
    {kUnicastRcvPkts, "unicast_receive_packets"},
    {kMulticastXmitPkts, "multicast_transmit_packets"},
    {kMulticastRcvPkts, "multicast_receive_packets"},
    {kXmitWait, "transmit_wait"},
    {kSymbolError, "symbol_error"},
    {kLinkErrorRecovery, "link_error_recovery"},
    {kLinkDowned, "link_downed"},
    {kRcvErrors, "receive_errors"},
    {kRcvRemotePhysicalErrors, "receive_remote_physical_errors"},
    {kRcvSwitchRelayErrors, "receive_switch_relay_errors"},
    {kXmitDiscards, "transmit_discards"},
    {kXmitConstraintErrors, "transmit_constraint_errors"},
    {kRcvConstraintErrors, "receive_constraint_errors"},
    {kLocalLinkIntegrityErrors, "local_link_integrity_errors"},
    {kExcessiveBufferOverrunErrors, "excessive_buffer_overrun_errors"},
    {kVl15Dropped, "vl15_dropped"},
    {kQp1Dropped, "qp1_dropped"},
    {kLocalPhysicalErrors, "local_physical_errors"},
    {kMalformedPacketErrors, "malformed_packet_errors"},
    {kBufferOverrunErrors, "buffer_overrun_errors"},
    {kDlidMappingErrors, "dlid_mapping_errors"},
    {kVlMappingErrors, "vl_mapping_errors"},
    {kLoopingErrors, "looping_errors"},
    {kInactiveDiscards, "inactive_discards"},
    {kNeighborMtuDiscards, "neighbor_mtu_discards"},
    {kSwLifetimeLimitDiscards, "switch_lifetime_discards"},
    {kSwHoqLifetimeLimitDiscards, "head_of_queue_discards"},
};

TEST_F(Counters, EachComesFromItsOwnFieldAndOnlyDataIsScaled) {
  settings.fabric.error_details = true;
  fabric["leaf2"].wide_errors = true;
  const auto raw = [](umad::Counter counter) {
    const bool four_bits = counter == kLocalLinkIntegrityErrors || counter == kExcessiveBufferOverrunErrors;
    return four_bits ? counter - 10 : counter + 100;
  };
  for (const char* leaf : {"leaf1", "leaf2"}) {
    fabric[leaf].capabilities |= fakes::kHasQp1Dropped;
    for (const auto& [counter, name] : kNames) fabric[leaf].counter(2, counter) = raw(counter);
  }
  start();
  for (const char* leaf : {"leaf1", "leaf2"}) {
    for (const auto& [counter, name] : kNames) {
      EXPECT_EQ(of(leaf, "port_" + name + "_total", 2), raw(counter) * (counter <= kRcvData ? 4 : 1)) << name;
    }
  }
}

TEST_F(Counters, WithoutIetfTheUnicastAndMulticastOnesAreAbsentAndPlayNoPart) {
  settings.fabric.clear_counters = true;
  FakeNode& leaf = fabric["leaf1"];
  leaf.capabilities = fakes::kExtendedNoIetf;
  leaf.counter(1, kXmitData) = kPast32Bits;
  leaf.counter(1, kUnicastRcvPkts) = UINT64_MAX;
  leaf.counter(1, kMulticastXmitPkts) = 500;
  start();
  leaf.counter(1, kMulticastXmitPkts) = 3;
  poll();
  poll();
  EXPECT_EQ(of("leaf1", "port_transmit_data_bytes_total", 1), 4 * kPast32Bits);
  for (const char* name :
       {"unicast_receive", "unicast_transmit", "multicast_receive", "multicast_transmit"}) {
    EXPECT_EQ(of("leaf1", "port_" + std::string{name} + "_packets_total", 1), std::nullopt);
  }
  EXPECT_EQ(of("leaf1", "port_saturated", 1), std::nullopt);
  EXPECT_EQ(of("leaf1", "port_clears_total", 1), std::nullopt);
  EXPECT_EQ(take_sets(), 0);
}

TEST_F(Counters, FallBackTo32BitsWhereThereAreNoOthers) {
  fabric["host2"].capabilities = 0;
  fabric["host3"].unsupported = {Attribute::kPortCountersExtended};
  fabric["host4"].unsupported = {Attribute::kClassPortInfo};
  for (const char* host : {"host2", "host3", "host4"}) {
    fabric[host].counter(1, kRcvData) = 1000;
    fabric[host].counter(1, kXmitData) = kPast32Bits;
  }
  start();
  for (const char* host : {"host2", "host3", "host4"}) {
    EXPECT_EQ(of(host, "port_receive_data_bytes_total", 1), 4000) << host;
    EXPECT_EQ(of(host, "port_transmit_data_bytes_total", 1), std::nullopt) << host;
    EXPECT_EQ(label(host, "port_saturated", 1, "name"), "transmit_data_bytes") << host;
  }
}

TEST_F(Counters, KeepTheirWidthWhenOneReplySaysUnsupported) {
  fabric["host2"].counter(1, kRcvData) = kPast32Bits;
  start();
  fabric["host2"].unsupported = {Attribute::kPortCountersExtended};
  poll();
  EXPECT_EQ(of("host2", "port_receive_data_bytes_total", 1), std::nullopt);
  fabric["host2"].unsupported = {};
  poll();
  EXPECT_EQ(of("host2", "port_receive_data_bytes_total", 1), 4 * kPast32Bits);
}

TEST_F(Counters, OptionalOnesAreAbsentUnlessAnnounced) {
  fabric["host2"].capabilities = fabric["host3"].capabilities = fakes::kExtended;
  fabric["host3"].wide_errors = true;
  start();
  for (const char* host : {"host2", "host3"}) {
    EXPECT_EQ(of(host, "port_symbol_error_total", 1), 0);
    EXPECT_EQ(of(host, "port_transmit_wait_total", 1), std::nullopt);
    EXPECT_EQ(of(host, "port_qp1_dropped_total", 1), std::nullopt);
    EXPECT_EQ(of(host, "port_looping_errors_total", 1), std::nullopt);
  }
}

TEST_F(Counters, WideErrorsTakeOneGetAPort) {
  fabric["host2"].wide_errors = true;
  fabric["host2"].counter(1, kSymbolError) = kPast32Bits;
  start();
  static_cast<void>(fabric.take_requests());
  poll();
  EXPECT_EQ(of("host2", "port_symbol_error_total", 1), kPast32Bits);
  EXPECT_EQ(std::ranges::count(fabric.take_requests(), &fabric["host2"], &Request::node), 1);
}

TEST_F(Counters, BytesPast64BitsDoNotWrap) {
  fabric["host2"].counter(1, kRcvData) = std::uint64_t{1} << 63U;
  start();
  EXPECT_EQ(of("host2", "port_receive_data_bytes_total", 1), 0x1p65);
}

TEST_F(Counters, ASteadySweepSendsTwoGetsAPortAndNothingElse) {
  fabric["leaf1"].counter(1, kRcvData) = 1;  // else leaf2 could have taken its LID
  start();
  static_cast<void>(fabric.take_requests());
  fabric["leaf1"].counter(1, kRcvData) += 1'000'000;
  fabric["leaf1"].counter(1, kXmitWait) += 1'000'000;
  poll();
  const std::vector<Request> requests = fabric.take_requests();
  EXPECT_EQ(count(requests, MadClass::kPerformance), 2 * kLinkedPorts);
  EXPECT_EQ(requests.size(), 2 * kLinkedPorts);
  EXPECT_EQ(value("fabric_ports_read"), kLinkedPorts);
  EXPECT_EQ(findings(), "");
  EXPECT_FALSE(walks_early(200ms));
}

TEST_F(Counters, UnsupportedDetailsAreNotAskedForAgain) {
  settings.fabric.error_details = true;
  fabric["host2"].unsupported = {Attribute::kRcvErrorDetails};
  start();
  static_cast<void>(fabric.take_requests());
  poll();
  EXPECT_EQ(std::ranges::count(fabric.take_requests(), &fabric["host2"], &Request::node), 3);
  EXPECT_EQ(of("host2", "port_inactive_discards_total", 1), 0);
}

TEST_F(Counters, AnAttributeThatIsNeverAnsweredCostsOnlyItsOwn) {
  fabric["leaf1"].unanswered = {Attribute::kPortCountersExtended};
  start();
  EXPECT_EQ(of("leaf1", "port_symbol_error_total", 5), 0);
  EXPECT_EQ(of("leaf1", "port_receive_packets_total", 5), std::nullopt);
}

TEST_F(Counters, DetailsComeWithAReload) {
  start();
  settings.fabric.error_details = true;
  poll();
  EXPECT_EQ(of("leaf1", "port_looping_errors_total", 1), 0);
}

TEST_F(Counters, ASilentNodeIsDownAndCostsNoOther) {
  start();
  fabric["leaf2"].silent = true;
  poll();
  EXPECT_EQ(of("leaf2", "up"), 0);
  EXPECT_EQ(of("leaf2", "port_symbol_error_total", 1), std::nullopt);
  EXPECT_EQ(of("host5", "up"), 1);
  EXPECT_EQ(value("fabric_ports_read"), kLinkedPorts - 5);
  EXPECT_EQ(value("fabric_ports_expected"), kLinkedPorts);
  EXPECT_EQ(value("fabric_mad_timeouts_total", {{"purpose", "counters"}}), 3);
  EXPECT_THAT(findings(), HasSubstr("did not give their counters"));

  poll();
  EXPECT_EQ(value("fabric_mad_timeouts_total", {{"purpose", "counters"}}), 4);  // no retries any more

  fabric["leaf2"].silent = false;
  poll();
  EXPECT_EQ(of("leaf2", "up"), 1);
  EXPECT_EQ(findings(), "");
}

TEST_F(Counters, FivePercentOfALargeFabricSilentStillEndsWithinFiveSimulatedSeconds) {
  start();
  FakeNode* previous = &fabric["leaf2"];
  std::size_t uplink = 6;
  for (int leaf = 0; leaf < 45; ++leaf) {
    FakeNode& next = fabric.add(umad::NodeType::kSwitch, "chain" + std::to_string(leaf), 102);
    FakeFabric::link(*previous, uplink, next, 101);
    for (int port = 1; port <= 100; ++port) {
      FakeFabric::link(next, port,
                       fabric.add(umad::NodeType::kAdapter, "h" + std::to_string((leaf * 100) + port), 1), 1);
    }
    previous = &next;
    uplink = 102;
  }
  rediscover();
  for (int host = 20; host <= 4500; host += 20) fabric["h" + std::to_string(host)].silent = true;
  poll();
  EXPECT_EQ(*value("fabric_ports_expected") - *value("fabric_ports_read"), 225);
  EXPECT_LT(*value("fabric_sweep_duration_seconds"), 5);
}

TEST_F(Counters, EveryFamilyIsInTheReference) {
  start();
  const std::vector<Metric> listed = kCollector.metrics();
  for (const Sample& sample : snapshot.samples()) {
    EXPECT_EQ(std::ranges::count(listed, sample.metric->name, &Metric::name), 1) << sample.metric->name;
  }
}

}  // namespace
}  // namespace collectors::fabric
