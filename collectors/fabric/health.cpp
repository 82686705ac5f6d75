#include "collectors/fabric/health.h"

#include <algorithm>

#include "collectors/fabric/metrics.h"
#include "collectors/fabric/node_report.h"

namespace collectors::fabric {
namespace {

using Level = Finding::Level;

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

void add_traffic(std::string_view purpose, const umad::Traffic& traffic, Snapshot& out) {
  const LabelsId labels = out.labels({{"purpose", purpose}});
  out.add(kMads, labels, traffic.sent);
  out.add(kTimeouts, labels, traffic.timeouts);
  out.add(kBadReplies, labels, traffic.bad_replies);
}

void add_topology(const Topology& topology, Snapshot& out) {
  const auto add_nodes = [&](std::string_view name, umad::NodeType type) {
    const auto counts = [&](const auto& entry) {
      return entry.second.connected && entry.second.type == type;
    };
    out.add(kNodes, out.labels({{"type", name}}), std::ranges::count_if(topology.nodes, counts));
  };
  add_nodes("switch", umad::NodeType::kSwitch);
  add_nodes("hca", umad::NodeType::kAdapter);
  add_nodes("router", umad::NodeType::kRouter);
  out.add(kTopologyComplete, LabelsId::kNone, topology.complete);
  if (!topology.complete) {
    out.report({Level::kWarning, "",
                "parts of the fabric did not answer discovery; what was known of them is kept",
                "if this lasts, look for a hung node, or set m_key_file"});
  }
  if (!topology.duplicates.empty()) {
    out.report(
        {Level::kWarning, "",
         "more than one node has the GUID " + guid_text(*topology.duplicates.begin()) + "; one is read",
         "give each node a GUID of its own"});
  }
}

void add_ports(const Topology& topology, const Agents& agents, Snapshot& out) {
  std::size_t expected = 0;
  std::size_t read = 0;
  for (const Agent& agent : agents) {
    if (!topology.nodes.at(agent.id.guid).connected) continue;
    for (const AgentPort& port : agent.ports) {
      expected += port.linked ? 1 : 0;
      read += port.linked && port.reading.present.any() ? 1 : 0;
    }
  }
  out.add(kPortsExpected, LabelsId::kNone, expected);
  out.add(kPortsRead, LabelsId::kNone, read);
  if (read < expected) {
    out.report({Level::kWarning, "", "some linked ports did not give their counters",
                "see which nodes have infiniband_switch_up or infiniband_hca_up 0; if most do, check p_key, "
                "service_level and m_key_file"});
  }
  if (std::ranges::any_of(agents, &Agent::refuses_clears)) {
    out.report({Level::kWarning, "", "some nodes refuse to clear their counters, and are no longer asked",
                "they may want a PM_Key, which this exporter does not send"});
  }
}

}  // namespace

void report_access(const umad::LocalPort& port, config::Shard shard, const Health& health, Snapshot& out) {
  out.add(kInfo,
          out.labels({{"device", port.name.device},
                      {"port", std::to_string(port.name.port.value_or(0))},
                      {"lid", std::to_string(port.lid)},
                      {"sm_lid", std::to_string(port.sm_lid)},
                      {"shard", shard.text()}}),
          1);
  add_traffic("discovery", health.discovery, out);
  add_traffic("counters", health.counters, out);
  add_traffic("identity", health.identity, out);
  out.add(kDiscoveries, LabelsId::kNone, health.walks);
  out.add(kWrongNodes, LabelsId::kNone, health.sweeps.wrong_nodes);
  out.add(kOwnClears, LabelsId::kNone, health.sweeps.own_clears);
  for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
    out.add(kOutsideClears, out.labels({{"name", name_of(counter).name}}),
            health.sweeps.outside_clears.at(counter));
  }
  if (!port.full_member) {
    out.report({Level::kWarning, port.name.text(),
                "the port is a limited member of its partition, so other limited members will not answer",
                "make it a full member in the subnet manager's partitions.conf"});
  }
}

void report_coverage(const Topology& topology, const Agents& agents, const Health& health, TimePoint now,
                     Snapshot& out) {
  add_topology(topology, out);
  add_ports(topology, agents, out);
  out.add(kTopologyAge, LabelsId::kNone, seconds(now - health.walk_started));
  out.add(kDiscoveryDuration, LabelsId::kNone, seconds(health.walk_duration));
  out.add(kSweepDuration, LabelsId::kNone, seconds(health.sweep_duration));
}

}  // namespace collectors::fabric
