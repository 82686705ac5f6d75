#include <random>

#include "tests/unit/fabric/fabric_test.h"

namespace collectors::fabric {
namespace {

class Clearing : public FabricTest {
 protected:
  std::optional<double> shown() { return of("leaf1", "port_symbol_error_total", 2); }

  FakeNode& leaf = fabric["leaf1"];
  std::uint64_t& symbol_errors = leaf.counter(2, kSymbolError);
};

TEST_F(Clearing, AnOutsideClearShowsAtOnceAndCountsForThatCounterAlone) {
  symbol_errors = 100;
  leaf.counter(2, kRcvErrors) = 40;
  start();
  symbol_errors = 5;
  poll();
  EXPECT_EQ(shown(), 5);
  EXPECT_EQ(of("leaf1", "port_receive_errors_total", 2), 40);
  EXPECT_EQ(of("leaf1", "port_clears_total", 2), 1);
  EXPECT_EQ(value("fabric_outside_clears_total", {{"name", "symbol_error"}}), 1);
  EXPECT_EQ(value("fabric_outside_clears_total", {{"name", "receive_errors"}}), 0);
}

TEST_F(Clearing, OneGarbledReplyIsNeitherAClearNorASpike) {
  leaf.counter(1, kXmitData) = 1000;
  start();
  for (const std::uint64_t garbage : {std::uint64_t{0}, std::uint64_t{1} << 60U}) {
    fabric.tamper = [&, done = false](const Request& request, Deliveries& deliveries) mutable {
      if (request.node != &leaf || request.attribute != Attribute::kPortCountersExtended) return;
      if (!std::exchange(done, true)) fakes::put_bits(deliveries[0].mad, (64 + 8) * 8, 64, garbage);
    };
    poll();
    EXPECT_EQ(of("leaf1", "port_transmit_data_bytes_total", 1), 4000);
    EXPECT_EQ(of("leaf1", "port_clears_total", 1), std::nullopt);
  }
}

TEST_F(Clearing, ACounterFoundFullIsFlaggedAndAbsent) {
  leaf.counter(2, kXmitWait) = UINT32_MAX;
  start();
  EXPECT_EQ(of("leaf1", "port_transmit_wait_total", 2), std::nullopt);
  EXPECT_EQ(label("leaf1", "port_saturated", 2, "name"), "transmit_wait");
}

TEST_F(Clearing, ACounterSeenToFillStaysFiveMinutesAndReturnsWhenCleared) {
  start();
  symbol_errors = 65535;
  poll();
  now += 4min;
  poll();
  EXPECT_EQ(shown(), 65535);
  EXPECT_EQ(of("leaf1", "port_saturated", 2), 1);
  now += 1min;
  poll();
  EXPECT_EQ(shown(), std::nullopt);
  EXPECT_EQ(of("leaf1", "port_saturated", 2), 1);
  symbol_errors = 3;
  poll();
  EXPECT_EQ(shown(), 3);
  EXPECT_EQ(of("leaf1", "port_saturated", 2), std::nullopt);
}

TEST_F(Clearing, NoSetIsSentByDefault) {
  symbol_errors = 65535;
  start();
  poll();
  poll();
  EXPECT_EQ(take_sets(), 0);
}

TEST_F(Clearing, NoSetIsSentByOnce) {
  settings.fabric.clear_counters = true;
  symbol_errors = 65535;
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(try_poll(Purpose::kOnce));
  EXPECT_EQ(take_sets(), 0);
}

TEST_F(Clearing, EachCounterIsClearedAloneOnceThreeQuartersFull) {
  settings.fabric.clear_counters = settings.fabric.error_details = true;
  fabric["leaf2"].wide_errors = true;
  fabric["spine1"].capabilities = fakes::kHasXmitWait;
  const std::array nodes{&leaf, &fabric["leaf2"], &fabric["spine1"]};
  for (FakeNode* node : nodes) node->capabilities |= fakes::kHasQp1Dropped;
  start();
  for (FakeNode* node : nodes) {
    for (std::size_t counter = 0; counter < kCounters; ++counter) {
      if (node == nodes[2] && counter >= kUnicastXmitPkts && counter <= kMulticastRcvPkts) continue;
      auto& counters = node->ports[2].counters;
      counters.fill(2);
      auto expected = counters;
      counters.at(counter) = UINT64_MAX - 7;
      expected.at(counter) = 0;
      for (int i = 0; i < 3; ++i) poll();
      EXPECT_EQ(counters, expected) << node->description << " counter " << counter;
      EXPECT_EQ(take_sets(), 1);
    }
  }
}

TEST_F(Clearing, ACounterBelowThreeQuartersIsLeftAlone) {
  settings.fabric.clear_counters = true;
  symbol_errors = 49151;
  leaf.counter(2, kXmitData) = UINT32_MAX;  // full in the narrow form, which is not the one read
  start();
  poll();
  poll();
  EXPECT_EQ(take_sets(), 0);
}

TEST_F(Clearing, NoCountIsClearedOrReplacedBeforeItIsServed) {
  settings.fabric.clear_counters = true;
  start();
  scraped = false;
  symbol_errors = 50000;
  poll();
  poll();
  EXPECT_EQ(take_sets(), 0);

  scraped = true;
  symbol_errors = 50100;
  poll();
  EXPECT_EQ(symbol_errors, 0);
  EXPECT_EQ(shown(), 50100);

  scraped = false;
  symbol_errors = 7;
  poll();
  EXPECT_EQ(shown(), 50100);
  scraped = true;
  poll();
  EXPECT_EQ(shown(), 7);
  EXPECT_EQ(take_sets(), 1);
  EXPECT_EQ(value("fabric_own_clears_total"), 1);
  EXPECT_EQ(of("leaf1", "port_clears_total", 2), std::nullopt);
}

// Counts as Prometheus does, while errors come in bursts of any size short of filling the counter.
TEST_F(Clearing, AnyRunOfBurstsMissedScrapesAndOwnClearsGivesTheTrueTotal) {
  settings.fabric.clear_counters = true;
  start();
  std::mt19937 random{1};
  double truth = 0;
  double counted = 0;
  double last_scraped = 0;
  for (int round = 0; round < 1000; ++round) {
    const bool settling = round >= 990;
    const std::uint64_t burst = settling ? 0 : random() % (65535 - symbol_errors);
    symbol_errors += burst;
    truth += static_cast<double>(burst);
    poll();
    scraped = settling || random() % 3 != 0;
    if (!scraped) continue;
    const double value = shown().value();
    counted += value >= last_scraped ? value - last_scraped : value;
    last_scraped = value;
  }
  EXPECT_EQ(counted, truth);
  EXPECT_GT(value("fabric_own_clears_total"), 100);
}

TEST_F(Clearing, ARefusalIsRemembered) {
  settings.fabric.clear_counters = true;
  leaf.refuses_sets = true;
  symbol_errors = 50000;
  start();
  for (int i = 0; i < 20; ++i) poll();
  EXPECT_EQ(take_sets(), 3);
  EXPECT_EQ(shown(), 50000);
  EXPECT_THAT(findings(), HasSubstr("refuse to clear"));
}

TEST_F(Clearing, SetsThatAreDroppedOrDoNothingCountAsRefused) {
  settings.fabric.clear_counters = true;
  for (const char* name : {"leaf1", "leaf2"}) {
    fabric[name].refuses_sets = true;
    fabric[name].counter(2, kSymbolError) = 50000;
  }
  fabric.tamper = [&](const Request& request, Deliveries& deliveries) {
    if (!request.is_set) return;
    fakes::set_status(deliveries[0].mad, 0);
    if (request.node == &leaf) deliveries[0].arrival = umad::Arrival::kTimeout;
  };
  start();
  for (int i = 0; i < 20; ++i) poll();
  EXPECT_GT(take_sets(), 0);
  for (int i = 0; i < 20; ++i) poll();
  EXPECT_EQ(take_sets(), 0);
  EXPECT_THAT(findings(), HasSubstr("refuse to clear"));
}

TEST_F(Clearing, AnotherNodeAtTheLidIsNotCleared) {
  settings.fabric.clear_counters = true;
  fabric["host2"].counter(1, kSymbolError) = fabric["host3"].counter(1, kSymbolError) = 50000;
  start();
  std::swap(fabric["host2"].ports[1].lid, fabric["host3"].ports[1].lid);
  poll();
  EXPECT_EQ(take_sets(), 0);
}

}  // namespace
}  // namespace collectors::fabric
