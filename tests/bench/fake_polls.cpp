// Times the fabric collector on the fake transport, for what the simulator cannot show: our own cost apart
// from the transport's, and real timeouts.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <queue>
#include <random>
#include <semaphore>

#include "collectors/fabric/collector.h"
#include "exporter/exposition/gzip.h"
#include "exporter/exposition/text.h"
#include "tests/fakes/fake_fabric.h"

namespace {

using namespace collectors;

constexpr int kHostsPerLeaf = 20;

struct Tape {
  std::vector<umad::Mad> replies;
  std::optional<std::size_t> next;  // nothing while it records
};

// Plays a sweep's replies again, in the order of the requests, which costs next to nothing.
class Player final : public umad::Transport {
 public:
  Player(std::unique_ptr<umad::Transport> live, Tape& tape) : live_{std::move(live)}, tape_{tape} {}

  Result<void> send(const umad::Address& to, const umad::Mad& mad,
                    std::chrono::milliseconds timeout) override {
    if (!tape_.next) return live_->send(to, mad, timeout);
    std::copy_n(mad.begin(), sizeof(Header), asked_.emplace().begin());
    return {};
  }

  Result<umad::Arrival> receive(umad::Mad& mad, std::chrono::milliseconds wait) override {
    if (!tape_.next) {
      return live_->receive(mad, wait).map([&](umad::Arrival arrival) {
        tape_.replies.push_back(mad);
        return arrival;
      });
    }
    mad = tape_.replies.at((*tape_.next)++);
    std::copy_n(asked_.front().begin() + 8, 8, mad.begin() + 8);  // the transaction id
    asked_.pop();
    return umad::Arrival::kReply;
  }

 private:
  using Header = std::array<std::uint8_t, 16>;

  std::unique_ptr<umad::Transport> live_;
  Tape& tape_;
  std::queue<Header> asked_;
};

// A collector that has walked the fabric and read it once.
class Watcher {
 public:
  Watcher(const fakes::FakeFabric& fake, umad::OpenTransport open)
      : collector_{fabric::make_collector(std::move(open), [this] { walked_.release(); })} {
    settings_.paths.sysfs = fake.sysfs();
    settings_.fabric.discovery_min_interval = settings_.fabric.discovery_interval;
    poll();
    walked_.acquire();
    poll();
  }

  Snapshot poll() {
    const Poll next{settings_, Clock::now()};
    return collector_->plan(next)->at(0).read(next).value();
  }

 private:
  config::Settings settings_;
  std::binary_semaphore walked_{0};
  std::unique_ptr<Collector> collector_;
};

void give_traffic(fakes::FakeFabric& fake, std::string_view kind, int nodes) {
  std::minstd_rand random(nodes);
  for (int number = 1; number <= nodes; ++number) {
    for (fakes::FakePort& port : fake[fmt::format("{}{}", kind, number)].ports) {
      std::generate_n(port.counters.begin(), umad::kFirstError, std::ref(random));
    }
  }
}

// Polls are many seconds apart, so a small fabric is no more in the processor's caches than a large one.
void flush_caches() {
  std::vector<char> ballast(256 << 20, 1);
  *static_cast<volatile char*>(ballast.data()) = 0;
}

// The median CPU seconds of a sweep with its snapshot, and of rendering that with gzip.
void print_own_cost(int leaves, int spines) {
  constexpr std::size_t kRuns = 15;
  fakes::FakeFabric fake;
  fake.add_tree(leaves, kHostsPerLeaf, spines);
  give_traffic(fake, "host", leaves * kHostsPerLeaf);
  give_traffic(fake, "leaf", leaves);
  give_traffic(fake, "spine", spines);
  Tape tape;
  Watcher watcher{fake, [&](const umad::LocalPort& port, umad::MadClass mad_class) {
                    auto transport = fake.opener()(port, mad_class);
                    if (mad_class != umad::MadClass::kPerformance) return transport;
                    return decltype(transport){std::make_unique<Player>(*std::move(transport), tape)};
                  }};
  tape.replies.clear();
  watcher.poll();

  std::array<std::vector<double>, 2> seconds;
  const auto time = [&](std::size_t stage, const auto& work) {
    const std::clock_t start = std::clock();
    work();
    seconds.at(stage).push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  };
  exporter::Deflater deflater;
  Snapshot snapshot;
  for (std::size_t run = 0; run < kRuns; ++run) {
    tape.next = 0;
    flush_caches();
    time(0, [&] { snapshot = watcher.poll(); });
    time(1, [&] {
      exporter::Segment body;
      exporter::write_text(std::array{&std::as_const(snapshot)},
                           [&](std::string_view text) { deflater.append(text, body); });
    });
  }
  for (std::vector<double>& stage : seconds) std::ranges::sort(stage);
  fmt::print("{} {} {} {}\n", 2 * leaves * (kHostsPerLeaf + spines), snapshot.samples().size(),
             seconds[0][kRuns / 2], seconds[1][kRuns / 2]);
}

// The seconds of a sweep in real time, with no node silent and with one in twenty.
void print_cost_of_silence(int leaves, int spines) {
  fakes::FakeFabric fake;
  fake.add_tree(leaves, kHostsPerLeaf, spines);
  fake.real_time = true;
  Watcher watcher{fake, fake.opener()};
  const auto time_poll = [&] {
    const TimePoint start = Clock::now();
    watcher.poll();
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const double all_answer = time_poll();
  for (const auto& [kind, nodes] :
       {std::pair{"host", leaves * kHostsPerLeaf}, {"leaf", leaves}, {"spine", spines}}) {
    for (int number = 20; number <= nodes; number += 20)
      fake[fmt::format("{}{}", kind, number)].silent = true;
  }
  fmt::print("{:.2f} {:.2f}\n", all_answer, time_poll());
}

}  // namespace

int main() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): as the daemon does, so that large buffers cost fresh pages
  for (const int threshold : {M_MMAP_THRESHOLD, M_TRIM_THRESHOLD}) ::mallopt(threshold, 1 << 20);
  print_own_cost(25, 20);
  print_own_cost(200, 40);
  print_cost_of_silence(200, 40);
}
