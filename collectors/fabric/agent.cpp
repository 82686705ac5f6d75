#include "collectors/fabric/agent.h"

#include <algorithm>

namespace collectors::fabric {
namespace {

Agent take_agent(Agents& before, End id) {
  const auto found = std::ranges::lower_bound(before, id, {}, &Agent::id);
  return found != before.end() && found->id == id ? std::move(*found) : Agent{id};
}

void move_to(Agent& agent, Lid lid) {
  if (agent.lid != lid) agent.status = Agent::Status::kUnproven;
  agent.lid = lid;
}

// A switch port that has lost its link is still read for a time: its counters tell why, and when it is back.
void update_ports(Agent& agent, const Node& node, const config::Fabric& settings, TimePoint now) {
  std::vector<AgentPort> ports;
  const std::size_t first = node.is_switch() ? 1 : agent.id.port;
  const std::size_t last = node.is_switch() ? node.ports.size() - 1 : agent.id.port;
  for (std::size_t number = first; number <= last; ++number) {
    const Port& port = node.ports[number];
    const bool linked = port.linked() || (!port.info && port.peer);
    const auto old = std::ranges::find(agent.ports, number, &AgentPort::number);
    if (!linked && (old == agent.ports.end() || now - old->last_linked >= settings.forget_after)) continue;

    AgentPort& entry = ports.emplace_back(
        old != agent.ports.end() ? std::move(*old) : AgentPort{static_cast<std::uint8_t>(number)});
    if (linked || entry.linked) entry.last_linked = now;
    entry.linked = linked;
    if (linked && port.info) entry.bytes_per_second = port.info->link.data_rate();
  }
  ports.shrink_to_fit();
  agent.ports = std::move(ports);
}

// What is sent towards a node that is gone counts as discards on the switch before it.
bool reachable(const Node& node, std::size_t number) {
  const Port& port = node.ports[number];
  return node.connected &&
         (node.is_switch() || (port.peer && port.info && port.info->state == umad::PortState::kActive));
}

}  // namespace

bool Agent::was_heard() const {
  return std::ranges::any_of(ports, [](const AgentPort& port) { return port.reading.present.any(); });
}

bool owns(config::Shard shard, Guid guid) {
  // SplitMix64's finaliser. GUIDs come in strides of 2, 8 or 16, which a plain remainder would not spread.
  guid = (guid ^ (guid >> 30U)) * 0xbf58476d1ce4e5b9U;
  guid = (guid ^ (guid >> 27U)) * 0x94d049bb133111ebU;
  return (guid ^ (guid >> 31U)) % shard.count == shard.index;
}

Agents list_agents(const Topology& topology, Agents before, const config::Fabric& settings, TimePoint now) {
  Agents agents;
  for (const auto& [guid, node] : topology.nodes) {
    if (!owns(settings.shard, guid)) continue;
    const std::size_t last = node.is_switch() ? 0 : node.ports.size() - 1;
    for (std::size_t number = node.is_switch() ? 0 : 1; number <= last; ++number) {
      Agent agent = take_agent(before, {guid, static_cast<std::uint8_t>(number)});
      move_to(agent, reachable(node, number) ? node.lid(number) : Lid{0});
      update_ports(agent, node, settings, now);
      if (!agent.ports.empty()) agents.push_back(std::move(agent));
    }
  }
  return agents;
}

}  // namespace collectors::fabric
