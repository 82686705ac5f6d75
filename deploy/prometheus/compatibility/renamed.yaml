# Optional: the few series that other exporters spell differently. See docs/migrating.md.
groups:
  - name: rdma-as-yuuki-rdma-exporter
    rules:
      - record: rdma_phy_rx_bits_total
        expr: rdma_phy_received_total
      - record: rdma_phy_rx_corrected_bits_total
        expr: rdma_phy_corrected_total
      - record: rdma_optional_counter_enabled
        expr: rdma_optional_enabled
      - record: rdma_qp_counter_mode
        expr: rdma_qp_bind_mode

  - name: rdma-as-treydock-infiniband-exporter
    rules:
      - record: infiniband_switch_port_dli_mapping_errors_total
        expr: infiniband_switch_port_dlid_mapping_errors_total
      - record: infiniband_hca_port_dli_mapping_errors_total
        expr: infiniband_hca_port_dlid_mapping_errors_total
      # One rate for an adapter: that of its fastest port.
      - record: infiniband_hca_rate_bytes_per_second
        expr: max without (port, hca) (infiniband_hca_port_rate_bytes_per_second)
      - record: infiniband_hca_raw_rate_bytes_per_second
        expr: max without (port, hca) (infiniband_hca_port_raw_rate_bytes_per_second)
