#include "exporter/registry/audience.h"

#include <gtest/gtest.h>

namespace exporter {
namespace {

using namespace std::chrono_literals;

constexpr collectors::TimePoint kStart{1h};

TEST(Audience, AnyScrapeCountsWhileNobodyIsRegular) {
  Audience audience;
  EXPECT_EQ(audience.reached_all(kStart), collectors::kNever);
  audience.record({"curl", false}, kStart);
  EXPECT_EQ(audience.reached_all(kStart + 1s), kStart);
}

TEST(Audience, WaitsForEachRegularScraperUntilItStaysAway) {
  Audience audience;
  for (const auto offset : {0s, 15s}) {
    audience.record({"curl", false}, kStart + offset - 1s);
    audience.record({"a", true}, kStart + offset);
    audience.record({"b", true}, kStart + offset + 5s);
  }
  EXPECT_EQ(audience.reached_all(kStart + 23s), kStart + 15s);
  audience.record({"a", true}, kStart + 30s);
  EXPECT_EQ(audience.reached_all(kStart + 31s), kStart + 20s);
  audience.record({"a", true}, kStart + 45s);
  EXPECT_EQ(audience.reached_all(kStart + 46s), kStart + 45s);
}

TEST(Audience, TellsAPairBehindOneAddressApartByTheirConnections) {
  Audience audience;
  for (const auto offset : {0s, 15s, 30s}) {
    audience.record({"gateway", true, 1}, kStart + offset);
    audience.record({"gateway", true, 2}, kStart + offset + 5s);
  }
  EXPECT_EQ(audience.reached_all(kStart + 36s), kStart + 30s);
}

TEST(Audience, ACrowdOfPassersByNeitherDisplacesARegularScraperNorKeepsOneOut) {
  Audience audience;
  std::uint64_t connection = 0;
  const auto crowd = [&](collectors::TimePoint now) {
    for (int i = 0; i < 200; ++i) audience.record({"hasty", true, ++connection}, now);
  };
  crowd(kStart);
  audience.record({"a", true, ++connection}, kStart + 1s);
  crowd(kStart + 5s);
  audience.record({"a", true, ++connection}, kStart + 16s);
  crowd(kStart + 20s);
  EXPECT_EQ(audience.reached_all(kStart + 21s), kStart + 16s);
}

}  // namespace
}  // namespace exporter
