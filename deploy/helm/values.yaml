image:
  # No image is published: build the Dockerfile and push it to a registry of yours.
  repository: rdma-exporter
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []  # names

# Counters by pod. Sets the auto mode of every port to [type, pid], unless a rule in config.links says otherwise.
# The DaemonSet then runs as root with NET_ADMIN alone. Only queue pairs made afterwards are counted by pod.
workloadCounters: false

# The DaemonSet's configuration file, as in config/example.yaml. It is granted what this needs:
# NET_ADMIN for `links`, and SYS_ADMIN and SYS_PTRACE for devices.other_namespaces.
config: {}

port: 9879  # on the node's address
extraArgs: []
# A device plug-in's resource, such as rdma/hca. Without one /dev/infiniband is closed, which costs
# rdma_resources_max and nothing else. With one, nodes that lack the resource get no exporter.
deviceResource: ""
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists  # GPU nodes are tainted, and so are broken ones
affinity: {}
priorityClassName: ""
podAnnotations: {}
podLabels: {}

# The collector of a whole InfiniBand subnet. Choose deviceResource or privileged.
fabric:
  enabled: false
  shards: 1  # each takes a node of its own
  deviceResource: ""  # must give /dev/infiniband/umad*
  privileged: false
  config: {}  # the keys of collectors.fabric
  nodeNameMap: ""  # the file's text: --set-file fabric.nodeNameMap=FILE
  mKeySecret: ""  # a Secret with the subnet's M_Key under the key m_key; restart the pods when it changes
  port: 9880
  extraArgs: []
  resources:  # for up to 24,000 ports a shard
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}  # must choose nodes of one subnet
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}

# TLS and passwords, for both kinds of pod.
web:
  secret: ""  # a Secret with web-config.yaml and the files that it names; changes need no restart
  # What that file asks for, so that the probes and the PodMonitor can follow.
  tls: false
  clientCertificates: false

# These two need the Prometheus operator. `labels` must match your Prometheus's selectors.
podMonitor:
  enabled: false
  labels: {}
  interval: 15s  # the rules need both at 30s or less
  fabricInterval: 30s
  endpoint: {}  # further fields of both endpoints, such as tlsConfig, basicAuth and metricRelabelings
prometheusRule:
  enabled: false
  labels: {}
  alerts: true  # the recording rules always come, as the dashboards need them
  compatibility: []  # node_exporter, renamed

# ConfigMaps for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
