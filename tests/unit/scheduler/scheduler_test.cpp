#include "exporter/scheduler/scheduler.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <sstream>

namespace exporter {
namespace {

using namespace collectors;
using namespace std::chrono_literals;

constexpr Metric kValue = gauge("value", "", "");
constexpr auto kAmple = 30s;

using Plan = std::function<Result<std::vector<Part>>()>;

// Definition::make is a plain function, so the test's plan reaches the collector through the settings' path.
class Scripted final : public Collector {
 public:
  Result<std::vector<Part>> plan(const Poll& poll) override {
    void* address = nullptr;
    std::istringstream{poll.settings.paths.sysfs} >> address;
    return (*static_cast<Plan*>(address))();
  }
};

constexpr Definition kScripted{
    "scripted",
    "",
    {},
    Section::kHost,
    [](const Environment&) -> std::unique_ptr<Collector> { return std::make_unique<Scripted>(); },
    nullptr};
constexpr std::array kCatalog{&kScripted};

Result<Snapshot> one_series(const Poll& /*poll*/) {
  Snapshot out;
  out.add(kValue, LabelsId::kNone, 1);
  return out;
}

struct SchedulerTest : testing::Test {
  ~SchedulerTest() override { release(); }

  void configure(bool enabled = true) {
    config::Settings settings;
    settings.paths.sysfs = (std::ostringstream{} << &plan).str();
    settings.collectors["scripted"] = {enabled, 1h, 0s};
    scheduler.configure(settings);
  }
  CollectorReport scrape(Clock::duration patience = kAmple) {
    scheduler.refresh({}, patience);
    return registry.report().collectors.at(0);
  }
  bool eventually(const std::function<bool(const CollectorReport&)>& holds) {
    for (const auto end = Clock::now() + kAmple; Clock::now() < end; std::this_thread::sleep_for(5ms)) {
      if (holds(scrape(10ms))) return true;
    }
    return false;
  }
  Part blocking(const std::string& device) {
    return {device, &blocked, [this](const Poll& poll) {
              ++entered;
              blocked.wait(true);
              return one_series(poll);
            }};
  }
  void release() {
    blocked = false;
    blocked.notify_all();
  }

  Plan plan;
  std::atomic<bool> blocked = true;
  std::atomic<int> entered = 0;
  Registry registry{kCatalog, Log{Log::Level::kError, Log::Format::kLogfmt}};
  Scheduler scheduler{{.catalog = kCatalog, .environment = {}, .hung_after = 1s, .max_workers = 4}, registry};
};

TEST_F(SchedulerTest, AHungPartLosesItsSeriesAloneHoldsOneWorkerAndComesBack) {
  blocked = false;
  plan = [&] { return std::vector{blocking("bad"), Part{"good", &plan, one_series}}; };
  configure();
  EXPECT_EQ(scrape().snapshots.size(), 2);

  blocked = true;
  ASSERT_TRUE(eventually(
      [](const CollectorReport& r) { return r.stale.size() == 1 && r.stale[0].reason == "hung"; }));
  const int entered_when_hung = entered;
  for (int i = 0; i < 10; ++i) {
    const CollectorReport report = scrape();
    EXPECT_EQ(report.snapshots.size(), 1);
    EXPECT_FALSE(report.success);
  }
  EXPECT_EQ(entered, entered_when_hung);

  release();
  EXPECT_TRUE(eventually(
      [](const CollectorReport& r) { return r.success && r.snapshots.size() == 2 && r.stale.empty(); }));
}

TEST_F(SchedulerTest, AHungListingWithdrawsEverything) {
  blocked = false;
  plan = [&] {
    blocked.wait(true);
    return std::vector{Part{"good", &plan, one_series}};
  };
  configure();
  EXPECT_TRUE(scrape().success);
  blocked = true;
  EXPECT_TRUE(eventually([](const CollectorReport& r) { return r.snapshots.empty() && !r.success; }));
  release();
  EXPECT_TRUE(eventually([](const CollectorReport& r) { return r.success && r.snapshots.size() == 1; }));
}

TEST_F(SchedulerTest, ASlowDeviceRestsAloneAndIsFlaggedMeanwhile) {
  std::atomic<int> good_reads = 0;
  plan = [&] {
    const auto slowly = [&](const Poll& poll) {
      ++entered;
      std::this_thread::sleep_for(400ms);
      return one_series(poll);
    };
    const auto at_once = [&](const Poll& poll) {
      ++good_reads;
      return one_series(poll);
    };
    return std::vector{Part{"slow", &blocked, slowly}, Part{"good", &plan, at_once}};
  };
  configure();
  EXPECT_TRUE(eventually([&](const CollectorReport& r) {
    return good_reads > entered + 3 && r.success && r.stale.size() == 1 && r.stale[0].device == "slow";
  }));
}

TEST_F(SchedulerTest, WithNoWorkerLeftNoOldValueIsServed) {
  blocked = false;
  plan = [&] {
    std::vector<Part> parts;
    for (const char& lane : std::string_view{"abcde"}) {
      parts.push_back(blocking({lane}));
      parts.back().lane = &lane;
    }
    parts.push_back({"good", &plan, one_series});
    return parts;
  };
  configure();
  EXPECT_EQ(scrape().snapshots.size(), 6);
  blocked = true;
  EXPECT_TRUE(eventually([](const CollectorReport& r) { return r.snapshots.empty() && !r.success; }));
  release();
  EXPECT_TRUE(eventually([](const CollectorReport& r) { return r.success && r.snapshots.size() == 6; }));
}

TEST_F(SchedulerTest, AnExceptionFailsOnlyItsPart) {
  plan = [&] {
    return std::vector{
        Part{"bad", &blocked, [](const Poll&) -> Result<Snapshot> { throw std::runtime_error{"no"}; }},
        Part{"good", &plan, one_series}};
  };
  configure();
  const CollectorReport report = scrape();
  EXPECT_EQ(report.snapshots.size(), 1);
  EXPECT_EQ(report.stale.at(0).reason, "failed");
}

TEST_F(SchedulerTest, AReadThatOutlivesItsDevicePublishesNothing) {
  std::atomic<bool> present = true;
  plan = [&] { return present ? std::vector{blocking("bad")} : std::vector<Part>{}; };
  configure();
  ASSERT_TRUE(eventually([](const CollectorReport& r) { return !r.stale.empty(); }));
  present = false;
  ASSERT_TRUE(eventually([](const CollectorReport& r) { return r.stale.empty(); }));
  release();
  ASSERT_TRUE(scheduler.stop(kAmple));
  EXPECT_TRUE(registry.report().collectors.at(0).snapshots.empty());
}

TEST_F(SchedulerTest, NeitherAReloadNorAStopWaitsForAHungRead) {
  plan = [&] { return std::vector{blocking("bad")}; };
  configure();
  ASSERT_TRUE(eventually([&](const CollectorReport&) { return entered == 1; }));
  configure(false);
  EXPECT_TRUE(registry.report().collectors.empty());
  EXPECT_FALSE(scheduler.stop(10ms));
}

TEST(Cadence, AFloodOfScrapesKeepsItBusyAFifthOfTheTime) {
  Cadence cadence;
  int polls = 0;
  for (TimePoint now{1h}; now < TimePoint{1h + 100s}; now += 100ms) {
    if (now < cadence.after(1s)) continue;
    cadence.start(now);
    cadence.end(1s);
    ++polls;
  }
  EXPECT_EQ(polls, 20);
}

TEST(Cadence, TwoScrapersBothGetAFreshPollAtAnyOffset) {
  for (auto offset = 1000ms; offset <= 14s; offset += 100ms) {
    Cadence cadence;
    for (int round = 0; round < 10; ++round) {
      for (const TimePoint now : {TimePoint{1h + round * 15s}, TimePoint{1h + round * 15s + offset}}) {
        const bool may_poll = now >= cadence.after(1s);
        EXPECT_TRUE(may_poll || round < 2) << offset.count();
        if (!may_poll) continue;
        cadence.start(now);
        cadence.end(1s);
      }
    }
  }
}

}  // namespace
}  // namespace exporter
