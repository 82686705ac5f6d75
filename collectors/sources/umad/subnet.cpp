#include "collectors/sources/umad/subnet.h"

#include <algorithm>

#include "collectors/sources/umad/field.h"

namespace collectors::umad {
namespace {

constexpr std::uint32_t kMellanox = 0x0002c9;
constexpr std::uint32_t kBull = 0x00119f;  // sells Mellanox's chips under its own id

constexpr std::uint32_t kHasExtendedSpeeds = 0x4000;
constexpr std::uint32_t kHasCapabilityMask2 = 0x8000;
constexpr std::uint32_t kHasExtendedSpeeds2 = 0x0800;  // in the second mask
constexpr std::uint32_t kExtendedSpeedsOff = 30;
constexpr std::uint32_t kPhysicalStateDisabled = 3;
constexpr std::uint32_t kStateActiveDefer = 5;

// What is possible is what is both supported and enabled: a port that was set to be slow is not at fault.
Link decode_link(Payload payload, SpeedFields fields) {
  Link link{
      .width = field<std::uint8_t>(payload, IB_PORT_LINK_WIDTH_ACTIVE_F),
      .possible_widths = static_cast<std::uint8_t>(field(payload, IB_PORT_LINK_WIDTH_SUPPORTED_F) &
                                                   field(payload, IB_PORT_LINK_WIDTH_ENABLED_F)),
  };
  const auto overlay = [&](unsigned shift, Speeds active, Speeds supported, Speeds enabled) {
    if (active != 0) link.speed = active << shift;
    link.possible_speeds |= (supported & enabled) << shift;
  };
  overlay(0, field(payload, IB_PORT_LINK_SPEED_ACTIVE_F), field(payload, IB_PORT_LINK_SPEED_SUPPORTED_F),
          field(payload, IB_PORT_LINK_SPEED_ENABLED_F));
  if (fields.extended) {
    const Speeds enabled = field(payload, IB_PORT_LINK_SPEED_EXT_ENABLED_F);
    overlay(kExtendedSpeedShift, field(payload, IB_PORT_LINK_SPEED_EXT_ACTIVE_F),
            field(payload, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F), enabled == kExtendedSpeedsOff ? 0 : enabled);
  }
  if (fields.extended2) {
    const Speeds bits = payload[56];  // bits 449 to 455, which libibmad knows only from rdma-core 49 on
    overlay(kExtendedSpeed2Shift, (bits >> 5U) & 3U, (bits >> 3U) & 3U, bits & 7U);
  }
  return link;
}

}  // namespace

std::optional<NodeInfo> decode_node_info(Payload payload) {
  const std::uint32_t vendor = field(payload, IB_NODE_VENDORID_F);
  const NodeInfo info{
      .guid = field<Guid>(payload, IB_NODE_GUID_F),
      .type = field<NodeType>(payload, IB_NODE_TYPE_F),
      .ports = field<std::uint8_t>(payload, IB_NODE_NPORTS_F),
      .entry_port = field<std::uint8_t>(payload, IB_NODE_LOCAL_PORT_F),
      .may_run_fdr10 = vendor == kMellanox || vendor == kBull,
  };
  const bool possible = info.guid != 0 && info.type >= NodeType::kAdapter && info.type <= NodeType::kRouter &&
                        info.ports > 0 && info.ports < 255 && info.entry_port <= info.ports &&
                        (info.entry_port > 0 || info.type == NodeType::kSwitch);
  return possible ? std::optional{info} : std::nullopt;
}

std::optional<PortInfo> decode_port_info(Payload payload, SpeedFields fields) {
  const std::uint32_t state = field(payload, IB_PORT_STATE_F);
  if (state > kStateActiveDefer) return std::nullopt;
  return PortInfo{
      // A switch's base port 0 need not have a state.
      .state = std::clamp(static_cast<PortState>(state), PortState::kDown, PortState::kActive),
      .disabled = field(payload, IB_PORT_PHYS_STATE_F) == kPhysicalStateDisabled,
      .lid = field<Lid>(payload, IB_PORT_LID_F),
      .link = decode_link(payload, fields),
  };
}

SpeedFields decode_speed_fields(Payload port_info) {
  const std::uint32_t mask = field(port_info, IB_PORT_CAPMASK_F);
  const std::uint32_t mask2 = (mask & kHasCapabilityMask2) != 0 ? field(port_info, IB_PORT_CAPMASK2_F) : 0;
  const bool extended = (mask & kHasExtendedSpeeds) != 0;
  return {extended, extended && (mask2 & kHasExtendedSpeeds2) != 0};
}

std::string decode_node_description(Payload payload) {
  const auto text = payload.first<64>();  // need not be terminated
  return {text.begin(), std::ranges::find(text, 0)};
}

bool runs_fdr10(Payload mellanox_port_info) {
  return (field(mellanox_port_info, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1U) != 0;
}

}  // namespace collectors::umad
