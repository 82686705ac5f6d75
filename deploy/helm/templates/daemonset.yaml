{{- $config := deepCopy .Values.config }}
{{- if .Values.workloadCounters }}
  {{- /* The first match wins, so each of the user's rules needs the mode too. */}}
  {{- $links := append ($config.links | default list) (dict "match" "*") }}
  {{- range $links }}
    {{- if not (hasKey . "auto_mode") }}{{ $_ := set . "auto_mode" (list "type" "pid") }}{{ end }}
  {{- end }}
  {{- $_ := set $config "links" $links }}
{{- end }}

{{- $capabilities := list }}
{{- if $config.links }}
  {{- $capabilities = append $capabilities "NET_ADMIN" }}
{{- end }}
{{- if dig "devices" "other_namespaces" false $config }}
  {{- /* For appArmorProfile. */}}
  {{- include "rdma-exporter.needsKubernetes" (dict "root" . "value" "config.devices.other_namespaces" "version" "1.30") }}
  {{- $capabilities = concat $capabilities (list "SYS_ADMIN" "SYS_PTRACE") }}
{{- end }}

{{- /* No /sys: with hostNetwork the container's own shows the host's devices, and a read-only host path would
       leave the mounts below it, such as the cgroups, writable. */}}
{{- $mounts := list
      (dict "name" "pod-names" "path" "/host/var/log/containers" "hostPath" (dict "path" "/var/log/containers" "type" "DirectoryOrCreate")) }}

{{- /* Kubernetes sets no ambient capabilities, so only root keeps an added one past exec. */}}
{{- $pods := dict "root" . "component" "host" "values" .Values "files" (dict "config.yaml" (toYaml $config))
      "args" (list "--path.rootfs=/host") "mounts" $mounts
      "capabilities" $capabilities "asRoot" (not (empty $capabilities)) "hostPID" true }}
{{- include "rdma-exporter.configMap" $pods }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  {{- include "rdma-exporter.pods" $pods | nindent 2 }}
