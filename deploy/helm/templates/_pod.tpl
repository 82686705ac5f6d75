{{/*
The selector and pod template of the DaemonSet and the StatefulSet. Takes:
  root, component, values (the component's), files (its ConfigMap's data),
  args, env, capabilities, asRoot, privileged, hostPID,
  mounts (name, path, and the volume's source)
*/}}
{{- define "rdma-exporter.pods" -}}
{{- $web := .root.Values.web -}}
{{- $image := .root.Values.image -}}
{{- $configMap := dict "name" (printf "%s-%s" (include "rdma-exporter.name" .root) .component) -}}
{{- $mounts := prepend .mounts (dict "name" "config" "path" "/etc/rdma-exporter" "configMap" $configMap) -}}
{{- with $web.secret -}}
  {{- $mounts = append $mounts (dict "name" "web" "path" "/etc/rdma-exporter-web" "secret" (dict "secretName" . "defaultMode" 0440)) -}}
{{- end -}}
selector:
  matchLabels:
    {{- include "rdma-exporter.selector" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
template:
  metadata:
    labels:
      {{- include "rdma-exporter.selector" .root | nindent 6 }}
      app.kubernetes.io/component: {{ .component }}
      {{- with .values.podLabels }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    annotations:
      checksum/config: {{ toYaml .files | sha256sum }}
      {{- with .values.podAnnotations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  spec:
    hostNetwork: true
    hostPID: {{ .hostPID }}
    automountServiceAccountToken: false
    enableServiceLinks: false
    {{- range $key, $value := pick .values "affinity" "nodeSelector" "priorityClassName" "tolerations" }}
    {{- if $value }}
    {{- dict $key $value | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with $image.pullSecrets }}
    imagePullSecrets:
      {{- range . }}
      - name: {{ . | quote }}
      {{- end }}
    {{- end }}
    securityContext:
      runAsNonRoot: {{ not .asRoot }}
      runAsUser: {{ .asRoot | ternary 0 59879 }}
      runAsGroup: 59879
      fsGroup: 59879
      seccompProfile: {type: RuntimeDefault}
    containers:
      - name: rdma-exporter
        image: {{ printf "%s:%s" $image.repository ($image.tag | default .root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $image.pullPolicy }}
        args:
          - --web.listen-address=[$(HOST_IP)]:{{ int .values.port }}
          - --config.file=/etc/rdma-exporter/config.yaml
          {{- if $web.secret }}
          - --web.config.file=/etc/rdma-exporter-web/web-config.yaml
          {{- end }}
          {{- concat .args .values.extraArgs | toYaml | nindent 10 }}
        env:
          - name: HOST_IP
            valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          {{- with .env }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
        ports:
          - name: {{ .component }}
            containerPort: {{ int .values.port }}
        {{- range $probe, $path := dict "livenessProbe" "/healthz" "readinessProbe" "/readyz" }}
        {{ $probe }}:
          {{- if $web.clientCertificates }}{{/* which the kubelet does not have */}}
          tcpSocket: {port: {{ $.component }}}
          {{- else }}
          httpGet: {path: {{ $path }}, port: {{ $.component }}, scheme: {{ $web.tls | ternary "HTTPS" "HTTP" }}}
          {{- end }}
          timeoutSeconds: 5
        {{- end }}
        {{- $resources := deepCopy (.values.resources | default dict) }}
        {{- with .values.deviceResource }}
        {{- $resources = merge $resources (dict "limits" (dict . 1)) }}
        {{- end }}
        resources:
          {{- toYaml $resources | nindent 10 }}
        securityContext:
          {{- include "rdma-exporter.privileges" . | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
          {{- range $mounts }}
          - {name: {{ .name }}, mountPath: {{ .path }}, readOnly: true}
          {{- end }}
    volumes:
      {{- range $mounts }}
      - name: {{ .name }}
        {{- omit . "name" "path" | toYaml | nindent 8 }}
      {{- end }}
{{- end }}

{{- define "rdma-exporter.privileges" -}}
readOnlyRootFilesystem: true
{{- if .privileged }}
privileged: true
{{- else }}
allowPrivilegeEscalation: false
capabilities:
  drop: [ALL]
  {{- with .capabilities }}
  add: {{ toJson . }}
  {{- end }}
{{- end }}
{{- if has "SYS_PTRACE" .capabilities }}{{/* the default profile hides the namespaces of other processes */}}
appArmorProfile: {type: Unconfined}
{{- end }}
{{- end }}

{{/* Takes root, value (the one that needs it) and version. */}}
{{- define "rdma-exporter.needsKubernetes" -}}
{{- $found := .root.Capabilities.KubeVersion.Version -}}
{{- if semverCompare (printf "<%s.0-0" .version) $found -}}
  {{- fail (printf "%s needs Kubernetes %s or later, not %s (helm template takes --kube-version)" .value .version $found) -}}
{{- end -}}
{{- end }}

{{/* Takes what "rdma-exporter.pods" takes. */}}
{{- define "rdma-exporter.configMap" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "rdma-exporter.metadata" (dict "root" .root "suffix" .component) | nindent 2 }}
data:
  {{- toYaml .files | nindent 2 }}
{{- end }}
