#include "exporter/registry/audience.h"

#include <gtest/gtest.h>

namespace exporter {
namespace {

using namespace std::chrono_literals;

constexpr collectors::TimePoint kStart{1h};

TEST(Audience, AnyScrapeCountsWhileNobodyIsRegular) {
  Audience audience;
  EXPECT_EQ(audience.reached_all(kStart), collectors::kNever);
  audience.record("curl", kStart);
  EXPECT_EQ(audience.reached_all(kStart + 1s), kStart);
}

TEST(Audience, WaitsForEachRegularScraperUntilItStaysAway) {
  Audience audience;
  for (const auto offset : {0s, 15s}) {
    audience.record("a", kStart + offset);
    audience.record("b", kStart + offset + 5s);
  }
  audience.record("curl", kStart + 22s);
  EXPECT_EQ(audience.reached_all(kStart + 23s), kStart + 15s);
  audience.record("a", kStart + 30s);
  EXPECT_EQ(audience.reached_all(kStart + 31s), kStart + 20s);
  audience.record("a", kStart + 45s);
  EXPECT_EQ(audience.reached_all(kStart + 46s), kStart + 45s);
}

}  // namespace
}  // namespace exporter
