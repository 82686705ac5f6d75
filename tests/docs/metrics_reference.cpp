// Prints docs/metrics.md, from the tables that the exporter itself uses.

#include <fmt/core.h>

#include "collectors/catalog.h"
#include "collectors/host/counter_help.h"
#include "config/duration.h"
#include "exporter/exposition/own_metrics.h"

namespace {

void print_table(const std::vector<collectors::Metric>& metrics) {
  fmt::print("| Series | Type | Labels | Meaning |\n|---|---|---|---|\n");
  for (const collectors::Metric& metric : metrics) {
    const bool counts = metric.type == collectors::MetricType::kCounter;
    fmt::print("| `{}` | {} | {} | {} |\n", metric.name, counts ? "counter" : "gauge", metric.labels,
               metric.help);
  }
}

}  // namespace

int main() {
  fmt::print(R"(# Metrics

<!-- Generated from the code's tables: scripts/test docs -- --update -->

A value that is unreadable, saturated or stale has no series, and another series says why. A label with no value is
left out. [counters.md](counters.md) tells what a counter shows when it wraps or is cleared, and
[workloads.md](workloads.md) what OWNER stands for.
)");
  for (const collectors::Definition* collector : collectors::catalog()) {
    const config::Schedule& schedule = collector->defaults;
    fmt::print("\n## `{}`\n\nCollects {}.\n{}; `interval` {}, `min_interval` {}.\n\n", collector->name,
               collector->summary,
               collector->is_needed != nullptr ? "On when needed"
               : schedule.enabled              ? "On by default"
                                               : "Off by default",
               config::format_duration(schedule.interval), config::format_duration(schedule.min_interval));
    print_table(collector->metrics());
  }
  fmt::print("\n## The exporter itself\n\n");
  print_table(exporter::OwnMetrics::reference());

  fmt::print(R"(
## The kernel's counters

`<name>` above is the kernel's name in lower case, with `_` for any other byte than a letter or digit. Where two names
of a port then clash, those that were changed get a hash as a suffix. The optional `rdma_{{rx,tx}}_{{bytes,packets}}` become
`rdma_optional_..._total` and `rdma_qp_..._total` without their `rdma_`. Names that are not below are exported too.

| Kernel name | Meaning |
|---|---|
)");
  for (const auto& [name, help] : collectors::host::documented_counters())
    fmt::print("| `{}` | {} |\n", name, help);
}
