#include <fmt/core.h>

#include <array>
#include <map>

#include "exporter/status/tables.h"

namespace exporter::status {
namespace {

using html::Tone;

struct Port {
  std::string state;
  std::string link_layer;
  std::string netdev;
  std::optional<double> rate;
  std::optional<double> received;
  std::optional<double> sent;
};

html::Cell state_cell(const std::string& state) {
  if (state.empty()) return {"unknown", Tone::kWarning};
  return {state, state == "ACTIVE" ? Tone::kGood : Tone::kBad};
}

}  // namespace

html::Table findings_table(const std::vector<Advice>& all) {
  constexpr std::array kTones{Tone::kFaint, Tone::kWarning, Tone::kBad};
  html::Table table{"findings", "Findings", {{"Level"}, {"Where"}, {"Problem"}, {"Fix"}}};
  for (const Advice& advice : all) {
    table.rows.push_back(
        {{std::string{advice.level_name()}, kTones.at(static_cast<std::size_t>(advice.level))},
         {advice.where()},
         {advice.problem},
         {advice.fix}});
  }
  return table;
}

html::Table ports_table(const Report& report, const Rates& rates) {
  std::map<std::string, Port, ByNumber> ports;
  for_each_series(report, "ports", [&](const Series& series) {
    const auto port = [&]() -> Port& { return ports[series.device() + '/' + series.label("port")]; };
    if (series.name() == "rdma_port_info") {
      port().state = series.label("state");
      port().link_layer = series.label("link_layer");
      port().netdev = series.label("netdev");
    } else if (series.name() == "rdma_port_rate_bytes_per_second") {
      port().rate = series.value();
    } else if (series.name() == "rdma_port_receive_bytes_total") {
      port().received = rates.per_second(series);
    } else if (series.name() == "rdma_port_transmit_bytes_total") {
      port().sent = rates.per_second(series);
    } else if (series.name() == "rdma_device_present" && series.value() == 0) {
      ports[series.device()].state = "VANISHED";
    }
  });

  html::Table table{"ports",
                    "Ports",
                    {{"Port"},
                     {"State"},
                     {"Link layer"},
                     {"Interface"},
                     {"Rate", true},
                     {"Receiving", true},
                     {"Sending", true}}};
  for (const auto& [name, port] : ports) {
    table.rows.push_back({{name},
                          state_cell(port.state),
                          {port.link_layer},
                          {port.netdev},
                          html::bit_rate(port.rate),
                          html::bit_rate(port.received),
                          html::bit_rate(port.sent)});
  }
  return table;
}

html::Table collectors_table(const Report& report) {
  html::Table table{
      "collectors",
      "Collectors",
      {{"Collector"}, {"Health"}, {"Stale devices"}, {"Last success", true}, {"Poll time", true}},
      {},
      "None is enabled."};
  for (const CollectorReport& collector : report.collectors) {
    std::string stale;
    for (const auto& [device, reason] : collector.stale) {
      stale += fmt::format("{}{} ({})", stale.empty() ? "" : ", ", device, reason);
    }
    html::Cell age{"never", Tone::kFaint};
    if (collector.last_success) {
      const std::chrono::duration<double> since = std::chrono::system_clock::now() - *collector.last_success;
      age = {(since.count() < 1 ? "0 s" : html::duration(since.count()).text) + " ago"};
    }
    const std::string_view health = health_of(collector);
    const Tone tone = health == "ok"                              ? Tone::kGood
                      : collector.has_polled && collector.present ? Tone::kBad
                                                                  : Tone::kFaint;
    table.rows.push_back({{std::string{collector.definition->name}},
                          {std::string{health}, tone},
                          {stale, Tone::kWarning},
                          age,
                          html::duration(collector.duration.count())});
  }
  return table;
}

}  // namespace exporter::status
