#include "collectors/ethtool/table.h"

#include <algorithm>
#include <array>

#include "collectors/ethtool/metrics.h"

namespace collectors::ethtool {
namespace {

struct Row {
  // In it, @ is rx or tx and becomes the label `direction`; # is a digit and becomes the value of `detail`.
  std::string_view name;
  const Metric* metric;
  Label detail{};
};

constexpr Label kPriority{"priority", ""};

// From the drivers' sources in Linux 6.12.
constexpr auto kRows = std::to_array<Row>({
    // mlx5
    {"@_prio#_pause", &kPfcFrames, kPriority},
    {"@_prio#_pause_duration", &kPfcDuration, kPriority},
    {"@_prio#_pause_transition", &kPfcTransitions, kPriority},
    {"@_global_pause", &kPauseFrames},
    {"@_global_pause_duration", &kPauseDuration},
    {"rx_global_pause_transition", &kPauseTransitions},
    {"tx_pause_storm_warning_events", &kPauseStorms, {"severity", "warning"}},
    {"tx_pause_storm_error_events", &kPauseStorms, {"severity", "error"}},
    {"rx_prio#_buf_discard", &kBufferDiscards, kPriority},
    {"rx_prio#_cong_discard", &kCongestionDiscards, kPriority},
    {"rx_prio#_discards", &kPriorityDiscards, kPriority},
    {"rx_prio#_marked", &kEcnMarked, kPriority},
    {"dev_out_of_buffer", &kDeviceOutOfBuffer},
    {"rx_out_of_buffer", &kReceiveOutOfBuffer},
    {"rx_discards_phy", &kReceiveDiscards},
    {"tx_discards_phy", &kTransmitDiscards},
    {"@_vport_rdma_unicast_bytes", &kVportBytes, {"traffic", "unicast"}},
    {"@_vport_rdma_multicast_bytes", &kVportBytes, {"traffic", "multicast"}},
    {"@_vport_rdma_unicast_packets", &kVportPackets, {"traffic", "unicast"}},
    {"@_vport_rdma_multicast_packets", &kVportPackets, {"traffic", "multicast"}},
    {"rx_bits_phy", &kReceivedBits},
    {"rx_corrected_bits_phy", &kCorrectedBits},
    {"rx_err_lane_#_phy", &kLaneErrors, {"lane", ""}},
    {"rx_pcs_symbol_err_phy", &kSymbolErrors},
    {"rx_crc_errors_phy", &kCrcErrors},
    {"link_down_events_phy", &kLinkDown},
    {"outbound_pci_stalled_rd", &kStalledPercent, {"op", "rd"}},
    {"outbound_pci_stalled_wr", &kStalledPercent, {"op", "wr"}},
    {"outbound_pci_stalled_rd_events", &kStalledSeconds, {"op", "rd"}},
    {"outbound_pci_stalled_wr_events", &kStalledSeconds, {"op", "wr"}},
    {"outbound_pci_buffer_overflow", &kPcieOverflows},
    {"@_pci_signal_integrity", &kPcieErrors},
    // bnxt_en
    {"@_pfc_ena_frames_pri#", &kPfcFrames, kPriority},
    {"pfc_pri#_@_duration_us", &kPfcDuration, kPriority},
    {"pfc_pri#_@_transitions", &kPfcTransitions, kPriority},
    {"@_pause_frames", &kPauseFrames},
    {"rx_stat_discard", &kReceiveDiscards},
    {"tx_stat_discard", &kTransmitDiscards},
    {"rx_bits", &kReceivedBits},
    {"rx_corrected_bits", &kCorrectedBits},
    {"rx_pcs_symbol_err", &kSymbolErrors},
    {"rx_fec_corrected_blocks", &kCorrectedBlocks},
    {"rx_fec_uncorrectable_blocks", &kUncorrectableBlocks},
    {"rx_fcs_err_frames", &kCrcErrors},
    {"link_down_events", &kLinkDown},
    // ice
    {"@_priority_#_xoff.nic", &kPfcFrames, kPriority},
    {"link_xoff_@.nic", &kPauseFrames},
    {"rx_dropped.nic", &kReceiveDiscards},
    {"rx_crc_errors.nic", &kCrcErrors},
    // ionic
    {"frames_@_pripause", &kPfcFrames},
    {"@_pripause_#_1us_count", &kPfcDuration, kPriority},
    {"frames_@_pause", &kPauseFrames},
    {"@_pause_1us_count", &kPauseDuration},
    {"frames_rx_dropped", &kReceiveDiscards},
    {"frames_rx_bad_fcs", &kCrcErrors},
});

std::optional<Meaning> match(const Row& row, std::string_view name) {
  Meaning meaning{row.metric, {"direction", ""}, row.detail};
  for (const char wanted : row.name) {
    const std::string_view piece = name.substr(0, wanted == '@' ? 2 : 1);
    if (wanted == '@' && (piece == "rx" || piece == "tx")) {
      meaning.direction.value = piece;
    } else if (wanted == '#' && piece >= "0" && piece <= "9") {
      meaning.detail.value = piece;
    } else if (wanted == '#' || piece != std::string_view{&wanted, 1}) {
      return std::nullopt;
    }
    name.remove_prefix(piece.size());
  }
  return name.empty() ? std::optional{meaning} : std::nullopt;
}

}  // namespace

std::optional<Meaning> look_up(std::string_view name) {
  for (const Row& row : kRows) {
    if (auto meaning = match(row, name)) return meaning;
  }
  return std::nullopt;
}

std::vector<Metric> table_metrics() {
  std::vector<Metric> metrics;
  for (const Row& row : kRows) {
    if (std::ranges::count(metrics, row.metric->name, &Metric::name) == 0) metrics.push_back(*row.metric);
  }
  return metrics;
}

}  // namespace collectors::ethtool
