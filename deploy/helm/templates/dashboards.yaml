{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
{{- $name := base $path | trimSuffix ".json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" $ "suffix" (printf "dashboard-%s" $name) "labels" $.Values.dashboards.labels) | nindent 2 }}
  annotations: {{ toJson $.Values.dashboards.annotations }}
data:
  rdma-{{ $name }}.json: {{ $.Files.Get $path | toJson }}
{{- end }}
{{- end }}
