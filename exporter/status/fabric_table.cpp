#include <fmt/core.h>

#include <map>

#include "exporter/status/tables.h"

namespace exporter::status {

html::Table fabric_table(const Report& report) {
  std::map<std::string, double, std::less<>> nodes;
  std::map<std::string_view, double> totals;
  double silent = 0;
  double degraded = 0;
  double saturated = 0;
  for_each_series(report, "fabric", [&](const Series& series) {
    const std::string_view name = series.name();
    if (name == "infiniband_fabric_nodes") {
      nodes[series.label("type")] = series.value();
    } else if (name.starts_with("infiniband_fabric_")) {
      totals[name] = series.value();
    } else if (name.ends_with("_up")) {
      silent += 1 - series.value();
    } else if (name.ends_with("_port_degraded")) {
      degraded += series.value();
    } else if (name.ends_with("_port_saturated")) {
      saturated += series.value();
    }
  });

  html::Table table{"fabric",
                    "Fabric",
                    {{"Switches", true},
                     {"Adapters", true},
                     {"Ports read", true},
                     {"Silent nodes", true},
                     {"Degraded ports", true},
                     {"Saturated counters", true},
                     {"Sweep", true},
                     {"Topology age", true}}};
  if (nodes.empty()) return table;
  const double read = totals["infiniband_fabric_ports_read"];
  const double expected = totals["infiniband_fabric_ports_expected"];
  table.rows.push_back({html::count(nodes["switch"]),
                        html::count(nodes["hca"]),
                        {fmt::format("{:.0f} of {:.0f}", read, expected),
                         read < expected ? html::Tone::kBad : html::Tone::kPlain},
                        html::count(silent, html::Tone::kBad),
                        html::count(degraded, html::Tone::kWarning),
                        html::count(saturated, html::Tone::kWarning),
                        html::duration(totals["infiniband_fabric_sweep_duration_seconds"]),
                        html::duration(totals["infiniband_fabric_topology_age_seconds"])});
  return table;
}

}  // namespace exporter::status
