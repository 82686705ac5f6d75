#include "collectors/fabric/metrics.h"

#include <fmt/core.h>

namespace collectors::fabric {
namespace {

// In the order of umad::Counter.
constexpr auto kCounterNames = std::to_array<CounterName>({
    {"transmit_data_bytes", "Data sent (PortXmitData, which counts words of 4 bytes).", 4},
    {"receive_data_bytes", "Data received (PortRcvData, which counts words of 4 bytes).", 4},
    {"transmit_packets", "Packets sent (PortXmitPkts)."},
    {"receive_packets", "Packets received (PortRcvPkts)."},
    {"unicast_transmit_packets", "Unicast packets sent (PortUnicastXmitPkts)."},
    {"unicast_receive_packets", "Unicast packets received (PortUnicastRcvPkts)."},
    {"multicast_transmit_packets", "Multicast packets sent (PortMulticastXmitPkts)."},
    {"multicast_receive_packets", "Multicast packets received (PortMulticastRcvPkts)."},
    {"transmit_wait", "Ticks in which data waited and none was sent (PortXmitWait). A tick differs by chip."},
    {"symbol_error", "Minor errors on the lanes (SymbolErrorCounter)."},
    {"link_error_recovery", "Times that the link retrained and stayed up (LinkErrorRecoveryCounter)."},
    {"link_downed", "Times that the link failed to retrain and went down (LinkDownedCounter)."},
    {"receive_errors", "Packets received with an error (PortRcvErrors)."},
    {"receive_remote_physical_errors",
     "Packets received that an earlier hop had marked as bad (PortRcvRemotePhysicalErrors)."},
    {"receive_switch_relay_errors", "Packets that could not be forwarded (PortRcvSwitchRelayErrors)."},
    {"transmit_discards", "Packets dropped because the port was down or congested (PortXmitDiscards)."},
    {"transmit_constraint_errors",
     "Packets that a partition or filter kept from being sent (PortXmitConstraintErrors)."},
    {"receive_constraint_errors",
     "Packets that a partition or filter dropped on arrival (PortRcvConstraintErrors)."},
    {"local_link_integrity_errors",
     "Times that physical errors passed their threshold (LocalLinkIntegrityErrors)."},
    {"excessive_buffer_overrun_errors",
     "Times that buffer overruns passed their threshold (ExcessiveBufferOverrunErrors)."},
    {"vl15_dropped", "Subnet management packets dropped for want of buffers (VL15Dropped)."},
    {"qp1_dropped", "General management packets dropped for want of buffers (QP1Dropped)."},
    {"local_physical_errors",
     "Packets received with a physical error (PortLocalPhysicalErrors). Needs error_details."},
    {"malformed_packet_errors",
     "Malformed packets received (PortMalformedPacketErrors). Needs error_details."},
    {"buffer_overrun_errors",
     "Packets lost to a buffer overrun (PortBufferOverrunErrors). Needs error_details."},
    {"dlid_mapping_errors",
     "Packets with no route to their LID (PortDLIDMappingErrors). Needs error_details."},
    {"vl_mapping_errors",
     "Packets with no virtual lane to go on (PortVLMappingErrors). Needs error_details."},
    {"looping_errors", "Packets routed back to their own port (PortLoopingErrors). Needs error_details."},
    {"inactive_discards",
     "Packets dropped as the port was not active (PortInactiveDiscards). Needs error_details."},
    {"neighbor_mtu_discards",
     "Packets too large for the next hop (PortNeighborMTUDiscards). Needs error_details."},
    {"switch_lifetime_discards",
     "Packets that stayed too long in the switch (PortSwLifetimeLimitDiscards). Needs error_details."},
    {"head_of_queue_discards",
     "Packets that stayed too long at the head of a queue (PortSwHOQLifetimeLimitDiscards). Needs "
     "error_details."},
});
static_assert(kCounterNames.size() == umad::kCounters);

constexpr MetricType kGauge = MetricType::kGauge;

}  // namespace

const CounterName& name_of(std::size_t counter) { return kCounterNames.at(counter); }

// In a list of labels, {} is the one that holds the node's name.
NodeMetrics::NodeMetrics(std::string_view node_kind)
    : kind{node_kind},
      info{define(
          kGauge, "info", "guid, {}, lid, type",
          "A node's name, from the node-name map or else its own description. Only a router has a type.")},
      up{define(kGauge, "up", "guid, {}", "1 if the last sweep read the node's counters.")},
      uplink_info{define(kGauge, "uplink_info",
                         "guid, port, {}, uplink, uplink_guid, uplink_type, uplink_port, uplink_lid",
                         "The other end of a port's cable. Its type is SW, CA or RT.")},
      port_state{define(kGauge, "port_state", "guid, port, {}", "1 if the port is active, else 0.")},
      port_info{
          define(kGauge, "port_info", "guid, port, {}, state, width, speed",
                 "A port's state (ACTIVE, ARMED, INIT, DOWN or DISABLED), and its link's width and speed.")},
      rate{define(kGauge, "port_rate_bytes_per_second", "guid, port, {}",
                  "What the link can carry in each direction, net of its line code.")},
      raw_rate{
          define(kGauge, "port_raw_rate_bytes_per_second", "guid, port, {}", "The link's signalling rate.")},
      degraded{define(kGauge, "port_degraded", "guid, port, {}",
                      "1 if the link is narrower or slower than both of its ends support and have enabled.")},
      saturated{
          define(kGauge, "port_saturated", "guid, port, name",
                 "1 for a counter that is stuck at its maximum. Its own series goes within 5 minutes.")},
      clears{define(MetricType::kCounter, "port_clears_total", "guid, port",
                    "Counters of this port seen to be cleared by someone else. Absent until the first.")} {
  for (std::size_t counter = 0; counter < umad::kCounters; ++counter) {
    counters.at(counter) = define(MetricType::kCounter, fmt::format("port_{}_total", name_of(counter).name),
                                  "guid, port", name_of(counter).help);
  }
}

Metric NodeMetrics::define(MetricType type, std::string_view name, std::string_view labels,
                           std::string_view help) {
  return all_.emplace_back(Metric{texts_.emplace_back(fmt::format("infiniband_{}_{}", kind, name)), type,
                                  texts_.emplace_back(fmt::format(fmt::runtime(labels), kind)), help});
}

const NodeMetrics& switch_metrics() {
  static const NodeMetrics metrics{"switch"};
  return metrics;
}

const NodeMetrics& adapter_metrics() {
  static const NodeMetrics metrics{"hca"};
  return metrics;
}

std::vector<Metric> list_metrics() {
  std::vector<Metric> metrics{
      kInfo,       kNodes,         kPortsExpected, kPortsRead,         kSweepDuration, kMads,
      kTimeouts,   kBadReplies,    kDiscoveries,   kDiscoveryDuration, kTopologyAge,   kTopologyComplete,
      kWrongNodes, kOutsideClears, kOwnClears};
  for (const NodeMetrics* kind : {&switch_metrics(), &adapter_metrics()}) {
    metrics.insert(metrics.end(), kind->all().begin(), kind->all().end());
  }
  return metrics;
}

}  // namespace collectors::fabric
