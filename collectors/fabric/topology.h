#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/core/time.h"
#include "collectors/sources/umad/subnet.h"

namespace collectors::fabric {

using umad::Guid;
using umad::Lid;

// One end of a cable.
struct End {
  Guid guid;
  std::uint8_t port;

  auto operator<=>(const End&) const = default;
};

struct Port {
  std::optional<umad::PortInfo> info;
  std::optional<End> peer;

  [[nodiscard]] bool linked() const { return info && info->linked(); }
  [[nodiscard]] bool down() const { return info && !info->linked(); }
};

struct Node {
  umad::NodeType type;
  std::vector<Port> ports;  // by number; only a switch has a port 0
  std::optional<std::string> description{};
  bool connected = true;  // known cables lead from our port to it
  TimePoint last_heard = kNever;

  [[nodiscard]] bool is_switch() const { return type == umad::NodeType::kSwitch; }
  // The LID at which a port is asked; 0 if it has none.
  [[nodiscard]] Lid lid(std::size_t port) const;
};

// Every peer names a port of a node that is here, and that port names it in turn.
struct Topology {
  Guid root = 0;  // our own node
  std::map<Guid, Node> nodes;
  std::set<Guid> duplicates;  // GUIDs that more than one node answered with
  bool complete = true;       // every question of the walk was answered

  [[nodiscard]] Port& port(End end) { return nodes.at(end.guid).ports.at(end.port); }
  [[nodiscard]] const Port& port(End end) const { return nodes.at(end.guid).ports.at(end.port); }
  // Whether a link waits for the subnet manager, so that its LIDs are not there yet.
  [[nodiscard]] bool settling() const;
};

// Fills the gaps of a walk with what was known before and is not contradicted. A node that was last heard
// before `forget_before` is not carried over.
[[nodiscard]] Topology merge(Topology walked, const Topology& known, TimePoint forget_before);

}  // namespace collectors::fabric
