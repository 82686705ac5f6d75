{{- define "rdma-exporter.endpoint" -}}
port: {{ .port }}
interval: {{ .interval }}
scheme: {{ .root.Values.web.tls | ternary "https" "http" }}
honorLabels: true
relabelings:
  # A name that survives a rollout, or the alerts that look back in time would resolve.
  - action: replace
    sourceLabels: [{{ .instance }}]
    targetLabel: instance
  # These name workloads. A series with no owner must not be blamed on the exporter's pod.
  - action: labeldrop
    regex: namespace|pod|container
{{- if and (eq .port "fabric") (not (hasKey .root.Values.podMonitor.endpoint "scrapeTimeout")) }}
scrapeTimeout: {{ .interval }}  # a scrape waits half of it for a sweep
{{- end }}
{{- with .root.Values.podMonitor.endpoint }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- with .Values.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" $ "labels" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "rdma-exporter.selector" $ | nindent 6 }}
  podMetricsEndpoints:
    - {{ include "rdma-exporter.endpoint" (dict "root" $ "port" "host" "interval" .interval "instance" "__meta_kubernetes_pod_node_name") | indent 6 | trim }}
    {{- if $.Values.fabric.enabled }}
    - {{ include "rdma-exporter.endpoint" (dict "root" $ "port" "fabric" "interval" .fabricInterval "instance" "__meta_kubernetes_pod_name") | indent 6 | trim }}
    {{- end }}
{{- end }}
{{- end }}
