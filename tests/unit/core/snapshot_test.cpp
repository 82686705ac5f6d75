#include "collectors/core/snapshot.h"

#include <gtest/gtest.h>

#include "collectors/core/saturation.h"

namespace collectors {
namespace {

using namespace std::chrono_literals;

TEST(Snapshot, ExtendsALabelSetWithoutChangingIt) {
  Snapshot snapshot;
  const LabelsId device = snapshot.labels({{"device", "mlx5_0"}, {"netns", ""}});
  const LabelsId port = snapshot.labels(device, {{"port", "1"}});
  EXPECT_EQ(snapshot.label(port, "device"), "mlx5_0");
  EXPECT_EQ(snapshot.label(port, "port"), "1");
  EXPECT_EQ(snapshot.label(device, "port"), "");
}

TEST(Snapshot, ScalesExactlyUntil64BitsOverflow) {
  EXPECT_EQ(scaled((1ULL << 62) - 1, 4), Number{UINT64_MAX - 3});
  EXPECT_EQ(scaled(1ULL << 62, 4), Number{0x1p64});
}

TEST(Saturation, HidesACounterFoundAtItsMaximum) { EXPECT_FALSE(Saturation{}.admit(true, TimePoint{1h})); }

TEST(Saturation, KeepsTheLastRiseForFiveMinutesAndReturnsAfterAClear) {
  Saturation counter;
  const TimePoint start{1h};
  EXPECT_TRUE(counter.admit(false, start - 1h));
  EXPECT_TRUE(counter.admit(true, start));
  EXPECT_TRUE(counter.admit(true, start + 299s));
  EXPECT_FALSE(counter.admit(true, start + 300s));
  EXPECT_TRUE(counter.admit(false, start + 301s));
}

}  // namespace
}  // namespace collectors
