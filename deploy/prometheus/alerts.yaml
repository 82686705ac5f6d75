# Alerts for rdma-exporter. They need recording.yaml, and each has an entry in docs/runbook.md.
# severity: critical is meant to page, warning to be read the same day, and info to become a ticket.
#
# Names and far ends are looked up in the annotations, not joined into the labels: an alert then fires even where
# they are unknown, and stays the same alert when they change.
groups:
  - name: rdma-link-alerts
    interval: 1m
    rules:
      - alert: RdmaPortDown
        expr: rdma:port_down:seconds
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is no longer active."
          description: &host_cable >-
            {{ range printf "rdma:port_cable:info{instance=%q,device=%q,port=%q}"
            $labels.instance $labels.device $labels.port | query -}}
            The cable goes to {{ .Labels.uplink }} port {{ .Labels.uplink_port }} ({{ .Labels.uplink_guid }}).
            {{- else }}No fabric collector has seen the far end of this cable.{{ end }}
          runbook: docs/runbook.md#rdmaportdown

      - alert: RdmaNoSubnetManager
        expr: rdma_port_info{link_layer="InfiniBand", state="INIT", phys_state="LINK_UP", is_vf!="true"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has a link that no subnet manager
            brings up.
          description: *host_cable
          runbook: docs/runbook.md#rdmanosubnetmanager

      - alert: RdmaLinkDropped
        expr: rdma:port_link_drops:increase10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} lost its link."
          description: *host_cable
          runbook: docs/runbook.md#rdmalinkdropped

      - alert: RdmaLinkFlapping
        expr: rdma:port_link_drops:increase10m >= 3
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} lost its link about
            {{ printf "%.0f" $value }} times in 10 minutes.
          description: *host_cable
          runbook: docs/runbook.md#rdmalinkflapping

      - alert: RdmaBitErrors
        expr: increase(rdma_symbol_error_total[1h]) > 120
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} had about {{ printf "%.0f" $value }}
            symbol errors in an hour.
          description: *host_cable
          runbook: docs/runbook.md#rdmabiterrors

      - alert: RdmaLinkRetraining
        expr: rate(rdma_link_error_recovery_total[5m]) * 60 > 5
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} retrains {{ printf "%.0f" $value }} times
            a minute.
          description: *host_cable
          runbook: docs/runbook.md#rdmalinkretraining

      - alert: RdmaLinkIntegrity
        expr: rdma:port_errors:increase5m{name=~"local_link_integrity_errors|excessive_buffer_overrun_errors"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has new {{ $labels.name }}."
          description: *host_cable
          runbook: docs/runbook.md#rdmalinkintegrity

      - alert: RdmaReceiveErrors
        expr: rdma:port_errors:increase5m{name=~"port_rcv_errors|phy_rx_crc_errors"} / 300 > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} receives {{ printf "%.0f" $value }} bad
            packets a second ({{ $labels.name }}).
          description: *host_cable
          runbook: docs/runbook.md#rdmareceiveerrors

      - alert: RdmaDiscards
        expr: rate(rdma_port_xmit_discards_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} discards {{ printf "%.0f" $value }}
            outgoing packets a second.
          description: *host_cable
          runbook: docs/runbook.md#rdmadiscards

      - alert: RdmaLinkSlow
        expr: rdma:port_slow:ratio
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} runs at {{ humanizePercentage $value }} of
            its best rate of the last week.
          description: *host_cable
          runbook: docs/runbook.md#rdmalinkslow

      - alert: RdmaPcieLinkSlow
        expr: rdma:pcie_link_slow:ratio
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} has {{ humanizePercentage $value }} of its best PCIe
            bandwidth of the last week.
          description: "Compare LnkSta with LnkCap in lspci -vv -s {{ $labels.pci_addr }}."
          runbook: docs/runbook.md#rdmapcielinkslow

      - alert: RdmaDeviceGone
        expr: rdma:device_gone:info
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has lost {{ $labels.device }}."
          description: "There is no RDMA device at PCI address {{ $labels.pci_addr }} any more."
          runbook: docs/runbook.md#rdmadevicegone

  - name: rdma-traffic-alerts
    interval: 1m
    rules:
      - alert: RdmaAckTimeouts
        expr: rate(rdma_local_ack_timeout_err_total[5m]) > 1
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has {{ printf "%.0f" $value }} ACK
            timeouts a second.
          description: &worst_workload >-
            {{ range printf
            "topk(1, rdma:workload_errors:increase5m{instance=%q,device=%q,port=%q,name=%q,qp_type!='unattributed'})"
            $labels.instance $labels.device $labels.port (or $labels.name "local_ack_timeout_err") | query -}}
            Of the workloads that are counted, most come from {{ or .Labels.comm "shared counters" }}
            {{- if .Labels.pod }} in pod {{ .Labels.namespace }}/{{ .Labels.pod }}{{ end }}
            {{- if .Labels.hpc_job }} in job {{ .Labels.hpc_job }}{{ end }}.
            {{- else }}The workload is not known.{{ end }}
          runbook: docs/runbook.md#rdmaacktimeouts

      - alert: RdmaRetriesExceeded
        expr: rdma:port_errors:increase5m{name="req_transport_retries_exceeded"}
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} gave up on a peer after every retry.
          description: *worst_workload
          runbook: docs/runbook.md#rdmaretriesexceeded

      - alert: RdmaCongestionNoticesIgnored
        expr: rate(rdma_rp_cnp_ignored_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} ignores congestion notifications.
          description: The port is told to slow down and does not. ECN is probably off for the priority in use.
          runbook: docs/runbook.md#rdmacongestionnoticesignored

      - alert: RdmaPauseStorm
        expr: rdma:port_paused:ratio2m > 0.2
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} is paused
            {{ humanizePercentage $value }} of the time on priority {{ $labels.priority }}.
          description: >-
            {{ if eq $labels.direction "tx" }}This host pauses the switch, so the cause is here.
            {{- else }}The switch pauses this host, so the cause is further on.{{ end }}
          runbook: docs/runbook.md#rdmapausestorm

      - alert: RdmaPauseWatchdog
        expr: sum without (severity) (increase(rdma_netdev_pause_storm_events_total{severity="error"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} stalled, and its pause watchdog tripped.
          description: The adapter paused the switch for so long that it stopped sending pause frames.
          runbook: docs/runbook.md#rdmapausewatchdog

      - alert: RdmaQpLeak
        expr: rdma:workload_qps:sum > 10000 and deriv(rdma:workload_qps:sum[30m]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}: one owner holds {{ printf "%.0f" $value }} queue pairs, and
            has been adding more for an hour.
          description: >-
            The owner is {{ $labels.comm }}
            {{- if $labels.pod }} in pod {{ $labels.namespace }}/{{ $labels.pod }}{{ end }}
            {{- if $labels.hpc_job }} in job {{ $labels.hpc_job }}{{ end }}.
          runbook: docs/runbook.md#rdmaqpleak

  - name: rdma-exporter-alerts
    interval: 1m
    rules:
      - alert: RdmaExporterDown
        expr: rdma:exporter_down:info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: Prometheus cannot scrape rdma-exporter."
          description: No other alert can fire for this target meanwhile.
          runbook: docs/runbook.md#rdmaexporterdown

      - alert: RdmaCollectorBlind
        expr: time() - rdma_scrape_collector_last_success_timestamp_seconds > 300
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }}: the {{ $labels.collector }} collector has had no complete poll for
            {{ humanizeDuration $value }}.
          description: Some or all of its series are missing. The exporter's status page says why.
          runbook: docs/runbook.md#rdmacollectorblind

      - alert: RdmaSettingNotApplied
        expr: rdma_link_setting_applied == 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }} has not taken the configured
            {{ $labels.setting }}.
          description: The counters that it would turn on are missing. The exporter's status page says why.
          runbook: docs/runbook.md#rdmasettingnotapplied

      - alert: RdmaReloadRefused
        expr: rdma_exporter_config_last_reload_successful == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }}: rdma-exporter has refused its new configuration."
          description: It runs on the old one, and may not start with the new one. Its log says why.
          runbook: docs/runbook.md#rdmareloadrefused

      # The wait counter fills in ordinary use.
      - alert: RdmaCounterJustSaturated
        expr: |-
          (rdma_port_saturated{name!="port_xmit_wait"} unless rdma_port_saturated offset 1h)
            and ignoring (name) rdma_port_state_id offset 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }}/{{ $labels.port }}: {{ $labels.name }} has just reached its
            maximum, and counts no more.
          description: *host_cable
          runbook: docs/runbook.md#rdmacounterjustsaturated

      - alert: RdmaCountersSaturated
        expr: count without (device, port, name) (rdma_port_saturated)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} has counters stuck at their maximum: {{ $value }}."
          description: The alerts on those counters cannot fire until they are cleared.
          runbook: docs/runbook.md#rdmacounterssaturated

  - name: infiniband-fabric-alerts
    interval: 1m
    rules:
      - alert: InfiniBandSwitchLinkDown
        expr: group without (node, uplink) (infiniband:cable_down:seconds{uplink_type="SW"})
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: A link between two switches is down.
          description: &fabric_cable >-
            {{ range printf "infiniband:cable_last_seen:timestamp_seconds{guid=%q,port=%q}"
            $labels.guid $labels.port | query -}}
            Seen at {{ .Labels.node }} port {{ .Labels.port }} ({{ .Labels.guid }}).
            The cable goes to {{ .Labels.uplink }} port {{ .Labels.uplink_port }} ({{ .Labels.uplink_guid }}).
            {{- else }}Seen at {{ $labels.guid }} port {{ $labels.port }}, whose far end is not known.{{ end }}
          runbook: docs/runbook.md#infinibandswitchlinkdown

      # Long enough for a reboot.
      - alert: InfiniBandHostLinkDown
        expr: group without (node, uplink) (infiniband:cable_down:seconds{uplink_type!="SW"})
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A link from a switch to a host is down.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandhostlinkdown

      # A link to a host drops at each reboot.
      - alert: InfiniBandLinkDropped
        expr: |-
          increase(infiniband_switch_port_link_downed_total[10m]) > 0
            and on (guid, port) infiniband:cable_last_seen:timestamp_seconds{uplink_type="SW"}
        labels: {severity: warning}
        annotations:
          summary: A link between two switches dropped.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandlinkdropped

      - alert: InfiniBandLinkFlapping
        expr: increase(infiniband_switch_port_link_downed_total[10m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: A link dropped about {{ printf "%.0f" $value }} times in 10 minutes.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandlinkflapping

      - alert: InfiniBandBitErrors
        expr: increase({__name__=~"infiniband_(switch|hca)_port_symbol_error_total"}[1h]) > 120
        labels: {severity: critical}
        annotations:
          summary: A link had about {{ printf "%.0f" $value }} symbol errors in an hour.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandbiterrors

      - alert: InfiniBandLinkRetraining
        expr: infiniband:port_errors:increase5m{name="link_error_recovery"} / 5 > 5
        labels: {severity: warning}
        annotations:
          summary: A link retrains {{ printf "%.0f" $value }} times a minute.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandlinkretraining

      - alert: InfiniBandLinkIntegrity
        expr: infiniband:port_errors:increase5m{name=~"local_link_integrity_errors|excessive_buffer_overrun_errors"}
        labels: {severity: critical}
        annotations:
          summary: A link has new {{ $labels.name }}.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandlinkintegrity

      - alert: InfiniBandReceiveErrors
        expr: infiniband:port_errors:increase5m{name="receive_errors"} / 300 > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A port receives {{ printf "%.0f" $value }} bad packets a second.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandreceiveerrors

      # A switch discards whatever is sent to a host that is off.
      - alert: InfiniBandDiscards
        expr: |-
          infiniband:port_errors:increase5m{name="transmit_discards"} / 300 > 1
            unless on (guid, port) infiniband_switch_port_state == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A port discards {{ printf "%.0f" $value }} outgoing packets a second.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibanddiscards

      - alert: InfiniBandCongestion
        expr: infiniband:port_transmit_wait:rate5m > 1e6
        for: 30m
        labels: {severity: info}
        annotations:
          summary: A port has been waiting to send for half an hour, now {{ humanize $value }} ticks a second.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandcongestion

      - alert: InfiniBandLinkSlow
        expr: group without (switch) (infiniband_switch_port_degraded == 1 and infiniband_switch_port_state == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A link is narrower or slower than both of its ends allow.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandlinkslow

      - alert: InfiniBandSwitchGone
        expr: infiniband_switch_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Switch {{ $labels.switch }} does not answer.
          description: Its GUID is {{ $labels.guid }}. It is off, cut off, or its management agent has hung.
          runbook: docs/runbook.md#infinibandswitchgone

      - alert: InfiniBandSweepIncomplete
        expr: infiniband_fabric_ports_read / infiniband_fabric_ports_expected < 0.95
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} reads only {{ humanizePercentage $value }} of the fabric's linked ports."
          description: Errors on the other ports go unseen.
          runbook: docs/runbook.md#infinibandsweepincomplete

      - alert: InfiniBandCounterJustSaturated
        expr: |-
          ({__name__=~"infiniband_(switch|hca)_port_saturated", name=~".*error.*|link_downed|transmit_discards"}
              unless on (guid, port, name) {__name__=~"infiniband_(switch|hca)_port_saturated"} offset 1h)
            and on (guid) {__name__=~"infiniband_(switch|hca)_up"} offset 1h == 1
        labels: {severity: warning}
        annotations:
          summary: A port's {{ $labels.name }} has just reached its maximum, and counts no more.
          description: *fabric_cable
          runbook: docs/runbook.md#infinibandcounterjustsaturated

      - alert: InfiniBandCountersSaturated
        expr: count without (instance, guid, port) ({__name__=~"infiniband_(switch|hca)_port_saturated"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Ports whose {{ $labels.name }} is stuck at its maximum: {{ $value }}."
          description: The alerts on that counter cannot fire for them until it is cleared.
          runbook: docs/runbook.md#infinibandcounterssaturated
