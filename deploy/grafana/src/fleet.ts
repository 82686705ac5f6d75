import { column, counter, device, farEnd, guid, host, hostPort, pciAddress, port } from "./columns.js";
import { dashboard } from "./dashboard.js";
import { graph, stat, table } from "./panels.js";
import { bottom, countOf, peak, tenHighest, top, withFarEnd } from "./promql.js";

const alerts = (severity: string) =>
  `ALERTS{alertname=~"Rdma.+|InfiniBand.+", alertstate="firing", severity="${severity}"}`;
const errors = (kinds: string) => `rdma:port_errors:increase5m{class=~"${kinds}"}`;
const count = (query: string) => countOf(query, "rdma:exporter_last_seen:timestamp_seconds");
const worstFiveMinutes = { title: "Worst 5 min", unit: "short" } as const;

const now = [
  stat({ title: "Hosts", about: "Hosts that report at least one RDMA device.", query: "count(rdma_devices > 0)" }),
  stat({ title: "Active ports", about: "Virtual functions are left out.", query: count("rdma:port_active:info") }),
  stat({
    title: "Ports down",
    about: "Ports that were active in the last week and are not now. An uncabled port does not count.",
    query: count("rdma:port_down:seconds"),
    alarm: "red",
  }),
  stat({
    title: "Adapters gone",
    about: "PCI addresses that had an RDMA device and have none now.",
    query: count("rdma:device_gone:info"),
    alarm: "red",
  }),
  stat({
    title: "Slow links",
    about: "Active ports below their own best rate of the last week.",
    query: count("rdma:port_slow:ratio"),
    alarm: "red",
  }),
  stat({
    title: "Link errors",
    about: "Ports with physical errors in the last 5 minutes.",
    query: count(`group without (name) (${errors("link")})`),
    alarm: "orange",
  }),
  stat({
    title: "Not scraped",
    about: "Exporters that answered in the last day and do not now. The other numbers leave their hosts out.",
    query: count("rdma:exporter_down:info"),
    alarm: "orange",
  }),
  stat({ title: "Traffic", about: "Sent by all hosts.", query: "sum(rdma:fleet_transmit_bytes:rate5m)", unit: "Bps" }),
  table({
    title: "Firing alerts",
    about: "Up to 50 critical alerts and 50 warnings. Each has an entry in docs/runbook.md.",
    width: 24,
    query: `${top(alerts("critical"))} or ${top(alerts("warning"))}`,
    columns: [column("severity", "Severity"), column("alertname", "Alert"), host, device, guid, port],
  }),
];

const links = [
  table({
    title: "Ports down",
    about:
      "Ports that were active in the last week, the latest to go down first. The far end needs the fabric collector.",
    query: withFarEnd(bottom("rdma:port_down:seconds")),
    columns: [...hostPort, ...farEnd],
    value: { title: "Down for", unit: "s", lowestFirst: true },
  }),
  table({
    title: "Links that dropped",
    about: "The most drops in any 10 minutes of the time range. Three or more is flapping.",
    query: withFarEnd(top(peak("rdma:port_link_drops:increase10m"))),
    columns: [...hostPort, ...farEnd],
    value: { title: "Worst 10 min", unit: "short" },
  }),
  table({
    title: "Worst cables",
    about: "Physical errors that hosts received in the time range. The fabric dashboard has the other direction.",
    query: withFarEnd(top(peak(errors("link")))),
    columns: [...hostPort, ...farEnd, counter],
    value: worstFiveMinutes,
  }),
  table({
    title: "Slow links",
    about: "Active ports that run below their own best rate of the last week.",
    query: withFarEnd(bottom("rdma:port_slow:ratio")),
    columns: [...hostPort, ...farEnd],
    value: { title: "Of its best", unit: "percentunit", lowestFirst: true },
  }),
];

const traffic = [
  graph({
    title: "Retransmits: the ten worst ports",
    about: "Timeouts and sequence errors. Many hosts at once point to the network, or to one peer that they share.",
    unit: "cps",
    lines: {
      "{{instance}} {{device}}/{{port}}": tenHighest(
        errors("retransmit"),
        (query) => `sum without (name) (${query}) / 300`,
      ),
    },
  }),
  graph({
    title: "Paused by PFC: the ten worst",
    about: "RoCE only. rx: the switch pauses the host. tx: the host pauses the switch, and is where a storm begins.",
    unit: "percentunit",
    lines: { "{{instance}} {{device}} {{direction}} priority {{priority}}": tenHighest("rdma:port_paused:ratio2m") },
  }),
  table({
    title: "Failed requests and discards",
    about: "req_transport_retries_exceeded is what kills a job. out_of_buffer is a slow receiver, not the network.",
    query: top(peak(errors("failure|discard"))),
    columns: [...hostPort, counter],
    value: worstFiveMinutes,
  }),
  table({
    title: "Idle rails",
    about: "Ports under 1% busy, on a host where a port of the same kind and speed is over 10% busy.",
    query: top(`(rdma:port_utilisation:ratio5m < bool 0.01) * on (job, instance, link_layer, link_speed) group_left ()
      max by (job, instance, link_layer, link_speed) (rdma:port_utilisation:ratio5m) > 0.1`),
    columns: hostPort,
    value: { title: "Busiest sibling", unit: "percentunit" },
  }),
  graph({
    title: "Traffic",
    about: "Sent by all hosts. A fall while jobs keep running can mean that they have fallen back to TCP.",
    width: 24,
    unit: "Bps",
    lines: { "{{job}}": "rdma:fleet_transmit_bytes:rate5m" },
  }),
];

const adapters = [
  table({
    title: "Adapters gone",
    about: "PCI addresses that had an RDMA device and have none now. A renamed device is not gone.",
    width: 8,
    query: top("rdma:device_gone:info"),
    columns: [host, device, pciAddress],
  }),
  table({
    title: "PCIe below the adapter's maximum",
    about: "Width times speed. The same share on every host of a kind is the slot's limit, not a fault.",
    width: 8,
    query: bottom(`rdma_pcie_link_width_lanes * rdma_pcie_link_transfers_per_second
      / (rdma_pcie_link_max_width_lanes * rdma_pcie_link_max_transfers_per_second) < 1`),
    columns: [host, device],
    value: { title: "Of its maximum", unit: "percentunit", lowestFirst: true },
  }),
  table({
    title: "Firmware",
    about: "Devices by board and firmware, the rarest first.",
    width: 8,
    query: bottom("count by (board_id, firmware_version) (rdma_device_info)"),
    columns: [column("board_id", "Board"), column("firmware_version", "Firmware")],
    value: { title: "Devices", unit: "short", lowestFirst: true },
  }),
];

const blindSpots = [
  table({
    title: "Exporters not scraped",
    about: "Nothing else on this page covers these hosts.",
    width: 6,
    query: top("rdma:exporter_down:info"),
    columns: [host],
  }),
  table({
    title: "Failing collectors",
    about: "Some or all of their series are missing. The status page says why.",
    width: 8,
    query: top("time() - rdma_scrape_collector_last_success_timestamp_seconds and rdma_scrape_collector_success == 0"),
    columns: [host, column("collector", "Collector")],
    value: { title: "Failing for", unit: "s" },
  }),
  table({
    title: "Saturated counters",
    about: "Stuck at their maximum, so the worst cable can show no errors. The wait counter is left out.",
    width: 10,
    query: top('rdma_port_saturated{name!="port_xmit_wait"}'),
    columns: [...hostPort, counter],
  }),
];

export const fleet = dashboard({
  uid: "rdma-fleet",
  title: "RDMA / Fleet",
  description: "What is wrong, and where. Tables hold the worst 50, and are empty when nothing is wrong.",
  variables: [],
  rows: { Now: now, Links: links, Traffic: traffic, Adapters: adapters, "Blind spots": blindSpots },
});
