#include "tests/unit/fabric/fabric_test.h"

#include <fmt/core.h>

#include <algorithm>

namespace collectors::fabric {
namespace {

constexpr auto kNotYet = 1000h;

}  // namespace

FabricTest::FabricTest() {
  fabric.add_tree(2, 3, 2);
  settings.paths.sysfs = fabric.sysfs();
  settings.fabric.discovery_interval = settings.fabric.discovery_min_interval = kNotYet;
}

Result<void> FabricTest::try_poll(Purpose purpose) {
  if (scraped) served_ = now;
  now += 15s;
  const Poll poll{settings, now, served_, purpose};
  snapshot = {};
  return collector->plan(poll)->at(0).read(poll).map([&](Snapshot taken) { snapshot = std::move(taken); });
}

void FabricTest::poll() {
  const Result<void> result = try_poll();
  ASSERT_TRUE(result) << result.error().message;
}

void FabricTest::start() {
  poll();
  ASSERT_TRUE(walks_ended.try_acquire_for(60s));
  settings.fabric.discovery_interval = settings.fabric.discovery_min_interval = kNotYet;
  poll();
}

void FabricTest::rediscover() {
  now += 1min;
  settings.fabric.discovery_interval = 0s;
  start();
}

bool FabricTest::walks_early(std::chrono::milliseconds patience) {
  settings.fabric.discovery_min_interval = 0s;
  poll();
  settings.fabric.discovery_min_interval = kNotYet;
  if (!walks_ended.try_acquire_for(patience)) return false;
  poll();
  return true;
}

std::vector<const Sample*> FabricTest::select(const std::string& name, const Labels& labels) const {
  std::vector<const Sample*> found;
  for (const Sample& sample : snapshot.samples()) {
    const auto fits = [&](const auto& label) {
      return snapshot.label(sample.labels, label.first) == label.second;
    };
    if (sample.metric->name == "infiniband_" + name && std::ranges::all_of(labels, fits))
      found.push_back(&sample);
  }
  return found;
}

std::optional<double> FabricTest::value(const std::string& name, const Labels& labels) const {
  const std::vector<const Sample*> found = select(name, labels);
  EXPECT_LE(found.size(), 1) << name;
  return found.empty() ? std::nullopt : std::optional{found[0]->as_double()};
}

std::vector<const Sample*> FabricTest::select_of(const std::string& node, const std::string& name, int port) {
  auto found = select((fabric[node].is_switch() ? "switch_" : "hca_") + name,
                      {{"guid", fmt::format("0x{:016x}", fabric[node].guid)},
                       {"port", port == 0 ? "" : std::to_string(port)}});
  EXPECT_LE(found.size(), 1) << name;
  return found;
}

std::optional<double> FabricTest::of(const std::string& node, const std::string& name, int port) {
  const std::vector<const Sample*> found = select_of(node, name, port);
  return found.empty() ? std::nullopt : std::optional{found[0]->as_double()};
}

std::string FabricTest::label(const std::string& node, const std::string& name, int port,
                              std::string_view label_name) {
  const std::vector<const Sample*> found = select_of(node, name, port);
  return found.empty() ? "no such series" : std::string{snapshot.label(found[0]->labels, label_name)};
}

std::string FabricTest::findings() const {
  std::string text;
  for (const Finding& finding : snapshot.findings()) text += finding.problem + "; " + finding.fix + "\n";
  return text;
}

std::size_t FabricTest::count(const std::vector<Request>& requests, MadClass mad_class) {
  return std::ranges::count(requests, mad_class, &Request::mad_class);
}

std::size_t FabricTest::take_sets() {
  return std::ranges::count_if(fabric.take_requests(), &Request::is_set);
}

}  // namespace collectors::fabric
