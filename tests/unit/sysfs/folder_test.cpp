#include "collectors/sources/sysfs/folder.h"

#include <gtest/gtest.h>

#include "collectors/sources/sysfs/port_values.h"
#include "tests/fakes/fake_host.h"

namespace collectors::sysfs {
namespace {

using namespace std::chrono_literals;

constexpr TimePoint kStart{1h};

TEST(Folder, KeepsNoMoreDescriptorsThanItsBudgetAndReadsEveryFile) {
  const fakes::Tree tree;
  for (int i = 0; i < 10; ++i) tree.write("f/" + std::to_string(i), std::to_string(i * 11) + '\n');
  const std::size_t open_before = list("/proc/self/fd")->size();
  Folder folder{tree.path("f"), DescriptorBudget{3}};
  for (int round = 0; round < 2; ++round) {
    folder.refresh(kStart);
    for (std::size_t i = 0; i < 10; ++i) EXPECT_EQ(folder.number(i, kStart), i * 11);
  }
  EXPECT_EQ(list("/proc/self/fd")->size(), open_before + 3);
}

TEST(Folder, FollowsAFileThatIsReplaced) {
  const fakes::Tree tree;
  tree.write("f/count", "1");
  Folder folder{tree.path("f"), DescriptorBudget{3}};
  folder.refresh(kStart);
  EXPECT_EQ(folder.number(0, kStart), 1);
  tree.write("new", "2");
  std::filesystem::rename(tree.path("new"), tree.path("f/count"));
  folder.refresh(kStart);
  EXPECT_EQ(folder.number(0, kStart), 2);
}

TEST(Backoff, WaitsLongForWhatNeverWorkedAndBrieflyForWhatDid) {
  Backoff never;
  never.refused(kStart);
  EXPECT_FALSE(never.due(kStart + 100 * 15s));
  EXPECT_TRUE(never.due(kStart + 30min));

  Backoff once;
  once.succeeded();
  int attempts = 0;
  for (TimePoint now = kStart; now < kStart + 24h; now += 1s) {
    if (!once.due(now)) continue;
    once.refused(now);
    if (++attempts == 2) {
      EXPECT_EQ(now, kStart + 1s);
    }
  }
  EXPECT_LT(attempts, 30);
}

TEST(PortValues, ARateInAnUnknownUnitIsNoRate) {
  EXPECT_EQ(parse_rate("2.5 Gb/sec (1X SDR)").value().bytes_per_second, 312'500'000);
  for (const char* wrong : {"", "400", "1.6 Tb/sec", "nan Gb/sec", "-1 Gb/sec", "inf Gb/sec"})
    EXPECT_FALSE(parse_rate(wrong)) << wrong;
}

}  // namespace
}  // namespace collectors::sysfs
