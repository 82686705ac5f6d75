{{- with .Values.prometheusRule }}
{{- if .enabled }}
{{- $files := .alerts | ternary (list "recording" "alerts") (list "recording") }}
{{- range .compatibility }}{{ $files = append $files (printf "compatibility/%s" .) }}{{ end }}
{{- range $files }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" $ "suffix" (base . | replace "_" "-") "labels" $.Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $.Files.Get (printf "files/%s.yaml" .) | required "a rule file is missing" | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
