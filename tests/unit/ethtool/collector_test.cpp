#include "collectors/ethtool/collector.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <map>

#include "collectors/host/host.h"
#include "tests/fakes/fake_host.h"

namespace collectors::ethtool {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kAddress = "02:00:00:00:00:01";

struct FakeTransport final : Transport {
  using List = std::map<std::string, std::uint64_t>;

  Result<std::string> address(const std::string& netdev) const override {
    if (!lists.contains(netdev)) return failed("ethtool", ENODEV);
    return kAddress;
  }
  Result<std::vector<std::string>> names(const std::string& netdev) const override {
    std::vector<std::string> found;
    for (const auto& [name, value] : lists.at(netdev)) found.push_back(name);
    return found;
  }
  Result<std::vector<std::uint64_t>> values(const std::string& netdev) const override {
    asked.push_back(netdev);
    if (netdev == refusing) return failed("ethtool", EIO);
    std::vector<std::uint64_t> found;
    for (const auto& [name, value] : lists.at(netdev)) found.push_back(value);
    after_values();
    found.resize(found.size() - values_cut);
    return found;
  }

  std::map<std::string, List> lists;
  std::string refusing;
  std::size_t values_cut = 0;
  std::function<void()> after_values = [] {};
  mutable std::vector<std::string> asked;
};

class Ethtool : public testing::Test {
 protected:
  Ethtool() {
    settings.paths.sysfs = root;
    settings.devices.netlink = false;
  }

  void put_on(const fs::path& folder, const std::string& pci) const {
    fs::create_directories(root / pci);
    fs::create_directories(folder);
    fs::create_directory_symlink(root / pci, folder / "device");
  }
  void add_port(const std::string& device, int port, const std::string& netdev) const {
    const fs::path folder = root / "class/infiniband" / device / "ports" / std::to_string(port);
    tree.write(folder / "link_layer", "Ethernet");
    tree.write(folder / "gid_attrs/ndevs/0", netdev);
  }
  void add_device(const std::string& name, const std::string& pci, const std::string& netdev) const {
    put_on(root / "class/infiniband" / name, pci);
    fs::create_directories(root / pci / "infiniband" / name);
    add_port(name, 1, netdev);
  }
  void add_netdev(const std::string& name, const std::string& pci, std::uint64_t pauses = 1) const {
    put_on(net / name, pci);
    tree.write(net / name / "address", kAddress);
    tree.write(net / name / "dev_port", "0");
    kernel->lists[name] = {{"rx_prio3_pause", pauses}};
  }
  void add_upper(const std::string& name, const std::vector<std::string>& lowers, bool is_bond) const {
    fs::create_directories(net / name / (is_bond ? "bonding" : ""));
    for (const std::string& lower : lowers) {
      fs::create_directory_symlink(net / lower, net / name / ("lower_" + lower));
      if (is_bond) fs::create_directory_symlink(net / name, net / lower / "master");
    }
  }

  // Each series as its labels' values, and its value.
  std::vector<std::string> poll(Clock::duration later = 5s) {
    now += later;
    const Poll poll{settings, now};
    std::vector<std::string> lines;
    problems.clear();
    const auto parts = collector->plan(poll).value();
    for (const Part& part : parts) {
      const auto read = part.read(poll);
      if (!read) problems.push_back(read.error().message);
      const Snapshot snapshot = read.value_or(Snapshot{});
      for (const Finding& finding : snapshot.findings()) problems.push_back(finding.problem);
      for (const Sample& sample : snapshot.samples()) {
        std::string line;
        snapshot.for_each_label(sample.labels, [&](Label label) { line.append(label.value).append(" "); });
        lines.push_back(fmt::format("{}= {}", line, sample.as_double()));
      }
    }
    return lines;
  }

  fakes::Tree tree;
  const fs::path root = tree.path("sys");
  const fs::path net = root / "class/net";
  config::Settings settings;
  TimePoint now{};
  std::vector<std::string> problems;
  std::shared_ptr<FakeTransport> kernel = std::make_shared<FakeTransport>();
  std::unique_ptr<Collector> collector =
      make_collector(std::make_shared<host::Host>(nullptr, sysfs::DescriptorBudget{0}), kernel);
};

class OneAdapter : public Ethtool {
 protected:
  OneAdapter() {
    add_device("mlx5_0", "0000:01:00.0", "eth0");
    add_netdev("eth0", "0000:01:00.0");
  }
};

class Bond : public Ethtool {
 protected:
  Bond() {
    add_netdev("eth0", "0000:01:00.0", 10);
    add_netdev("eth1", "0000:01:00.1", 11);
    add_upper("bond0", {"eth0", "eth1"}, true);
  }
};

TEST_F(Bond, GivesEachMemberThroughAVlan) {
  add_upper("bond0.7", {"bond0"}, false);
  add_device("mlx5_bond_0", "0000:01:00.0", "bond0.7");
  EXPECT_THAT(poll(), ElementsAre("mlx5_bond_0 1 eth0 rx 3 = 10", "mlx5_bond_0 1 eth1 rx 3 = 11"));
}

TEST_F(Bond, GivesEachMemberWhenThePortNamesOnlyTheActiveOne) {
  add_device("mlx5_bond_0", "0000:01:00.0", "eth1");
  EXPECT_THAT(poll(), ElementsAre("mlx5_bond_0 1 eth0 rx 3 = 10", "mlx5_bond_0 1 eth1 rx 3 = 11"));
}

TEST_F(Bond, LeavesAMemberToItsOwnDevice) {
  add_device("mlx5_0", "0000:01:00.0", "bond0");
  add_device("mlx5_1", "0000:01:00.1", "bond0");
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 3 = 10", "mlx5_1 1 eth1 rx 3 = 11"));
  settings.devices.exclude = {"mlx5_1"};
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 3 = 10"));
}

TEST_F(Bond, AMemberThatRefusesCostsOnlyItselfAndIsAskedRarely) {
  add_device("mlx5_bond_0", "0000:01:00.0", "bond0");
  kernel->refusing = "eth0";
  for (int i = 0; i < 100; ++i) {
    ASSERT_THAT(poll(), ElementsAre("mlx5_bond_0 1 ethtool eth0 = 1", "mlx5_bond_0 1 eth1 rx 3 = 11"));
  }
  EXPECT_EQ(std::ranges::count(kernel->asked, "eth0"), 1);
  kernel->refusing.clear();
  EXPECT_THAT(poll(1h), testing::Contains("mlx5_bond_0 1 eth0 rx 3 = 10"));
}

TEST_F(OneAdapter, NeverAsksAVirtualFunctionASubfunctionOrARepresentor) {
  add_device("mlx5_2", "0000:01:00.2", "eth0v0");
  add_netdev("eth0v0", "0000:01:00.2");
  fs::create_directory_symlink(root / "0000:01:00.0", root / "0000:01:00.2/physfn");
  add_device("mlx5_3", "mlx5_core.sf.2", "eth0s0");
  add_netdev("eth0s0", "mlx5_core.sf.2");
  tree.write(root / "mlx5_core.sf.2/sfnum", "88");
  add_port("mlx5_0", 2, "pf0vf0");
  add_netdev("pf0vf0", "0000:01:00.0");
  poll();
  EXPECT_THAT(kernel->asked, ElementsAre("eth0"));
}

TEST_F(OneAdapter, NeverAsksAVirtualFunctionThatAHypervisorHandedOver) {
  tree.write(root / "0000:01:00.0/vendor", "0x15b3\n");
  tree.write(root / "0000:01:00.0/device", "0x101e\n");
  EXPECT_THAT(poll(), IsEmpty());
}

TEST_F(OneAdapter, AReloadAsksARefusingInterfaceAgain) {
  kernel->refusing = "eth0";
  poll();
  kernel->refusing.clear();
  ++settings.generation;
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 3 = 1"));
}

TEST_F(OneAdapter, AsksBothPortsOfOneFunction) {
  add_port("mlx5_0", 2, "eth1");
  add_netdev("eth1", "0000:01:00.0", 2);
  tree.write(net / "eth1/dev_port", "1");
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 3 = 1", "mlx5_0 2 eth1 rx 3 = 2"));
}

TEST_F(OneAdapter, AListThatChangesBetweenTwoCallsPutsNoValueUnderTheWrongName) {
  poll();
  kernel->after_values = [&] { kernel->lists["eth0"] = {{"rx_prio4_pause", 40}}; };
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 4 = 40"));
}

TEST_F(OneAdapter, AListThatNeverSettlesGivesNothingUntilItDoes) {
  kernel->after_values = [&] {
    kernel->lists["eth0"][fmt::format("rx{}_packets", kernel->asked.size())] = 0;
  };
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 ethtool eth0 = 1"));
  kernel->after_values = [] {};
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rx 3 = 1"));
}

TEST_F(OneAdapter, FewerValuesThanNamesGiveNothing) {
  kernel->lists["eth0"]["rx_prio4_pause"] = 4;
  kernel->values_cut = 1;
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 ethtool eth0 = 1"));
}

TEST_F(OneAdapter, AnInterfaceThatWasRenamedSinceTheSearchIsNoFinding) {
  poll();
  poll(1h);
  kernel->lists.erase("eth0");
  fs::remove_all(net / "eth0");
  add_netdev("uplink", "0000:01:00.0");
  add_port("mlx5_0", 1, "uplink");
  EXPECT_THAT(poll(), IsEmpty());
  EXPECT_THAT(problems, IsEmpty());
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 uplink rx 3 = 1"));
}

TEST_F(OneAdapter, ACounterThatDipsIsLeftOutAndAGaugeIsNot) {
  kernel->lists["eth0"] = {{"outbound_pci_stalled_rd", 50}, {"rx_prio3_pause", 100}};
  poll();
  kernel->lists["eth0"] = {{"outbound_pci_stalled_rd", 5}, {"rx_prio3_pause", 0}};
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 eth0 rd = 5"));
}

TEST_F(OneAdapter, AnotherNamespacesInterfaceOfTheSameNameIsNotRead) {
  tree.write(net / "eth0/address", "02:00:00:00:00:02");
  EXPECT_THAT(poll(), ElementsAre("mlx5_0 1 ethtool eth0 = 1"));
  EXPECT_THAT(problems, ElementsAre(testing::HasSubstr("not in this network namespace")));
  EXPECT_THAT(kernel->asked, IsEmpty());
}

TEST_F(OneAdapter, AnInfinibandPortIsNotAsked) {
  tree.write(root / "class/infiniband/mlx5_0/ports/1/link_layer", "InfiniBand");
  EXPECT_THAT(poll(), IsEmpty());
  EXPECT_THAT(problems, ElementsAre(testing::HasSubstr("no RoCE port")));
}

}  // namespace
}  // namespace collectors::ethtool
