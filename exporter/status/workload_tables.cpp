#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "config/settings.h"
#include "exporter/status/tables.h"

namespace exporter::status {
namespace {

constexpr std::size_t kRows = 10;
constexpr std::string_view kSetPrefix = "rdma_qp_";
constexpr std::string_view kSuffix = "_total";

void add(std::optional<double>& sum, std::optional<double> part) {
  if (part) sum = sum.value_or(0) + *part;
}

std::string workload_of(const Series& series) {
  std::vector<std::string> words;
  const auto name = [&](std::string_view lead, std::string_view label) {
    if (const std::string value = series.label(label); !value.empty())
      words.push_back(fmt::format("{}{}", lead, value));
  };
  name("", "comm");
  name(fmt::format("pod {}/", series.label("namespace")), "pod");
  name("job ", "hpc_job");
  name("pid ", "pid");
  return words.empty() ? "[no single owner]" : fmt::to_string(fmt::join(words, " · "));
}

// The driver's name for a per-workload counter; empty for any other series.
std::string counter_of(const Series& series) {
  const std::string_view name = series.name();
  if (!name.starts_with(kSetPrefix) || !name.ends_with(kSuffix)) return "";
  return std::string{name.substr(kSetPrefix.size(), name.size() - kSetPrefix.size() - kSuffix.size())};
}

// A flush is only the echo of another error.
bool is_trouble(const std::string& counter) {
  static const config::Patterns patterns{"*err*",     "*retrans*",   "*retx*",
                                         "*out_of_*", "duplicate_*", "*exceeded*"};
  return config::matches(patterns, counter) && !config::matches({"*flush*", "*deferred*"}, counter);
}

// The workloads with the highest `rank()`.
template <class Workload>
std::vector<std::pair<std::string, Workload>> first_of(const std::map<std::string, Workload>& workloads) {
  std::vector<std::pair<std::string, Workload>> sorted{workloads.begin(), workloads.end()};
  std::ranges::sort(sorted, [](const auto& left, const auto& right) {
    return std::pair{right.second.rank(), std::string_view{left.first}} <
           std::pair{left.second.rank(), std::string_view{right.first}};
  });
  sorted.resize(std::min(sorted.size(), kRows));
  return sorted;
}

struct Load {
  std::optional<double> bytes;
  std::optional<double> requests;
  std::optional<double> qps;
  std::optional<double> registered;

  [[nodiscard]] auto rank() const {
    return std::tuple{bytes.value_or(0), requests.value_or(0), qps, registered};
  }
};

struct Trouble {
  std::optional<double> per_second;
  double total = 0;
  std::map<std::string, double> counters;
  std::set<std::string, ByNumber> devices;

  [[nodiscard]] auto rank() const { return std::tuple{per_second.value_or(0), total}; }
};

}  // namespace

html::Table busiest_table(const Report& report, const Rates& rates) {
  std::map<std::string, Load> workloads;
  for_each_series(report, "qp_counters", [&](const Series& series) {
    const std::string counter = counter_of(series);
    const bool is_bytes = counter == "rx_bytes" || counter == "tx_bytes";
    if (!is_bytes && !(counter.starts_with("rx_") && counter.ends_with("_requests"))) return;
    if (series.value() == 0) return;  // as on a driver that does not fill it
    Load& load = workloads[workload_of(series)];
    add(is_bytes ? load.bytes : load.requests, rates.per_second(series));
  });
  for_each_series(report, "resources", [&](const Series& series) {
    if (series.name() == "rdma_workload_resources" && series.label("kind") == "qp") {
      add(workloads[workload_of(series)].qps, series.value());
    } else if (series.name() == "rdma_workload_mr_bytes") {
      add(workloads[workload_of(series)].registered, series.value());
    }
  });

  html::Table table{"busiest",
                    "Busiest workloads",
                    {{"Workload"},
                     {"Traffic", true},
                     {"Requests served", true},
                     {"Queue pairs", true},
                     {"Registered memory", true}}};
  for (const auto& [name, load] : first_of(workloads)) {
    table.rows.push_back({{name},
                          html::bit_rate(load.bytes),
                          html::amount(load.requests, "/s"),
                          html::count(load.qps),
                          html::amount(load.registered, "B")});
  }
  return table;
}

html::Table troubled_table(const Report& report, const Rates& rates) {
  std::map<std::string, Trouble> workloads;
  bool has_counters = false;
  for_each_series(report, "qp_counters", [&](const Series& series) {
    const std::string counter = counter_of(series);
    has_counters = has_counters || !counter.empty();
    if (series.value() == 0 || !is_trouble(counter)) return;
    Trouble& trouble = workloads[workload_of(series)];
    add(trouble.per_second, rates.per_second(series));
    trouble.total += series.value();
    trouble.counters[counter] += series.value();
    trouble.devices.insert(series.device());
  });

  html::Table table{
      "troubled",
      "Most troubled workloads",
      {{"Workload"}, {"Devices"}, {"Mostly"}, {"Retries and errors", true}, {"Since the start", true}},
      {},
      has_counters ? "No workload has counted a retry or an error." : ""};
  for (const auto& [name, trouble] : first_of(workloads)) {
    const auto mostly =
        std::ranges::max_element(trouble.counters, {}, [](const auto& entry) { return entry.second; });
    html::Cell now = html::amount(trouble.per_second, "/s");
    if (trouble.per_second > 0.0) now.tone = html::Tone::kBad;
    table.rows.push_back({{name},
                          {fmt::to_string(fmt::join(trouble.devices, ", "))},
                          {mostly->first},
                          now,
                          html::count(trouble.total)});
  }
  return table;
}

}  // namespace exporter::status
