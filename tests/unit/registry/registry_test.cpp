#include "exporter/registry/registry.h"

#include <gtest/gtest.h>

namespace exporter {
namespace {

TEST(Registry, ADeviceWithSeveralStalePartsIsNamedOnceWithTheGravestReason) {
  const collectors::Definition ports{"ports", "", {}, collectors::Section::kHost, nullptr, nullptr};
  const std::array<Registry::Collector, 1> catalog{&ports};
  Registry registry{catalog, Log{Log::Level::kOff, Log::Format::kLogfmt}};
  registry.set_enabled(&ports, true);
  registry.mark_slow({&ports, 1, "mlx5_0"});
  registry.mark_slow({&ports, 2, "mlx5_1"});
  registry.mark_hung({&ports, 3, "mlx5_0"});
  const std::vector<StaleDevice> expected{{"mlx5_0", "hung"}, {"mlx5_1", "slow"}};
  EXPECT_EQ(registry.report().collectors.at(0).stale, expected);
}

}  // namespace
}  // namespace exporter
