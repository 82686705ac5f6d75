# Made by scripts/render-manifests from deploy/helm.
apiVersion: v1
kind: Namespace
metadata:
  name: rdma-exporter
  labels:
    pod-security.kubernetes.io/enforce: privileged  # for the host's network, processes and files
---
# Source: rdma-exporter/templates/daemonset.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: rdma-exporter-host
  namespace: "rdma-exporter"
  labels:
    app.kubernetes.io/name: rdma-exporter
    app.kubernetes.io/instance: "rdma-exporter"
    app.kubernetes.io/version: "0.1.0"
data:
  config.yaml: '{}'
---
# Source: rdma-exporter/templates/daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdma-exporter
  namespace: "rdma-exporter"
  labels:
    app.kubernetes.io/name: rdma-exporter
    app.kubernetes.io/instance: "rdma-exporter"
    app.kubernetes.io/version: "0.1.0"
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  selector:
    matchLabels:
      app.kubernetes.io/name: rdma-exporter
      app.kubernetes.io/instance: "rdma-exporter"
      app.kubernetes.io/component: host
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdma-exporter
        app.kubernetes.io/instance: "rdma-exporter"
        app.kubernetes.io/component: host
      annotations:
        checksum/config: 31530fb4c0085ecdc52b5b543dfbc5bfd034ebfa7c7ab3c86ed43090186ad3cc
    spec:
      hostNetwork: true
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      securityContext:
        runAsNonRoot: true
        runAsUser: 59879
        runAsGroup: 59879
        fsGroup: 59879
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: rdma-exporter
          image: "rdma-exporter:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --web.listen-address=[$(HOST_IP)]:9879
            - --config.file=/etc/rdma-exporter/config.yaml
            - --path.rootfs=/host
          env:
            - name: HOST_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
          ports:
            - name: host
              containerPort: 9879
          livenessProbe:
            httpGet: {path: /healthz, port: host, scheme: HTTP}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: host, scheme: HTTP}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/rdma-exporter, readOnly: true}
            - {name: pod-names, mountPath: /host/var/log/containers, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: rdma-exporter-host
        - name: pod-names
          hostPath:
            path: /var/log/containers
            type: DirectoryOrCreate
