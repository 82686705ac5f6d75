# Configuration of rdma-exporter. Every key is optional: take the # from the lines that you want, and from those
# that they stand under. The values are the defaults, but for the examples. Patterns are shell globs.
#
#   rdma-exporter check-config --config.file FILE     checks a file
#   systemctl reload rdma-exporter                    applies it

#devices:
#  include: ["*"]
#  exclude: [mlx5_12]         # example; an excluded device is never read
#  netlink: true              # false: sysfs alone, as for a captured tree
#  other_namespaces: false    # also read devices that were moved into pods; needs other-namespaces.conf

# What to set in the kernel: at start, on reload and on each new device. The first match wins, and by default
# nothing is set. Needs CAP_NET_ADMIN, which the drop-in links.conf grants (see rdma-exporter(1)).
#links:
#  - match: "mlx5_*/*"        # example; DEVICE/PORT, or DEVICE for all its ports
#    auto_mode: [type, pid]   # counters by process, pod and job; or [type], [pid], off
#    optional_counters:
#      enable: [cc_rx_ce_pkts, cc_rx_cnp_pkts, cc_tx_cnp_pkts]
#      disable: []            # ["*"] turns off all that enable does not name

#owners:
#  pid_label: false           # true: series for each process, not for each program

# A collector polls at least every `interval`. A scrape starts a poll too, but at most every `min_interval`.
#collectors:
#  ports:                     # state, rate, PCIe and the standard counters
#    enabled: true
#    interval: 30s
#    min_interval: 1s
#  hw_counters:               # the driver's counters
#    enabled: true
#    interval: 30s
#    min_interval: 1s
#  qp_counters:               # counters by workload
#    enabled: true
#    interval: 5s
#    min_interval: 1s
#    max_owners: 100          # a port; the rest are summed as [other]
#    keep_ended: 5m           # how long an ended workload keeps its series
#  resources:                 # queue pairs, memory regions and the like
#    enabled: true
#    interval: 60s
#    min_interval: 4s
#    max_owners: 100          # a device
#    max_objects: 150000      # past so many of one kind, they are not listed by owner
#    max_qp_dump: 20000       # the same for queue pairs, which cost a firmware command each
#    qp_dump_interval: 10m
#  ethtool:                   # PFC, buffers and PHY of RoCE ports
#    enabled: true
#    interval: 60s
#    min_interval: 4s
#    statistics: []           # patterns of further names in `ethtool -S`
#  fabric:                    # a whole InfiniBand subnet: enable it on one host; see fabric.md
#    enabled: false
#    interval: 60s
#    min_interval: 8s
#    port: mlx5_0/1           # example; by default the first active one
#    smp_port: mlx5_0/1       # example; by default the same
#    node_name_map: /etc/rdma/ib-node-name-map    # example
#    m_key_file: /etc/rdma-exporter/m_key         # example
#    shard: 0/1
#    clear_counters: false    # true: clear a counter that is nearly full
#    error_details: false
#    always_check_lids: false
#    discovery_interval: 5m
#    discovery_min_interval: 30s
#    forget_after: 24h
#    service_level: 0
#    p_key: 0xffff
#    window: 64
#    window_per_node: 2
#    smp_window: 2
#    timeout: 200ms
#    retries: 2
