# Optional: node_exporter's node_infiniband_* series, made from rdma-exporter's. See docs/migrating.md.
# Turn node_exporter's own off (--no-collector.infiniband), or every sum() doubles.
groups:
  - name: rdma-as-node-exporter
    rules:
      - record: node_infiniband_info
        expr: group without (node_guid, pci_addr) (rdma_device_info)
      - record: node_infiniband_state_id
        expr: rdma_port_state_id
      - record: node_infiniband_physical_state_id
        expr: rdma_port_physical_state_id
      - record: node_infiniband_rate_bytes_per_second
        expr: rdma_port_rate_bytes_per_second

      # counters/
      - record: node_infiniband_port_data_received_bytes_total
        expr: rdma_port_rcv_data_total * 4
      - record: node_infiniband_port_data_transmitted_bytes_total
        expr: rdma_port_xmit_data_total * 4
      - record: node_infiniband_port_packets_received_total
        expr: rdma_port_rcv_packets_total
      - record: node_infiniband_port_packets_transmitted_total
        expr: rdma_port_xmit_packets_total
      - record: node_infiniband_unicast_packets_received_total
        expr: rdma_unicast_rcv_packets_total
      - record: node_infiniband_unicast_packets_transmitted_total
        expr: rdma_unicast_xmit_packets_total
      - record: node_infiniband_multicast_packets_received_total
        expr: rdma_multicast_rcv_packets_total
      - record: node_infiniband_multicast_packets_transmitted_total
        expr: rdma_multicast_xmit_packets_total
      - record: node_infiniband_port_errors_received_total
        expr: rdma_port_rcv_errors_total
      - record: node_infiniband_port_discards_received_total
        expr: rdma_port_rcv_discards_total
      - record: node_infiniband_port_discards_transmitted_total
        expr: rdma_port_xmit_discards_total
      - record: node_infiniband_port_constraint_errors_received_total
        expr: rdma_port_rcv_constraint_errors_total
      - record: node_infiniband_port_constraint_errors_transmitted_total
        expr: rdma_port_xmit_constraint_errors_total
      - record: node_infiniband_port_receive_remote_physical_errors_total
        expr: rdma_port_rcv_remote_physical_errors_total
      - record: node_infiniband_port_receive_switch_relay_errors_total
        expr: rdma_port_rcv_switch_relay_errors_total
      - record: node_infiniband_port_transmit_wait_total
        expr: rdma_port_xmit_wait_total
      - record: node_infiniband_vl15_dropped_total
        expr: rdma_vl15_dropped_total
      - record: node_infiniband_symbol_error_total
        expr: rdma_symbol_error_total
      - record: node_infiniband_link_downed_total
        expr: rdma_link_downed_total
      - record: node_infiniband_link_error_recovery_total
        expr: rdma_link_error_recovery_total
      - record: node_infiniband_local_link_integrity_errors_total
        expr: rdma_local_link_integrity_errors_total
      - record: node_infiniband_excessive_buffer_overrun_errors_total
        expr: rdma_excessive_buffer_overrun_errors_total

      # counters_ext/
      - record: node_infiniband_legacy_data_received_bytes_total
        expr: rdma_port_rcv_data_64_total * 4
      - record: node_infiniband_legacy_data_transmitted_bytes_total
        expr: rdma_port_xmit_data_64_total * 4
      - record: node_infiniband_legacy_packets_received_total
        expr: rdma_port_rcv_packets_64_total
      - record: node_infiniband_legacy_packets_transmitted_total
        expr: rdma_port_xmit_packets_64_total
      - record: node_infiniband_legacy_unicast_packets_received_total
        expr: rdma_port_unicast_rcv_packets_total
      - record: node_infiniband_legacy_unicast_packets_transmitted_total
        expr: rdma_port_unicast_xmit_packets_total
      - record: node_infiniband_legacy_multicast_packets_received_total
        expr: rdma_port_multicast_rcv_packets_total
      - record: node_infiniband_legacy_multicast_packets_transmitted_total
        expr: rdma_port_multicast_xmit_packets_total

      # hw_counters/
      - record: node_infiniband_duplicate_requests_packets_total
        expr: rdma_duplicate_request_total
      - record: node_infiniband_implied_nak_seq_errors_total
        expr: rdma_implied_nak_seq_err_total
      - record: node_infiniband_local_ack_timeout_errors_total
        expr: rdma_local_ack_timeout_err_total
      - record: node_infiniband_out_of_buffer_drops_total
        expr: rdma_out_of_buffer_total
      - record: node_infiniband_out_of_sequence_packets_received_total
        expr: rdma_out_of_sequence_total
      - record: node_infiniband_packet_sequence_errors_total
        expr: rdma_packet_seq_err_total
      - record: node_infiniband_rnr_nak_retry_packets_received_total
        expr: rdma_rnr_nak_retry_err_total
      - record: node_infiniband_np_cnp_packets_sent_total
        expr: rdma_np_cnp_sent_total
      - record: node_infiniband_np_ecn_marked_roce_packets_received_total
        expr: rdma_np_ecn_marked_roce_packets_total
      - record: node_infiniband_rp_cnp_packets_handled_total
        expr: rdma_rp_cnp_handled_total
      - record: node_infiniband_rp_cnp_ignored_packets_received_total
        expr: rdma_rp_cnp_ignored_total
      - record: node_infiniband_req_cqes_errors_total
        expr: rdma_req_cqe_error_total
      - record: node_infiniband_resp_cqes_errors_total
        expr: rdma_resp_cqe_error_total
      - record: node_infiniband_req_cqes_flush_errors_total
        expr: rdma_req_cqe_flush_error_total
      - record: node_infiniband_resp_cqes_flush_errors_total
        expr: rdma_resp_cqe_flush_error_total
      - record: node_infiniband_req_remote_invalid_request_errors_total
        expr: rdma_req_remote_invalid_request_total
      - record: node_infiniband_resp_local_length_errors_total
        expr: rdma_resp_local_length_error_total
      - record: node_infiniband_req_remote_access_errors_total
        expr: rdma_req_remote_access_errors_total
      - record: node_infiniband_resp_remote_access_errors_total
        expr: rdma_resp_remote_access_errors_total
      - record: node_infiniband_rx_dct_connect_requests_total
        expr: rdma_rx_dct_connect_total
      - record: node_infiniband_rx_icrc_encapsulated_errors_total
        expr: rdma_rx_icrc_encapsulated_total
      - record: node_infiniband_rx_atomic_requests_total
        expr: rdma_rx_atomic_requests_total
      - record: node_infiniband_rx_read_requests_total
        expr: rdma_rx_read_requests_total
      - record: node_infiniband_rx_write_requests_total
        expr: rdma_rx_write_requests_total
      - record: node_infiniband_roce_adp_retransmits_total
        expr: rdma_roce_adp_retrans_total
      - record: node_infiniband_roce_adp_retransmits_timeout_total
        expr: rdma_roce_adp_retrans_to_total
      - record: node_infiniband_roce_slow_restart_cnps_total
        expr: rdma_roce_slow_restart_cnps_total
      # No slip: node_exporter's roce_slow_restart is the kernel's roce_slow_restart_trans.
      - record: node_infiniband_roce_slow_restart_used_total
        expr: rdma_roce_slow_restart_total
      - record: node_infiniband_roce_slow_restart_total
        expr: rdma_roce_slow_restart_trans_total
