#include "collectors/fabric/topology.h"

#include <algorithm>

namespace collectors::fabric {
namespace {

void carry_nodes(Topology& merged, const Topology& known, TimePoint forget_before) {
  for (const auto& [guid, old] : known.nodes) {
    if (old.last_heard < forget_before && !merged.nodes.contains(guid)) continue;
    const Node blank{
        .type = old.type, .ports = std::vector<Port>(old.ports.size()), .last_heard = old.last_heard};
    Node& node = merged.nodes.try_emplace(guid, blank).first->second;
    if (!node.description) node.description = old.description;
  }
}

// The port, if its node is still there and of the same make: splitting a switch's ports renumbers them.
Port* same_port(Topology& merged, const Topology& known, End end) {
  const auto found = merged.nodes.find(end.guid);
  if (found == merged.nodes.end()) return nullptr;
  Node& node = found->second;
  const Node& old = known.nodes.at(end.guid);
  return node.type == old.type && node.ports.size() == old.ports.size() ? &node.ports[end.port] : nullptr;
}

void carry_port(Topology& merged, const Topology& known, End end) {
  Port* const port = same_port(merged, known, end);
  if (port == nullptr) return;
  const Port& old = known.port(end);
  const bool seen = port->info.has_value();
  // A new cable makes the old state worthless.
  if (!seen && (!port->peer || port->peer == old.peer)) port->info = old.info;
  if (!old.peer || port->peer || port->down()) return;

  Port* const far = same_port(merged, known, *old.peer);
  if (far == nullptr) return;
  if (!far->peer && !far->down()) {
    port->peer = old.peer;
    far->peer = end;
  } else if (!seen && port->info) {
    port->info->state = umad::PortState::kDown;  // its cable is gone, and the walk came by no other
  }
}

void mark_connected(Topology& topology) {
  for (auto& [guid, node] : topology.nodes) node.connected = guid == topology.root;
  std::vector<const Node*> frontier{&topology.nodes.at(topology.root)};
  while (!frontier.empty()) {
    const Node& node = *frontier.back();
    frontier.pop_back();
    for (const Port& port : node.ports) {
      if (!port.peer) continue;
      Node& next = topology.nodes.at(port.peer->guid);
      if (!next.connected && next.is_switch()) frontier.push_back(&next);
      next.connected = true;
    }
  }
}

}  // namespace

Lid Node::lid(std::size_t port) const {
  const std::optional<umad::PortInfo>& info = ports[is_switch() ? 0 : port].info;
  return info && umad::is_unicast(info->lid) ? info->lid : Lid{0};
}

bool Topology::settling() const {
  const auto waits = [](const Port& port) {
    return port.peer && port.info && port.info->state != umad::PortState::kActive;
  };
  return std::ranges::any_of(nodes, [&](const auto& entry) {
    return entry.second.connected && std::ranges::any_of(entry.second.ports, waits);
  });
}

Topology merge(Topology walked, const Topology& known, TimePoint forget_before) {
  carry_nodes(walked, known, forget_before);
  for (const auto& [guid, old] : known.nodes) {
    for (std::size_t number = 0; number < old.ports.size(); ++number) {
      carry_port(walked, known, {guid, static_cast<std::uint8_t>(number)});
    }
  }
  mark_connected(walked);
  return walked;
}

}  // namespace collectors::fabric
