#include "collectors/host/counter_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "collectors/host/counter_help.h"

namespace collectors::host {
namespace {

std::string cleaned(std::string name) {
  for (char& c : name) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
  }
  return name;
}

std::uint32_t fnv1a(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return hash;
}

std::string in_scope(const std::string& word, Scope scope) {
  constexpr std::string_view kPrefix = "rdma_";
  const bool is_optional_traffic = word == "rdma_rx_bytes" || word == "rdma_tx_bytes" ||
                                   word == "rdma_rx_packets" || word == "rdma_tx_packets";
  if (scope == Scope::kCounterSet) return "qp_" + (is_optional_traffic ? word.substr(kPrefix.size()) : word);
  return is_optional_traffic ? "optional_" + word.substr(kPrefix.size()) : word;
}

}  // namespace

std::vector<std::shared_ptr<const OwnedMetric>> CounterMetrics::of(std::span<const KernelCounter> counters,
                                                                   Scope scope) {
  std::map<std::string, int> uses;
  for (const KernelCounter& counter : counters) ++uses[cleaned(counter.name)];

  const std::scoped_lock lock{mutex_};
  std::vector<std::shared_ptr<const OwnedMetric>> metrics;
  for (const auto& [name, is_gauge] : counters) {
    std::string word = cleaned(name);
    if (uses[word] > 1 && word != name) word += fmt::format("_{:08x}", fnv1a(name));
    const std::string family = fmt::format("rdma_{}{}", in_scope(word, scope), is_gauge ? "" : "_total");
    std::shared_ptr<const OwnedMetric>& metric = families_[{family, name}];
    if (!metric) {
      const char* more = scope == Scope::kCounterSet ? " By workload, since the exporter started." : "";
      metric = std::make_shared<OwnedMetric>(family, is_gauge ? MetricType::kGauge : MetricType::kCounter,
                                             counter_help(name) + more);
    }
    metrics.push_back(metric);
  }
  return metrics;
}

void report_unreadable(Snapshot& out, const std::string& device, LabelsId labels, std::string_view name) {
  out.add(kUnreadable, out.labels(labels, {{"name", name}}), 1);
  out.report(
      {Finding::Level::kWarning, device,
       "some values are unreadable (rdma_port_unreadable names them); refused reads are retried rarely",
       "if the firmware restricts this device, list it under devices.exclude"});
}

}  // namespace collectors::host
