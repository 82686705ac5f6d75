// Prints how long a sweep takes, in real time on the fake transport, with no node silent and with one in
// twenty.
#include <fmt/core.h>

#include <semaphore>

#include "collectors/fabric/collector.h"
#include "tests/fakes/fake_fabric.h"

int main() {
  using namespace collectors;
  constexpr int kLeaves = 200;
  constexpr int kHosts = 4000;

  fakes::FakeFabric fake;
  fake.add_tree(kLeaves, kHosts / kLeaves, 40);  // 24,000 linked ports
  fake.real_time = true;
  config::Settings settings;
  settings.paths.sysfs = fake.sysfs();
  settings.fabric.discovery_min_interval = settings.fabric.discovery_interval;

  std::binary_semaphore walked{0};
  const auto collector = fabric::make_collector(fake.opener(), [&] { walked.release(); });
  const auto poll = [&] {
    const Poll next{settings, Clock::now()};
    collector->plan(next)->at(0).read(next).value();
    return std::chrono::duration<double>(Clock::now() - next.now).count();
  };
  poll();
  walked.acquire();
  poll();

  const double all_answer = poll();
  for (int host = 20; host <= kHosts; host += 20) fake[fmt::format("host{}", host)].silent = true;
  for (int leaf = 20; leaf <= kLeaves; leaf += 20) fake[fmt::format("leaf{}", leaf)].silent = true;
  for (const char* spine : {"spine20", "spine40"}) fake[spine].silent = true;
  fmt::print("{:.2f} {:.2f}\n", all_answer, poll());
}
