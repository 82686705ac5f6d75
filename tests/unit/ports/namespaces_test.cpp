// Linux 6.12 keeps device names unique across namespaces, so only a fake can repeat one.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "collectors/host/host.h"
#include "collectors/host/owners.h"
#include "collectors/ports/collector.h"
#include "tests/fakes/fake_host.h"

namespace collectors::ports {
namespace {

// In exclusive mode. Each namespace has an mlx5_0, whose firmware version is the namespace's inode.
struct FakeKernel final : netlink::Transport {
  Result<std::unique_ptr<netlink::Socket>> open() const override {
    const auto answer = [version = std::to_string(entered)](const fakes::Asked& asked) -> fakes::Datagrams {
      if (!asked.is_dump) return {asked.reply(fakes::u8(RDMA_NLDEV_SYS_ATTR_NETNS_MODE, 0))};
      return {
          asked.reply(fakes::device_entry(0, "mlx5_0") + fakes::text(RDMA_NLDEV_ATTR_FW_VERSION, version)),
          asked.done()};
    };
    return namespaces.try_emplace(entered, answer).first->second.open();
  }

  std::uint64_t entered = 0;
  mutable std::map<std::uint64_t, fakes::FakeNetlink> namespaces;
};

TEST(Namespaces, DevicesOfOneNameKeepTheirOwnSeries) {
  fakes::FakeHost machine;
  machine.tree.write("sys/class/infiniband/mlx5_0/board_id", "only-the-hosts");
  machine.tree.write("proc/10/ns/net", "");
  machine.tree.write("proc/20/ns/net", "");
  machine.settings.devices.other_namespaces = true;
  const auto kernel = std::make_shared<FakeKernel>();
  machine.environment.host =
      std::make_shared<host::Host>(kernel, sysfs::DescriptorBudget{0},
                                   [&](const netns::Namespace& space, const std::function<void()>& work) {
                                     kernel->entered = space.inode;
                                     work();
                                     kernel->entered = 0;
                                     return Result<void>{};
                                   });

  std::set<std::string> adapters;
  for (const auto& [series, value] : machine.poll(*kCollector.make(machine.environment)).series) {
    if (series.starts_with("rdma_device_info")) adapters.insert(series);
  }
  std::set<std::string> expected{"rdma_device_info{firmware_version=0,board_id=only-the-hosts}"};
  for (const auto& [inode, space] : netns::find_others(machine.settings.paths)) {
    expected.insert(fmt::format("rdma_device_info{{netns={0},firmware_version={0}}}", inode));
  }
  EXPECT_EQ(adapters.size(), 3);
  EXPECT_EQ(adapters, expected);
}

TEST(Namespaces, OneThatCannotBeEnteredIsReported) {
  fakes::FakeHost machine;
  machine.tree.write("proc/10/ns/net", "");
  machine.settings.devices.other_namespaces = true;
  machine.environment.host =
      std::make_shared<host::Host>(std::make_shared<FakeKernel>(), sysfs::DescriptorBudget{0},
                                   [](const netns::Namespace& space, const std::function<void()>&) {
                                     return space.pids.empty() ? Result<void>{} : failed("enter", EMFILE);
                                   });
  const std::string problems = machine.poll(*kCollector.make(machine.environment)).problems;
  EXPECT_NE(problems.find("may be missed: enter: Too many open files"), std::string::npos) << problems;
}

}  // namespace
}  // namespace collectors::ports
