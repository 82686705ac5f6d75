#include "collectors/sources/umad/engine.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/fakes/fake_fabric.h"

namespace collectors::umad {
namespace {

using namespace std::chrono_literals;
using fakes::Delivery;
using fakes::Request;
using Deliveries = std::vector<Delivery>;

constexpr Lid kSwitches = 100;
constexpr std::uint8_t kPorts = 8;

// Each switch's ports hold 10 * LID + port symbol errors, so an answer shows where it came from.
class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    for (Lid lid = 1; lid <= kSwitches; ++lid) {
      fakes::FakeNode& node = fabric.add(NodeType::kSwitch, std::to_string(lid), kPorts);
      for (std::size_t port = 1; port <= kPorts; ++port) node.counter(port, kSymbolError) = (10 * lid) + port;
    }
  }

  Result<void> read_switches(Lid count, const Supervisor& supervisor = {}) {
    for (Lid lid = 1; lid <= count; ++lid) {
      const Engine::Target target = engine.add_target(lid);
      for (std::uint8_t port = 1; port <= kPorts; ++port) {
        engine.ask(target, {Attribute::kPortCounters, port, 0, lid});
      }
    }
    return engine.run([&](Engine::Target, const Reply& reply) { record(reply); }, supervisor);
  }

  void record(const Reply& reply) {
    verdicts.push_back(reply.verdict);
    if (reply.verdict != Verdict::kAnswered) return;
    Reading reading;
    Layout{false}.decode(Attribute::kPortCounters, reply.payload, reading);
    EXPECT_EQ(reading.values[kSymbolError], (10 * reply.query.tag) + reply.query.port);
    answered_at.push_back(engine.now());
  }

  // Spoils the first reply.
  void spoil_once(const std::function<void(Deliveries&)>& spoil) {
    fabric.tamper = [spoil, done = false](const Request&, Deliveries& deliveries) mutable {
      if (!std::exchange(done, true)) spoil(deliveries);
    };
  }

  fakes::FakeFabric fabric;
  Engine engine{*fabric.opener()({}, MadClass::kPerformance), {MadClass::kPerformance, 3}, {64, 2, 200ms, 2}};
  std::vector<Verdict> verdicts;
  std::vector<TimePoint> answered_at;
};

TEST_F(EngineTest, FillsBothWindowsAndNoMore) {
  ASSERT_TRUE(read_switches(kSwitches));
  EXPECT_EQ(answered_at.size(), kSwitches * kPorts);
  EXPECT_EQ(fabric.most_in_flight(MadClass::kPerformance), 64);
  ASSERT_TRUE(read_switches(3));
  EXPECT_EQ(fabric.most_in_flight_to_one_lid(), 2);
  EXPECT_EQ(engine.take_traffic().sent, (kSwitches + 3) * kPorts);
}

TEST_F(EngineTest, TakesTheNodesInTurn) {
  ASSERT_TRUE(read_switches(kSwitches));
  const std::vector<Request> requests = fabric.take_requests();
  for (Lid lid = 1; lid <= kSwitches; ++lid) EXPECT_EQ(requests[lid - 1].to.lid, lid);
  EXPECT_EQ(requests[0].to.service_level, 3);
}

TEST_F(EngineTest, ASilentNodeCostsOneQueryAndDelaysNoOther) {
  fabric["1"].silent = true;
  ASSERT_TRUE(read_switches(kSwitches));
  EXPECT_EQ(answered_at.size(), (kSwitches - 1) * kPorts);
  EXPECT_LT(answered_at.back(), TimePoint{10ms});
  EXPECT_EQ(engine.now(), TimePoint{600ms});
  EXPECT_EQ(engine.take_traffic().timeouts, 3);
}

TEST_F(EngineTest, GivesUpOnANodeThatFallsSilentHalfway) {
  fabric.tamper = [&](const Request&, Deliveries&) { fabric["1"].silent = true; };
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), 1);
  EXPECT_LE(engine.now(), TimePoint{1300ms});
}

TEST_F(EngineTest, KeepsItsOwnDeadlineWhereTheKernelSaysNothing) {
  spoil_once([](Deliveries& deliveries) { deliveries.clear(); });
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
  EXPECT_EQ(engine.take_traffic().timeouts, 1);
}

TEST_F(EngineTest, DoesNotTakeALateReplyForItsRetrys) {
  fabric.tamper = [first = true](const Request&, Deliveries& deliveries) mutable {
    if (!std::exchange(first, false)) return;
    Delivery late = deliveries[0];
    late.delay = 200ms + 100us;
    fakes::put_bits(late.mad, (64 + 4) * 8, 16, 9999);
    deliveries = {{late.mad, Arrival::kTimeout, 200ms}, late};
  };
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
  EXPECT_EQ(engine.take_traffic().bad_replies, 1);
}

TEST_F(EngineTest, UsesARepeatedReplyOnce) {
  fabric.tamper = [](const Request&, Deliveries& deliveries) {
    deliveries.push_back(deliveries[0]);
    deliveries.back().delay += 100us;
  };
  ASSERT_TRUE(read_switches(kSwitches));
  EXPECT_EQ(answered_at.size(), kSwitches * kPorts);
}

TEST_F(EngineTest, MatchesRepliesThatComeOutOfOrder) {
  fabric.tamper = [count = 0](const Request&, Deliveries& deliveries) mutable {
    deliveries[0].delay = 1ms * (++count * 7 % 13);
  };
  ASSERT_TRUE(read_switches(kSwitches));
  EXPECT_EQ(answered_at.size(), kSwitches * kPorts);
  EXPECT_EQ(engine.take_traffic().sent, kSwitches * kPorts);
}

TEST_F(EngineTest, AsksAgainAfterAShortReply) {
  spoil_once([](Deliveries& deliveries) {
    std::fill(deliveries[0].mad.begin() + 68, deliveries[0].mad.end(), 0);
    deliveries[0].arrival = Arrival::kTruncated;
  });
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
}

TEST_F(EngineTest, AsksAgainAfterAReplyToAnotherQuestion) {
  // The version, the class, the method, the attribute and the port.
  for (const std::size_t byte : {0, 1, 3, 17, 65}) {
    spoil_once([byte](Deliveries& deliveries) {
      deliveries[0].mad.at(byte) ^= 0x02U;
      fakes::put_bits(deliveries[0].mad, (64 + 4) * 8, 16, 9999);
    });
    answered_at.clear();
    ASSERT_TRUE(read_switches(1));
    EXPECT_EQ(answered_at.size(), kPorts);
    EXPECT_EQ(engine.take_traffic().bad_replies, 1) << "byte " << byte;
  }
}

TEST_F(EngineTest, TakesAReplyThatLeavesOutThePort) {
  fabric.tamper = [](const Request&, Deliveries& deliveries) { deliveries[0].mad[65] = 0; };
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
}

TEST_F(EngineTest, TakesTheRepliesThatQueuedWhileTheProcessWasStopped) {
  fabric.stall = 1min;
  ASSERT_TRUE(read_switches(kSwitches));
  EXPECT_EQ(engine.take_traffic().sent, kSwitches * kPorts);
  EXPECT_EQ(answered_at.size(), kSwitches * kPorts);
}

TEST_F(EngineTest, ReadsAStatusWhateverTheClassAddsToIt) {
  fabric["1"].counters_queue_pair = 77;
  fabric["1"].unsupported = {Attribute::kPortCounters};
  fabric.tamper = [](const Request&, Deliveries& deliveries) { deliveries[0].mad[4] = 0x01; };
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::kUnsupported), kPorts);
}

TEST_F(EngineTest, PausesBeforeAskingABusyAgentAgain) {
  spoil_once([](Deliveries& deliveries) { fakes::set_status(deliveries[0].mad, 1); });
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
  EXPECT_GE(fabric.take_requests().at(1).at, TimePoint{100ms});
}

TEST_F(EngineTest, GivesUpOnAnAgentThatIsAlwaysBusy) {
  fabric.tamper = [](const Request&, Deliveries& deliveries) { fakes::set_status(deliveries[0].mad, 1); };
  ASSERT_TRUE(read_switches(1));
  EXPECT_TRUE(verdicts.empty());
  EXPECT_EQ(engine.take_traffic().sent, 3);
}

TEST_F(EngineTest, FollowsARedirectAndThenGoesStraightThere) {
  fabric["1"].counters_queue_pair = 77;
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(answered_at.size(), kPorts);
  EXPECT_EQ(engine.take_traffic().sent, kPorts + 1);
}

TEST_F(EngineTest, DoesNotFollowRedirectsInACircle) {
  fabric["1"].counters_queue_pair = 77;
  fabric.tamper = [&](const Request&, Deliveries&) { ++fabric["1"].counters_queue_pair; };
  ASSERT_TRUE(read_switches(1));
  EXPECT_TRUE(verdicts.empty());
  EXPECT_EQ(engine.take_traffic().sent, 4);
}

TEST_F(EngineTest, TellsUnsupportedFromRefusedAndRetriesNeither) {
  fabric["1"].unsupported = {Attribute::kPortCounters};
  spoil_once([](Deliveries& deliveries) { fakes::set_status(deliveries[0].mad, 0x1c); });
  ASSERT_TRUE(read_switches(1));
  EXPECT_EQ(verdicts.front(), Verdict::kRefused);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::kUnsupported), kPorts - 1);
  EXPECT_EQ(engine.take_traffic().sent, kPorts);
}

TEST_F(EngineTest, StopsSendingAndDrainsWhenAskedToStop) {
  const std::stop_source stop;
  fabric.tamper = [&](const Request&, Deliveries&) { stop.request_stop(); };
  EXPECT_FALSE(read_switches(kSwitches, {stop.get_token()}));
  EXPECT_EQ(engine.take_traffic().sent, 64);
  EXPECT_EQ(answered_at.size(), 64);
}

TEST_F(EngineTest, ReportsProgressWhileNothingAnswers) {
  fabric["1"].silent = true;
  int reports = 0;
  ASSERT_TRUE(read_switches(1, {{}, [&](std::uint64_t) { ++reports; }}));
  EXPECT_EQ(reports, 6);
}

TEST_F(EngineTest, FailsWithItsTransport) {
  fabric.device_removed = true;
  const Result<void> result = read_switches(1);
  ASSERT_FALSE(result);
  EXPECT_TRUE(result.error().is(std::errc::io_error));
}

TEST_F(EngineTest, FailsWhenItsDeviceGoesWithRequestsInFlight) {
  fabric.tamper = [&](const Request&, Deliveries&) { fabric.device_removed = true; };
  const Result<void> result = read_switches(1);
  ASSERT_FALSE(result);
  EXPECT_TRUE(result.error().message.starts_with("receive a MAD"));
}

}  // namespace
}  // namespace collectors::umad
