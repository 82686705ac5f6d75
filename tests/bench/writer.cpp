// Times our text writer beside prometheus-cpp's registry and serializer, on a fabric's worth of series.

#include <fmt/core.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <ctime>

#include "exporter/exposition/text.h"

namespace {

constexpr int kPorts = 24'000;
constexpr int kFamilies = 27;

std::string family_name(int family) { return fmt::format("infiniband_switch_port_family_{}", family); }
std::string guid_of(int port) { return fmt::format("{:#018x}", port / 40); }
std::uint64_t value_of(int port, int family) { return family < 8 ? 1'000'003ULL * port * (family + 1) : 0; }

void report(const char* name, const std::function<std::size_t()>& write) {
  const std::clock_t start = std::clock();
  const std::size_t bytes = write();
  fmt::print("| {} | {} | {} |\n", name, (std::clock() - start) * 1000 / CLOCKS_PER_SEC, bytes >> 20);
}

void time_ours() {
  std::vector<std::shared_ptr<const collectors::OwnedMetric>> metrics(kFamilies);
  for (int family = 0; family < kFamilies; ++family) {
    metrics[family] = std::make_shared<collectors::OwnedMetric>(family_name(family),
                                                                collectors::MetricType::kGauge, "Help.");
  }
  report("rdma-exporter", [&] {
    collectors::Snapshot snapshot;
    snapshot.reserve({.samples = std::size_t{kPorts} * kFamilies});
    for (int port = 0; port < kPorts; ++port) {
      const auto labels = snapshot.labels({{"guid", guid_of(port)}, {"port", std::to_string(port % 40)}});
      for (int family = 0; family < kFamilies; ++family)
        snapshot.add(metrics[family]->get(), labels, value_of(port, family));
    }
    std::size_t bytes = 0;
    const std::array<const collectors::Snapshot*, 1> snapshots{&snapshot};
    exporter::write_text(snapshots, [&](std::string_view piece) { bytes += piece.size(); });
    return bytes;
  });
}

// At its best: the series exist already, and only their values are set.
void time_prometheus_cpp() {
  prometheus::Registry registry;
  std::vector<prometheus::Gauge*> gauges;
  for (int family = 0; family < kFamilies; ++family) {
    auto& built = prometheus::BuildGauge().Name(family_name(family)).Help("Help.").Register(registry);
    for (int port = 0; port < kPorts; ++port)
      gauges.push_back(&built.Add({{"guid", guid_of(port)}, {"port", std::to_string(port % 40)}}));
  }
  report("prometheus-cpp", [&] {
    for (int i = 0; i < kPorts * kFamilies; ++i)
      gauges[i]->Set(static_cast<double>(value_of(i % kPorts, i / kPorts)));
    return prometheus::TextSerializer{}.Serialize(registry.Collect()).size();
  });
}

}  // namespace

int main() {
  fmt::print(
      "Setting and writing {} series once, without gzip.\n\n| | CPU (ms) | Text (MiB) |\n|---|---|---|\n",
      kPorts * kFamilies);
  time_ours();
  time_prometheus_cpp();
}
