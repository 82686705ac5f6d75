#include "tests/fakes/fake_host.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "collectors/host/host.h"
#include "collectors/host/owners.h"

namespace fakes {

Tree::Tree() {
  std::string pattern = std::filesystem::temp_directory_path() / "rdma-exporter-XXXXXX";
  root_ = ::mkdtemp(pattern.data());
}

void Tree::write(const std::string& relative, const std::string& content) const {
  std::filesystem::create_directories((root_ / relative).parent_path());
  std::ofstream{root_ / relative} << content;
}

void Polled::add(const collectors::Snapshot& snapshot) {
  for (const collectors::Sample& sample : snapshot.samples()) {
    std::string labels;
    snapshot.for_each_label(sample.labels, [&](collectors::Label label) {
      const bool is_always_the_same = label.name == "device" || label.name == "port";
      if (!is_always_the_same)
        labels += fmt::format("{}{}={}", labels.empty() ? "" : ",", label.name, label.value);
    });
    series.emplace(fmt::format("{}{{{}}}", sample.metric->name, labels), sample.as_double());
  }
  for (const collectors::Finding& finding : snapshot.findings()) problems += finding.problem + '\n';
}

FakeHost::FakeHost()
    : netlink{std::make_shared<FakeNetlink>([this](const Asked& asked) {
        if (asked.command != RDMA_NLDEV_CMD_GET) return answer(asked);
        if (listed_device.empty()) return Datagrams{asked.is_dump ? asked.done() : asked.error(EINVAL)};
        return Datagrams{asked.reply(listed_device) + (asked.is_dump ? asked.done() : "")};
      })},
      environment{std::make_shared<collectors::host::Host>(netlink, collectors::sysfs::DescriptorBudget{100}),
                  std::make_shared<collectors::host::Owners>(), [] {}} {
  tree.write("sys/class/infiniband/mlx5_0/board_id", "board");
  settings.paths = {tree.path("sys"), tree.path("proc"), tree.path("")};
}

Polled FakeHost::poll(collectors::Collector& collector, collectors::Clock::duration later) {
  const collectors::Poll poll{.settings = settings, .now = now + later, .served = now};
  now += later;
  Polled polled;
  const auto parts = collector.plan(poll);
  if (!parts) return {{}, parts.error().message};
  for (const collectors::Part& part : *parts) {
    if (const auto snapshot = part.read(poll)) {
      polled.add(*snapshot);
    } else {
      polled.problems += snapshot.error().message + '\n';
    }
  }
  return polled;
}

void FakeHost::add_process(std::uint32_t pid, const std::string& comm, const std::string& cgroup,
                           std::uint64_t start_time) {
  tree.write(fmt::format("proc/{}/status", pid),
             fmt::format("Name:\tthread\nTgid:\t{}\nPid:\t{}\n", pid, pid));
  tree.write(fmt::format("proc/{}/stat", pid),
             fmt::format("{} ({}) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 {} 0 0\n", pid, comm, start_time));
  tree.write(fmt::format("proc/{}/cgroup", pid), "0::" + cgroup + '\n');
}

}  // namespace fakes
