# Recording rules for rdma-exporter. alerts.yaml and the dashboards need them.
#
# Two habits keep them cheap on a large fleet:
# - Series that tell of trouble exist only while there is trouble (`> 0`).
# - A rule named last_* remembers by reading its own last value, where a look back over days would read millions of
#   samples at each evaluation. It forgets if Prometheus is stopped for over an hour.
groups:
  - name: rdma-hosts
    interval: 1m
    rules:
      - record: rdma:exporter_last_seen:timestamp_seconds
        expr: |-
          group without (version) (rdma_exporter_build_info) * time()
            or last_over_time(rdma:exporter_last_seen:timestamp_seconds[1h]) > time() - 86400
      - record: rdma:exporter_down:info
        expr: group without () (up == 0 and on (job, instance) rdma:exporter_last_seen:timestamp_seconds)

      # By PCI address, so that a new name is the same adapter.
      - record: rdma:device_last_seen:timestamp_seconds
        expr: |-
          topk by (job, instance, pci_addr) (1,
            timestamp(rdma_device_present) and rdma_device_present == 1
              or last_over_time(rdma:device_last_seen:timestamp_seconds[1h]) > time() - 86400)
      # The exporter knows only the adapters that it has seen since it started. The second part is for a reboot,
      # unless the adapter could be hidden in a pod.
      - record: rdma:device_gone:info
        expr: |-
          group without () (
            rdma_device_present == 0
              or (rdma:device_last_seen:timestamp_seconds < on (job, instance) group_left process_start_time_seconds
                    unless on (job, instance, pci_addr) rdma_device_present)
                 and on (job, instance) rdma_scrape_collector_success{collector="ports"} == 1
                 unless on (job, instance) rdma_netns_blind == 1)

      # Virtual functions are left out: they follow their pods, and their physical port has a series of its own.
      - record: rdma:port_active:info
        expr: |-
          group without (netdev, link_layer, state, phys_state, link_width, link_speed, is_vf, pf_device) (
            rdma_port_info{state=~"ACTIVE.*", is_vf!="true"})
      - record: rdma:port_last_active:timestamp_seconds
        expr: |-
          rdma:port_active:info * time()
            or last_over_time(rdma:port_last_active:timestamp_seconds[1h]) > time() - 7 * 86400
      - record: rdma:port_down:seconds
        expr: |-
          (time() - rdma:port_last_active:timestamp_seconds)
            and on (job, instance, device, port, pci_addr) rdma_port_info{state=~"DOWN|INIT|ARMED"}
      # On Ethernet a drop is two changes of the carrier. increase() could stretch the one at boot into two.
      - record: rdma:port_link_drops:increase10m
        expr: |-
          max without (netdev) (
            increase(rdma_link_downed_total[10m]) > 0
              or floor((rdma_port_state_changes_total - min_over_time(rdma_port_state_changes_total[10m])) / 2) > 0)
            unless on (job, instance, netns, device, port) rdma_port_info{is_vf="true"}

      # A port that is down reports a rate all the same, which can be above its real one.
      - record: rdma:port_active_rate:bytes_per_second
        expr: rdma:port_active:info * ignoring (pci_addr) group_left rdma_port_rate_bytes_per_second > 0
      - record: rdma:port_slow:ratio
        expr: rdma:port_active_rate:bytes_per_second / last_over_time(rdma:port_active_rate:max7d[1h]) < 1
      - record: rdma:pcie_link:transfers_per_second
        expr: |-
          group without (node_guid, firmware_version, board_id, hca_type) (rdma_device_info)
            * ignoring (pci_addr) group_left () (rdma_pcie_link_width_lanes * rdma_pcie_link_transfers_per_second)
      - record: rdma:pcie_link_slow:ratio
        expr: rdma:pcie_link:transfers_per_second / last_over_time(rdma:pcie_link:max7d[1h]) < 1

      - record: rdma:port_transmit_bytes:rate5m
        expr: rate(rdma_port_transmit_bytes_total[5m])
      - record: rdma:fleet_transmit_bytes:rate5m
        expr: sum by (job) (rdma:port_transmit_bytes:rate5m)
      - record: rdma:port_utilisation:ratio5m
        expr: |-
          group without (netdev, state, phys_state, link_width, pci_addr, is_vf, pf_device) (
            rdma_port_info{state="ACTIVE", is_vf!="true"})
            * ignoring (link_layer, link_speed) group_left ()
              (rdma:port_transmit_bytes:rate5m / (rdma_port_rate_bytes_per_second > 0))
      # The duration is in microseconds.
      - record: rdma:port_paused:ratio2m
        expr: rate(rdma_roce_pfc_pause_duration_total[2m]) / 1e6 > 0

      # After mlx5's three retransmit counters come those of bnxt_re, EFA, ionic and hfi1.
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_symbol_error_total[5m]) > 0
        labels: {class: link, name: symbol_error}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_port_rcv_errors_total[5m]) > 0
        labels: {class: link, name: port_rcv_errors}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_link_error_recovery_total[5m]) > 0
        labels: {class: link, name: link_error_recovery}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_local_link_integrity_errors_total[5m]) > 0
        labels: {class: link, name: local_link_integrity_errors}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_excessive_buffer_overrun_errors_total[5m]) > 0
        labels: {class: link, name: excessive_buffer_overrun_errors}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_phy_rx_crc_errors_total[5m]) > 0
        labels: {class: link, name: phy_rx_crc_errors}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_port_xmit_discards_total[5m]) > 0
        labels: {class: discard, name: port_xmit_discards}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_out_of_buffer_total[5m]) > 0
        labels: {class: discard, name: out_of_buffer}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_local_ack_timeout_err_total[5m]) > 0
        labels: {class: retransmit, name: local_ack_timeout_err}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_packet_seq_err_total[5m]) > 0
        labels: {class: retransmit, name: packet_seq_err}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_roce_adp_retrans_total[5m]) > 0
        labels: {class: retransmit, name: roce_adp_retrans}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_to_retransmits_total[5m]) > 0
        labels: {class: retransmit, name: to_retransmits}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_retrans_pkts_total[5m]) > 0
        labels: {class: retransmit, name: retrans_pkts}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_tx_rdma_retx_pkts_total[5m]) > 0
        labels: {class: retransmit, name: tx_rdma_retx_pkts}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_rcresend_total[5m]) > 0
        labels: {class: retransmit, name: rcresend}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_req_transport_retries_exceeded_total[5m]) > 0
        labels: {class: failure, name: req_transport_retries_exceeded}
      - record: rdma:port_errors:increase5m
        expr: increase(rdma_req_cqe_error_total[5m]) > 0
        labels: {class: failure, name: req_cqe_error}

  # A week of samples is cheap to read at this interval.
  - name: rdma-hosts-history
    interval: 15m
    rules:
      - record: rdma:port_active_rate:max15m
        expr: max_over_time(rdma:port_active_rate:bytes_per_second[15m])
      - record: rdma:port_active_rate:max7d
        expr: max_over_time(rdma:port_active_rate:max15m[7d])
      - record: rdma:pcie_link:max15m
        expr: max_over_time(rdma:pcie_link:transfers_per_second[15m])
      - record: rdma:pcie_link:max7d
        expr: max_over_time(rdma:pcie_link:max15m[7d])

  - name: rdma-workloads
    interval: 1m
    rules:
      # An owner's count is in one of the two, and moves between them as it is exact or not.
      - record: rdma:workload_qps:sum
        expr: sum without (kind) (rdma_workload_resources{kind="qp"}) or rdma_workload_estimated_qps
      - record: rdma:host_workload_qps:sum
        expr: sum without (device) (rdma:workload_qps:sum)
      - record: rdma:host_workload_mr_bytes:sum
        expr: sum without (device) (rdma_workload_mr_bytes)
      - record: rdma:workload_transmit_bytes:rate5m
        expr: rate(rdma_qp_tx_bytes_total[5m]) > 0
      - record: rdma:workload_receive_bytes:rate5m
        expr: rate(rdma_qp_rx_bytes_total[5m]) > 0
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_local_ack_timeout_err_total[5m]) > 0
        labels: {class: retransmit, name: local_ack_timeout_err}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_packet_seq_err_total[5m]) > 0
        labels: {class: retransmit, name: packet_seq_err}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_roce_adp_retrans_total[5m]) > 0
        labels: {class: retransmit, name: roce_adp_retrans}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_out_of_sequence_total[5m]) > 0
        labels: {class: retransmit, name: out_of_sequence}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_out_of_buffer_total[5m]) > 0
        labels: {class: receiver, name: out_of_buffer}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_rnr_nak_retry_err_total[5m]) > 0
        labels: {class: receiver, name: rnr_nak_retry_err}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_req_transport_retries_exceeded_total[5m]) > 0
        labels: {class: failure, name: req_transport_retries_exceeded}
      - record: rdma:workload_errors:increase5m
        expr: increase(rdma_qp_req_cqe_error_total[5m]) > 0
        labels: {class: failure, name: req_cqe_error}

  - name: infiniband-fabric
    interval: 1m
    rules:
      # One series for each end of a cable, which stays while the cable is out: that is when its far end is wanted.
      - record: infiniband:cable_last_seen:timestamp_seconds
        expr: |-
          topk by (guid, port) (1,
            group without (instance, switch, hca, uplink_lid) (
              label_join({__name__=~"infiniband_(switch|hca)_uplink_info"}, "node", "", "switch", "hca")) * time()
              or last_over_time(infiniband:cable_last_seen:timestamp_seconds[1h]) > time() - 7 * 86400)
      # A cable whose far end is active at another port was moved, and is not down.
      - record: infiniband:cable_down:seconds
        expr: |-
          (time() - infiniband:cable_last_seen:timestamp_seconds)
            and on (guid, port) infiniband_switch_port_state == 0
            unless on (uplink_guid, uplink_port)
              (infiniband_switch_uplink_info and on (guid, port) infiniband_switch_port_state == 1)
      # A host's port, with the switch port that it is cabled to.
      - record: rdma:port_cable:info
        expr: |-
          group without (node_guid, firmware_version, board_id, hca_type, pci_addr) (
            label_replace(rdma_device_info, "guid", "$1", "node_guid", "(.+)"))
            * ignoring (guid, port) group_right (guid) group without () (rdma_port_state_id)
            * on (guid, port) group_left (uplink, uplink_guid, uplink_port)
              (infiniband:cable_last_seen:timestamp_seconds ^ 0)

      - record: infiniband:port_utilisation:ratio5m
        expr: |-
          rate({__name__=~"infiniband_(switch|hca)_port_transmit_data_bytes_total"}[5m])
            / on (job, instance, guid, port) group_left
              max by (job, instance, guid, port) ({__name__=~"infiniband_(switch|hca)_port_rate_bytes_per_second"})
      - record: infiniband:fabric_transmit_bytes:rate5m
        expr: sum by (job) (max without (instance) (rate(infiniband_hca_port_transmit_data_bytes_total[5m])))
      - record: infiniband:port_transmit_wait:rate5m
        expr: rate({__name__=~"infiniband_(switch|hca)_port_transmit_wait_total"}[5m]) > 0
      - record: infiniband:fabric_congested_ports:count
        expr: |-
          count by (job) (max without (instance) (infiniband:port_transmit_wait:rate5m) > 1e6)
            or 0 * count by (job) (infiniband_fabric_ports_read)

      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_symbol_error_total"}[5m]) > 0
        labels: {class: link, name: symbol_error}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_receive_errors_total"}[5m]) > 0
        labels: {class: link, name: receive_errors}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_link_error_recovery_total"}[5m]) > 0
        labels: {class: link, name: link_error_recovery}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_local_link_integrity_errors_total"}[5m]) > 0
        labels: {class: link, name: local_link_integrity_errors}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_excessive_buffer_overrun_errors_total"}[5m]) > 0
        labels: {class: link, name: excessive_buffer_overrun_errors}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_link_downed_total"}[5m]) > 0
        labels: {class: drop, name: link_downed}
      - record: infiniband:port_errors:increase5m
        expr: increase({__name__=~"infiniband_(switch|hca)_port_transmit_discards_total"}[5m]) > 0
        labels: {class: discard, name: transmit_discards}
