#pragma once

#include "collectors/core/metric.h"

// Named as in yuuki/rdma_exporter, wherever that has the series and its name passes promtool.
namespace collectors::ethtool {

inline constexpr std::string_view kPlain = "device, port, netdev";
inline constexpr std::string_view kByDirection = "device, port, netdev, direction";
inline constexpr std::string_view kByPriority = "device, port, netdev, priority";
inline constexpr std::string_view kByBoth = "device, port, netdev, direction, priority";
inline constexpr std::string_view kByOperation = "device, port, netdev, op";
inline constexpr std::string_view kByTraffic = "device, port, netdev, direction, traffic";

inline constexpr Metric kPfcFrames =
    counter("rdma_roce_pfc_pause_frames_total", kByBoth,
            "PFC frames: rx, the switch pauses this port; tx, this port pauses the switch. ice counts XOFF "
            "only; ionic gives one sum, with no priority.");
inline constexpr Metric kPfcDuration =
    counter("rdma_roce_pfc_pause_duration_total", kByBoth, "Microseconds for which PFC paused a priority.");
inline constexpr Metric kPfcTransitions = counter("rdma_roce_pfc_pause_transitions_total", kByBoth,
                                                  "Changes of a priority between paused and running.");
inline constexpr Metric kPauseFrames = counter("rdma_netdev_global_pause_frames_total", kByDirection,
                                               "IEEE 802.3x frames, which pause the whole link.");
inline constexpr Metric kPauseDuration = counter("rdma_netdev_global_pause_duration_total", kByDirection,
                                                 "Microseconds for which the whole link was paused.");
inline constexpr Metric kPauseTransitions = counter("rdma_netdev_global_pause_transitions_total", kPlain,
                                                    "Times that the switch let the paused link run again.");
inline constexpr Metric kPauseStorms = counter(
    "rdma_netdev_pause_storm_events_total", "device, port, netdev, severity",
    "Times that the adapter paused the switch for long (warning), or so long that it gave up (error).");

inline constexpr Metric kBufferDiscards = counter("rdma_netdev_prio_buf_discard_total", kByPriority,
                                                  "Packets dropped for lack of a host's receive buffer.");
inline constexpr Metric kCongestionDiscards = counter("rdma_netdev_prio_cong_discard_total", kByPriority,
                                                      "Packets dropped because a host was congested.");
inline constexpr Metric kPriorityDiscards = counter("rdma_netdev_prio_discards_total", kByPriority,
                                                    "Packets dropped for lack of the port's receive buffer.");
inline constexpr Metric kEcnMarked = counter("rdma_netdev_prio_ecn_marked_total", kByPriority,
                                             "Packets that this adapter itself marked with ECN.");
inline constexpr Metric kDeviceOutOfBuffer = counter(
    "rdma_netdev_dev_out_of_buffer_total", kPlain, "Times that a queue of the adapter's own had no buffer.");
inline constexpr Metric kReceiveOutOfBuffer = counter("rdma_netdev_rx_out_of_buffer_total", kPlain,
                                                      "Times that an Ethernet receive queue had no buffer.");
inline constexpr Metric kReceiveDiscards =
    counter("rdma_netdev_rx_discards_phy_total", kPlain, "Received packets that the physical port dropped.");
inline constexpr Metric kTransmitDiscards =
    counter("rdma_netdev_tx_discards_phy_total", kPlain, "Outgoing packets that the physical port dropped.");
inline constexpr Metric kVportBytes = counter("rdma_netdev_vport_rdma_bytes_total", kByTraffic,
                                              "RDMA bytes of this function, without its virtual functions.");
inline constexpr Metric kVportPackets =
    counter("rdma_netdev_vport_rdma_packets_total", kByTraffic,
            "RDMA packets of this function, without its virtual functions.");

inline constexpr Metric kReceivedBits =
    counter("rdma_phy_received_total", kPlain, "Bits received: the divisor of a bit error rate.");
inline constexpr Metric kCorrectedBits =
    counter("rdma_phy_corrected_total", kPlain, "Bits that FEC corrected.");
inline constexpr Metric kLaneErrors =
    counter("rdma_phy_rx_err_lane_total", "device, port, netdev, lane", "Errors on one lane, before FEC.");
inline constexpr Metric kSymbolErrors =
    counter("rdma_phy_rx_pcs_symbol_err_total", kPlain, "Symbol errors that FEC did not correct.");
inline constexpr Metric kCorrectedBlocks =
    counter("rdma_phy_fec_corrected_blocks_total", kPlain, "Blocks that FEC corrected.");
inline constexpr Metric kUncorrectableBlocks =
    counter("rdma_phy_fec_uncorrectable_blocks_total", kPlain, "Blocks that FEC could not correct.");
inline constexpr Metric kCrcErrors =
    counter("rdma_phy_rx_crc_errors_total", kPlain, "Frames dropped for a bad checksum.");
inline constexpr Metric kLinkDown =
    counter("rdma_phy_link_down_events_total", kPlain, "Times that the physical link went down.");

inline constexpr Metric kStalledPercent =
    gauge("rdma_pcie_outbound_stalled_percent", kByOperation,
          "The share of the last second in which the adapter's PCIe reads (rd) or writes (wr) had to wait.");
inline constexpr Metric kStalledSeconds = counter("rdma_pcie_outbound_stalled_seconds_total", kByOperation,
                                                  "Seconds in which that share was above 30%.");
inline constexpr Metric kPcieOverflows = counter("rdma_pcie_outbound_buffer_overflow_total", kPlain,
                                                 "Packets dropped because PCIe could not take them.");
inline constexpr Metric kPcieErrors = counter("rdma_pcie_signal_integrity_total", kByDirection,
                                              "Times that the PCIe link had to recover from errors.");

inline constexpr Metric kStatistic =
    counter("rdma_netdev_statistic_total", "device, port, netdev, name",
            "A statistic that collectors.ethtool.statistics asks for, as the driver names and gives it.");

}  // namespace collectors::ethtool
