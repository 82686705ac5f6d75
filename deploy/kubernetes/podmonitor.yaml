# Made by scripts/render-manifests from deploy/helm.
---
# Source: rdma-exporter/templates/podmonitor.yaml
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: rdma-exporter
  namespace: "rdma-exporter"
  labels:
    app.kubernetes.io/name: rdma-exporter
    app.kubernetes.io/instance: "rdma-exporter"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdma-exporter
      app.kubernetes.io/instance: "rdma-exporter"
  podMetricsEndpoints:
    - port: host
      interval: 15s
      scheme: http
      honorLabels: true
      relabelings:
        # A name that survives a rollout, or the alerts that look back in time would resolve.
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
        # These name workloads. A series with no owner must not be blamed on the exporter's pod.
        - action: labeldrop
          regex: namespace|pod|container
