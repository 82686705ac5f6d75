#include "collectors/fabric/node_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "collectors/fabric/metrics.h"

namespace collectors::fabric {
namespace {

std::string_view state_name(const umad::PortInfo& info) {
  switch (info.state) {
    case umad::PortState::kActive:
      return "ACTIVE";
    case umad::PortState::kArmed:
      return "ARMED";
    case umad::PortState::kInit:
      return "INIT";
    default:
      return info.disabled ? "DISABLED" : "DOWN";
  }
}

// As ibnetdiscover writes it.
std::string_view type_name(const Node& node) {
  if (node.is_switch()) return "SW";
  return node.type == umad::NodeType::kRouter ? "RT" : "CA";
}

std::string lid_text(Lid lid) { return lid == 0 ? "" : std::to_string(lid); }

// An adapter has a LID for each port, but one info series, so that a join on its GUID has one match.
Lid first_lid(const Node& node) {
  for (std::size_t port = 0; node.connected && port < node.ports.size(); ++port) {
    if (node.ports[port].peer && node.lid(port) != 0) return node.lid(port);
  }
  return 0;
}

class NodeReport {
 public:
  NodeReport(const Topology& topology, const config::NodeNames& names, Guid guid, Snapshot& out)
      : topology_{topology},
        names_{names},
        node_{topology.nodes.at(guid)},
        metrics_{node_.is_switch() ? switch_metrics() : adapter_metrics()},
        out_{out},
        guid_{out.labels({{"guid", guid_text(guid)}})},
        named_{out.labels(guid_, {{metrics_.kind, node_name(guid, node_)}})} {}

  void add(std::span<const Agent> agents) {
    const bool up = std::ranges::count(agents, Agent::Status::kUp, &Agent::status) != 0;
    const std::string_view type = node_.type == umad::NodeType::kRouter ? "router" : "";
    out_.add(metrics_.info, out_.labels(named_, {{"lid", lid_text(first_lid(node_))}, {"type", type}}), 1);
    out_.add(metrics_.up, named_, up);
    if (!node_.connected) return;
    for (std::size_t number = 1; number < node_.ports.size(); ++number) add_port(number);
    for (const Agent& agent : agents) {
      if (agent.status != Agent::Status::kUp) continue;
      for (const AgentPort& port : agent.ports) add_counters(port);
    }
  }

 private:
  [[nodiscard]] std::string_view node_name(Guid guid, const Node& node) const {
    if (const auto mapped = names_.find(guid); mapped != names_.end()) return mapped->second;
    return node.description ? std::string_view{*node.description} : "";
  }

  void add_port(std::size_t number) {
    const Port& port = node_.ports[number];
    if (!port.info && !port.peer) return;
    const LabelsId labels = out_.labels(named_, {{"port", std::to_string(number)}});
    if (port.info) add_link(*port.info, labels);
    if (!port.peer) return;

    const Node& far = topology_.nodes.at(port.peer->guid);
    out_.add(metrics_.uplink_info,
             out_.labels(labels, {{"uplink", node_name(port.peer->guid, far)},
                                  {"uplink_guid", guid_text(port.peer->guid)},
                                  {"uplink_type", type_name(far)},
                                  {"uplink_port", std::to_string(port.peer->port)},
                                  {"uplink_lid", lid_text(far.lid(port.peer->port))}}),
             1);
    const Port& far_port = far.ports[port.peer->port];
    if (!port.linked() || !far_port.linked()) return;
    if (const std::optional<bool> degraded = port.info->link.degraded(far_port.info->link)) {
      out_.add(metrics_.degraded, labels, *degraded);
    }
  }

  void add_link(const umad::PortInfo& info, LabelsId labels) {
    out_.add(metrics_.port_state, labels, info.state == umad::PortState::kActive);
    out_.add(metrics_.port_info,
             out_.labels(labels, {{"state", state_name(info)},
                                  {"width", info.linked() ? info.link.width_name() : ""},
                                  {"speed", info.linked() ? info.link.speed_name() : ""}}),
             1);
    if (!info.linked()) return;
    if (const auto rate = info.link.data_rate()) out_.add(metrics_.rate, labels, *rate);
    if (const auto rate = info.link.signalling_rate()) out_.add(metrics_.raw_rate, labels, *rate);
  }

  void add_counters(const AgentPort& port) {
    const History& history = port.history;
    const LabelsId labels = out_.labels(guid_, {{"port", std::to_string(port.number)}});
    for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
      if (history.shown()[counter]) {
        out_.add(metrics_.counters[counter], labels, scaled(history.value(counter), name_of(counter).scale));
      }
      if (history.saturated()[counter]) {
        out_.add(metrics_.saturated, out_.labels(labels, {{"name", name_of(counter).name}}), 1);
      }
    }
    if (history.outside_clears() != 0) out_.add(metrics_.clears, labels, history.outside_clears());
  }

  const Topology& topology_;
  const config::NodeNames& names_;
  const Node& node_;
  const NodeMetrics& metrics_;
  Snapshot& out_;
  LabelsId guid_;
  LabelsId named_;
};

}  // namespace

std::string guid_text(Guid guid) { return fmt::format("{:#018x}", guid); }

void report_nodes(const Topology& topology, const Agents& agents, const config::Fabric& settings,
                  Snapshot& out) {
  for (const auto& [guid, node] : topology.nodes) {
    if (!owns(settings.shard, guid)) continue;
    const auto own =
        std::ranges::equal_range(agents, guid, {}, [](const Agent& agent) { return agent.id.guid; });
    NodeReport{topology, *settings.node_names, guid, out}.add({own.begin(), own.end()});
  }
}

}  // namespace collectors::fabric
