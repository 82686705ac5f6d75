#pragma once

#include "collectors/core/metric.h"

namespace collectors::ports {

inline constexpr Metric kDevices = gauge("rdma_devices", "", "RDMA devices that the configuration selects.");
inline constexpr Metric kDeviceInfo =
    gauge("rdma_device_info", "device, node_guid, firmware_version, board_id, hca_type, pci_addr",
          "Always 1. node_guid joins the adapter to the fabric's guid.");
inline constexpr Metric kPresent = gauge("rdma_device_present", "device, pci_addr",
                                         "0 for an adapter that has vanished since the exporter started. "
                                         "Virtual functions made on this host have none.");
inline constexpr Metric kWorkloadInfo = gauge(
    "rdma_device_workload_info", "device, netns, namespace, pod, hpc_job",
    "Always 1. Who has a device that is in another network namespace. All its series have the label netns.");
inline constexpr Metric kExclusive =
    gauge("rdma_netns_exclusive", "",
          "1 if a device shows in one network namespace only, and 0 if it shows in all.");
inline constexpr Metric kBlind =
    gauge("rdma_netns_blind", "", "1 if devices that were moved into pods may have no series.");
inline constexpr Metric kNumaNode =
    gauge("rdma_device_numa_node", "device", "The NUMA node that the adapter is attached to.");
inline constexpr Metric kPcieWidth =
    gauge("rdma_pcie_link_width_lanes", "device", "The PCIe link's lanes, read once a minute.");
inline constexpr Metric kPcieMaxWidth =
    gauge("rdma_pcie_link_max_width_lanes", "device", "The most PCIe lanes that the adapter can use.");
inline constexpr Metric kPcieSpeed = gauge("rdma_pcie_link_transfers_per_second", "device",
                                           "The speed of each PCIe lane, read once a minute.");
inline constexpr Metric kPcieMaxSpeed = gauge("rdma_pcie_link_max_transfers_per_second", "device",
                                              "The highest PCIe speed that the adapter can use.");
inline constexpr Metric kPortInfo = gauge(
    "rdma_port_info",
    "device, port, netdev, link_layer, state, phys_state, link_width, link_speed, pci_addr, is_vf, pf_device",
    "Always 1. The port's state and identity, as text.");
inline constexpr Metric kState = gauge("rdma_port_state_id", "device, port",
                                       "Logical state: 1 down, 2 init, 3 armed, 4 active, 5 active defer.");
inline constexpr Metric kPhysicalState =
    gauge("rdma_port_physical_state_id", "device, port",
          "Physical state: 1 sleep, 2 polling, 3 disabled, 4 training, 5 link up, 6 error recovery, 7 test.");
inline constexpr Metric kStateChanges = counter(
    "rdma_port_state_changes_total", "device, port, netdev",
    "Times that an Ethernet port's interface, or each member of its bond, lost or regained its carrier.");
inline constexpr Metric kRate =
    gauge("rdma_port_rate_bytes_per_second", "device, port", "The link's nominal rate, unless it is down.");
inline constexpr Metric kWidth =
    gauge("rdma_port_link_width_lanes", "device, port", "The link's active lanes, unless it is down.");
inline constexpr Metric kReceivedBytes = counter("rdma_port_receive_bytes_total", "device, port",
                                                 "Bytes received, whatever the driver calls them.");
inline constexpr Metric kTransmittedBytes =
    counter("rdma_port_transmit_bytes_total", "device, port", "Bytes sent, whatever the driver calls them.");
inline constexpr Metric kSaturated =
    gauge("rdma_port_saturated", "device, port, name",
          "1 for a counter stuck at its maximum, which counts nothing until it is cleared.");

}  // namespace collectors::ports
