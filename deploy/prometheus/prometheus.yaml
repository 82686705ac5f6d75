# A sample configuration for hosts outside Kubernetes: prometheus --config.file=deploy/prometheus/prometheus.yaml
global:
  evaluation_interval: 15s

rule_files:
  - recording.yaml
  - alerts.yaml
  # - compatibility/node_exporter.yaml
  # - compatibility/renamed.yaml

# The rules work with any job names. Their shortest window is 2 minutes, so scrape at least every 30 s.
# Give targets no label that the exporter uses, such as pod, namespace, container, device or port.
scrape_configs:
  - job_name: rdma
    scrape_interval: 15s
    static_configs:
      - targets: [localhost:9879]
    relabel_configs:
      # The host's name alone reads better in an alert, and joins with other exporters.
      - source_labels: [__address__]
        regex: (.+):\d+
        target_label: instance

  # One job for each InfiniBand subnet, with one target, or one for each shard:
  #   rdma-exporter --collector.disable-defaults --collector.fabric --web.listen-address :9880
  - job_name: infiniband
    scrape_interval: 30s
    scrape_timeout: 25s
    static_configs:
      - targets: [] # such as [localhost:9880]
