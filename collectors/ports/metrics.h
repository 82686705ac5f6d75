#pragma once

#include "collectors/core/metric.h"

namespace collectors::ports {

inline constexpr Metric kDevices = gauge("rdma_devices", "", "RDMA devices that the configuration selects.");
inline constexpr Metric kDeviceInfo =
    gauge("rdma_device_info", "device, node_guid, firmware_version, board_id, hca_type, pci_addr",
          "Always 1. node_guid joins the adapter to the fabric's guid.");
inline constexpr Metric kPortInfo = gauge(
    "rdma_port_info",
    "device, port, netdev, link_layer, state, phys_state, link_width, link_speed, pci_addr, is_vf, pf_device",
    "Always 1. The port's state and identity, as text.");
inline constexpr Metric kState = gauge("rdma_port_state_id", "device, port",
                                       "Logical state: 1 down, 2 init, 3 armed, 4 active, 5 active defer.");
inline constexpr Metric kPhysicalState =
    gauge("rdma_port_physical_state_id", "device, port",
          "Physical state: 1 sleep, 2 polling, 3 disabled, 4 training, 5 link up, 6 error recovery, 7 test.");
inline constexpr Metric kRate =
    gauge("rdma_port_rate_bytes_per_second", "device, port", "The link's nominal rate.");
inline constexpr Metric kWidth =
    gauge("rdma_port_link_width_lanes", "device, port", "The link's active lanes.");
inline constexpr Metric kReceivedBytes = counter("rdma_port_receive_bytes_total", "device, port",
                                                 "Bytes received, whatever the driver calls them.");
inline constexpr Metric kTransmittedBytes =
    counter("rdma_port_transmit_bytes_total", "device, port", "Bytes sent, whatever the driver calls them.");
inline constexpr Metric kSaturated =
    gauge("rdma_port_saturated", "device, port, name",
          "1 for a counter stuck at its maximum, which counts nothing until it is cleared.");

}  // namespace collectors::ports
