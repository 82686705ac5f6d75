#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/sources/umad/link.h"
#include "collectors/sources/umad/mad.h"

// The attributes of subnet management.
namespace collectors::umad {

enum class NodeType : std::uint8_t { kAdapter = 1, kSwitch = 2, kRouter = 3 };

struct NodeInfo {
  Guid guid;
  NodeType type;
  std::uint8_t ports;
  std::uint8_t entry_port;  // by which the query came in
  bool may_run_fdr10;       // has Mellanox's own port attribute
};

enum class PortState : std::uint8_t { kDown = 1, kInit = 2, kArmed = 3, kActive = 4 };

// Which of the speed fields mean anything. A switch tells this at port 0, for all its ports.
struct SpeedFields {
  bool extended = false;
  bool extended2 = false;
};

struct PortInfo {
  PortState state = PortState::kDown;
  bool disabled = false;
  Lid lid = 0;  // a switch has one, at port 0
  Link link{};  // left over from the last link, or arbitrary, while the port is down

  [[nodiscard]] bool linked() const { return state > PortState::kDown; }
};

// These give nothing for values that no node can have.
[[nodiscard]] std::optional<NodeInfo> decode_node_info(Payload payload);
[[nodiscard]] std::optional<PortInfo> decode_port_info(Payload payload, SpeedFields fields);

[[nodiscard]] SpeedFields decode_speed_fields(Payload port_info);
[[nodiscard]] std::string decode_node_description(Payload payload);
// PortInfo shows FDR10 as QDR.
[[nodiscard]] bool runs_fdr10(Payload mellanox_port_info);

}  // namespace collectors::umad
