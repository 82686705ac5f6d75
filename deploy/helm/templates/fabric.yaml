{{- with .Values.fabric }}
{{- if .enabled }}
{{- if eq (empty .deviceResource) (not .privileged) }}
  {{- fail "the fabric pod must open /dev/infiniband, which a mount alone does not allow: set either fabric.deviceResource or fabric.privileged" }}
{{- end }}
{{- if not (or .deviceResource .nodeSelector .affinity) }}
  {{- fail "set fabric.nodeSelector or fabric.affinity to nodes of one InfiniBand subnet" }}
{{- end }}
{{- if eq (int .port) (int $.Values.port) }}
  {{- fail "fabric.port must differ from port, as both are on the node's address" }}
{{- end }}

{{- $config := deepCopy .config }}
{{- $files := dict }}
{{- $mounts := list }}
{{- with .nodeNameMap }}
  {{- $_ := set $files "node-name-map" . }}
  {{- $_ := set $config "node_name_map" "/etc/rdma-exporter/node-name-map" }}
{{- end }}
{{- with .mKeySecret }}
  {{- $_ := set $config "m_key_file" "/etc/rdma-exporter-fabric/m_key" }}
  {{- $mounts = append $mounts (dict "name" "m-key" "path" "/etc/rdma-exporter-fabric" "secret" (dict "secretName" . "defaultMode" 0440)) }}
{{- end }}
{{- if .privileged }}
  {{- /* The container's own /dev would miss the nodes that a driver reload makes. */}}
  {{- $mounts = append $mounts (dict "name" "devices" "path" "/dev/infiniband" "hostPath" (dict "path" "/dev/infiniband" "type" "Directory")) }}
{{- end }}
{{- $_ := set $files "config.yaml" (dict "collectors" (dict "fabric" $config) | toYaml) }}

{{- $args := list "--collector.disable-defaults" "--collector.fabric" (printf "--collector.fabric.shard=$(SHARD)/%d" (int .shards)) }}
{{- /* Before that version there is no such label. */}}
{{- include "rdma-exporter.needsKubernetes" (dict "root" $ "value" "fabric.enabled" "version" "1.28") }}
{{- $index := dict "fieldRef" (dict "fieldPath" "metadata.labels['apps.kubernetes.io/pod-index']") }}
{{- /* The umad nodes belong to root. */}}
{{- $pods := dict "root" $ "component" "fabric" "values" . "files" $files
      "args" $args "env" (list (dict "name" "SHARD" "valueFrom" $index)) "mounts" $mounts
      "capabilities" list "asRoot" true "privileged" .privileged "hostPID" false }}
{{- include "rdma-exporter.configMap" $pods }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" $ "suffix" "fabric") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "rdma-exporter.selector" $ | nindent 4 }}
    app.kubernetes.io/component: fabric
  ports:
    - {name: fabric, port: {{ int .port }}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" $ "suffix" "fabric") | nindent 2 }}
spec:
  serviceName: {{ include "rdma-exporter.name" $ }}-fabric
  replicas: {{ int .shards }}
  podManagementPolicy: Parallel
  {{- include "rdma-exporter.pods" $pods | nindent 2 }}
{{- end }}
{{- end }}
