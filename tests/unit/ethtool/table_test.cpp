#include "collectors/ethtool/table.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

namespace collectors::ethtool {
namespace {

std::string series_of(std::string_view name) {
  const auto meaning = look_up(name);
  if (!meaning) return "";
  std::string text{meaning->metric->name};
  for (const Label& label : {meaning->direction, meaning->detail}) {
    if (!label.value.empty()) text += fmt::format(" {}={}", label.name, label.value);
  }
  return text;
}

// Names are as Linux 6.12 spells them. Those with no series look like one that has, and would count twice or
// count something else.
void expect_series(const std::map<std::string_view, std::string_view>& expected) {
  for (const auto& [name, series] : expected) EXPECT_EQ(series_of(name), series) << name;
}

TEST(Table, KnowsMlx5) {
  expect_series({
      {"rx_prio3_pause", "rdma_roce_pfc_pause_frames_total direction=rx priority=3"},
      {"tx_prio0_pause", "rdma_roce_pfc_pause_frames_total direction=tx priority=0"},
      {"tx_prio7_pause_duration", "rdma_roce_pfc_pause_duration_total direction=tx priority=7"},
      {"rx_prio3_pause_transition", "rdma_roce_pfc_pause_transitions_total direction=rx priority=3"},
      {"tx_global_pause", "rdma_netdev_global_pause_frames_total direction=tx"},
      {"rx_global_pause_duration", "rdma_netdev_global_pause_duration_total direction=rx"},
      {"rx_global_pause_transition", "rdma_netdev_global_pause_transitions_total"},
      {"tx_pause_storm_warning_events", "rdma_netdev_pause_storm_events_total severity=warning"},
      {"tx_pause_storm_error_events", "rdma_netdev_pause_storm_events_total severity=error"},
      {"rx_prio1_buf_discard", "rdma_netdev_prio_buf_discard_total priority=1"},
      {"rx_prio2_cong_discard", "rdma_netdev_prio_cong_discard_total priority=2"},
      {"rx_prio3_discards", "rdma_netdev_prio_discards_total priority=3"},
      {"rx_prio4_marked", "rdma_netdev_prio_ecn_marked_total priority=4"},
      {"dev_out_of_buffer", "rdma_netdev_dev_out_of_buffer_total"},
      {"rx_out_of_buffer", "rdma_netdev_rx_out_of_buffer_total"},
      {"rx_discards_phy", "rdma_netdev_rx_discards_phy_total"},
      {"tx_discards_phy", "rdma_netdev_tx_discards_phy_total"},
      {"rx_vport_rdma_unicast_bytes", "rdma_netdev_vport_rdma_bytes_total direction=rx traffic=unicast"},
      {"tx_vport_rdma_multicast_bytes", "rdma_netdev_vport_rdma_bytes_total direction=tx traffic=multicast"},
      {"tx_vport_rdma_unicast_packets", "rdma_netdev_vport_rdma_packets_total direction=tx traffic=unicast"},
      {"rx_vport_rdma_multicast_packets",
       "rdma_netdev_vport_rdma_packets_total direction=rx traffic=multicast"},
      {"rx_bits_phy", "rdma_phy_received_total"},
      {"rx_corrected_bits_phy", "rdma_phy_corrected_total"},
      {"rx_err_lane_2_phy", "rdma_phy_rx_err_lane_total lane=2"},
      {"rx_pcs_symbol_err_phy", "rdma_phy_rx_pcs_symbol_err_total"},
      {"rx_crc_errors_phy", "rdma_phy_rx_crc_errors_total"},
      {"link_down_events_phy", "rdma_phy_link_down_events_total"},
      {"outbound_pci_stalled_rd", "rdma_pcie_outbound_stalled_percent op=rd"},
      {"outbound_pci_stalled_wr", "rdma_pcie_outbound_stalled_percent op=wr"},
      {"outbound_pci_stalled_rd_events", "rdma_pcie_outbound_stalled_seconds_total op=rd"},
      {"outbound_pci_stalled_wr_events", "rdma_pcie_outbound_stalled_seconds_total op=wr"},
      {"outbound_pci_buffer_overflow", "rdma_pcie_outbound_buffer_overflow_total"},
      {"tx_pci_signal_integrity", "rdma_pcie_signal_integrity_total direction=tx"},
      {"rx_pause_ctrl_phy", ""},
      {"rx_prio3_packets", ""},
      {"rx_symbol_err_phy", ""},
      {"rx63_packets", ""},
  });
}

TEST(Table, KnowsBnxt) {
  expect_series({
      {"rx_pfc_ena_frames_pri3", "rdma_roce_pfc_pause_frames_total direction=rx priority=3"},
      {"pfc_pri5_tx_duration_us", "rdma_roce_pfc_pause_duration_total direction=tx priority=5"},
      {"pfc_pri0_rx_transitions", "rdma_roce_pfc_pause_transitions_total direction=rx priority=0"},
      {"tx_pause_frames", "rdma_netdev_global_pause_frames_total direction=tx"},
      {"rx_stat_discard", "rdma_netdev_rx_discards_phy_total"},
      {"tx_stat_discard", "rdma_netdev_tx_discards_phy_total"},
      {"rx_bits", "rdma_phy_received_total"},
      {"rx_corrected_bits", "rdma_phy_corrected_total"},
      {"rx_pcs_symbol_err", "rdma_phy_rx_pcs_symbol_err_total"},
      {"rx_fec_corrected_blocks", "rdma_phy_fec_corrected_blocks_total"},
      {"rx_fec_uncorrectable_blocks", "rdma_phy_fec_uncorrectable_blocks_total"},
      {"rx_fcs_err_frames", "rdma_phy_rx_crc_errors_total"},
      {"link_down_events", "rdma_phy_link_down_events_total"},
      {"rx_pfc_frames", ""},
      {"tx_fcs_err_frames", ""},
      {"rx_discard_packets_cos3", ""},
      {"[0]: rx_discards", ""},
  });
}

TEST(Table, KnowsIce) {
  expect_series({
      {"tx_priority_3_xoff.nic", "rdma_roce_pfc_pause_frames_total direction=tx priority=3"},
      {"link_xoff_rx.nic", "rdma_netdev_global_pause_frames_total direction=rx"},
      {"rx_dropped.nic", "rdma_netdev_rx_discards_phy_total"},
      {"rx_crc_errors.nic", "rdma_phy_rx_crc_errors_total"},
      {"tx_priority_3_xon.nic", ""},
      {"link_xon_rx.nic", ""},
  });
}

TEST(Table, KnowsIonic) {
  expect_series({
      {"frames_rx_pripause", "rdma_roce_pfc_pause_frames_total direction=rx"},
      {"tx_pripause_6_1us_count", "rdma_roce_pfc_pause_duration_total direction=tx priority=6"},
      {"frames_tx_pause", "rdma_netdev_global_pause_frames_total direction=tx"},
      {"rx_pause_1us_count", "rdma_netdev_global_pause_duration_total direction=rx"},
      {"frames_rx_dropped", "rdma_netdev_rx_discards_phy_total"},
      {"frames_rx_bad_fcs", "rdma_phy_rx_crc_errors_total"},
      {"frames_rx_pri_3", ""},
      {"rx_0_dropped", ""},
  });
}

TEST(Table, TakesOnlyWholeNames) {
  for (const char* name :
       {"", "r", "rx_prio", "rx_prio#_pause", "@_global_pause", "rx_prio10_pause", "ax_global_pause"}) {
    EXPECT_EQ(series_of(name), "") << name;
  }
}

}  // namespace
}  // namespace collectors::ethtool
