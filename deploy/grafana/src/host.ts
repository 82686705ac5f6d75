import { column, counter, device, farEnd, owner, pciAddress, port } from "./columns.js";
import { anyOf, dashboard, oneOf } from "./dashboard.js";
import { graph, table, timeline } from "./panels.js";
import { byOwner, peak, top, withFarEnd } from "./promql.js";

const on = (more = "") => `{instance="$instance", device=~"$device"${more && ", "}${more}}`;
const rate = (name: string) => `rate(rdma_${name}_total${on()}[$__rate_interval])`;
const link = "{{device}}/{{port}}";

// Only the lines that leave 0 are drawn, so that the one port in trouble stands alone.
function events(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [`${link} ${name}`, `${rate(name)} > 0`]));
}

function recorded(kinds: string): Record<string, string> {
  return { [`${link} {{name}}`]: `rdma:port_errors:increase5m${on(`class=~"${kinds}"`)} / 300` };
}

const ports = [
  table({
    title: "Ports",
    about: "The far end needs the fabric collector.",
    width: 24,
    query: withFarEnd(`rdma_port_info${on()}`),
    columns: [
      device,
      port,
      column("state", "State"),
      column("phys_state", "Physical"),
      column("link_layer", "Layer"),
      column("link_speed", "Rate"),
      column("netdev", "Interface"),
      pciAddress,
      ...farEnd,
    ],
  }),
  timeline({
    title: "State",
    about:
      "Init means that the link is up and no subnet manager has configured it. A short drop shows under Link drops.",
    query: `rdma_port_state_id${on()}`,
    legend: link,
    states: {
      1: { text: "Down", color: "red" },
      2: { text: "Init", color: "orange" },
      3: { text: "Armed", color: "yellow" },
      4: { text: "Active", color: "green" },
      5: { text: "Active, deferred", color: "yellow" },
    },
  }),
  table({
    title: "Adapters",
    about: "Firmware should agree among adapters of one board.",
    query: `rdma_device_info${on()}`,
    columns: [
      device,
      column("hca_type", "Type"),
      column("board_id", "Board"),
      column("firmware_version", "Firmware"),
      column("node_guid", "GUID"),
    ],
  }),
];

const traffic = [
  graph({
    title: "Sent",
    about: "The rails of a training job carry about the same. One at 0 is not being used.",
    unit: "Bps",
    lines: { [link]: rate("port_transmit_bytes") },
  }),
  graph({
    title: "Received",
    about: "Bytes received by each port.",
    unit: "Bps",
    lines: { [link]: rate("port_receive_bytes") },
  }),
];

const health = [
  graph({
    title: "Link errors",
    about:
      "Physical errors, averaged over 5 minutes. They point to this port's cable or to a transceiver at either end.",
    unit: "cps",
    lines: recorded("link"),
  }),
  graph({
    title: "Link drops",
    about: "Times that the link went down in the 10 minutes before, even between two scrapes.",
    unit: "short",
    lines: { [link]: `rdma:port_link_drops:increase10m${on()}` },
  }),
  graph({
    title: "Link rate",
    about: "The nominal rate of active ports. A step down is a link that came back narrower or slower.",
    unit: "bps",
    lines: { [link]: `8 * rdma_port_rate_bytes_per_second${on()} and rdma_port_state_id${on()} == 4` },
  }),
  graph({
    title: "PCIe link",
    about: "Width times speed, as a share of the adapter's maximum. A step down is a link that trained down.",
    unit: "percentunit",
    lines: {
      "{{device}}": `rdma_pcie_link_width_lanes${on()} * rdma_pcie_link_transfers_per_second${on()}
        / (rdma_pcie_link_max_width_lanes${on()} * rdma_pcie_link_max_transfers_per_second${on()})`,
    },
  }),
];

const transport = [
  graph({
    title: "Retransmits",
    about: "Packets from here were lost or late, anywhere on the way. Averaged over 5 minutes.",
    width: 8,
    unit: "cps",
    lines: recorded("retransmit"),
  }),
  graph({
    title: "Failed requests",
    about: "req_transport_retries_exceeded breaks a queue pair, and usually its job. The fault is often at the peer.",
    width: 8,
    unit: "cps",
    lines: recorded("failure"),
  }),
  graph({
    title: "Slow receivers",
    about: "out_of_buffer: an application here posts receives too late. rnr_nak_retry_err: one on a peer does.",
    width: 8,
    unit: "cps",
    lines: events("out_of_buffer", "rnr_nak_retry_err"),
  }),
];

const congestion = [
  graph({
    title: "Waiting to send",
    about: "InfiniBand: ticks with data and no credit. A tick differs by chip, so compare like with like.",
    unit: "cps",
    lines: events("port_xmit_wait"),
  }),
  graph({
    title: "Discards",
    about: "Packets dropped by the port: outgoing ones, and on RoCE incoming ones for which its buffer had no room.",
    unit: "pps",
    lines: {
      ...events("port_xmit_discards"),
      [`${link} buffer, priority {{priority}}`]: `${rate("netdev_prio_buf_discard")} > 0`,
    },
  }),
  graph({
    title: "Paused by PFC",
    about: "RoCE: share of the time. rx: the switch pauses this host. tx: this host pauses the switch.",
    unit: "percentunit",
    lines: { [`${link} {{direction}} priority {{priority}}`]: `${rate("roce_pfc_pause_duration")} / 1e6 > 0` },
  }),
  graph({
    title: "Congestion control",
    about: "RoCE: marked packets make a receiver send notifications (CNPs), which a sender should handle, not ignore.",
    unit: "pps",
    lines: events("np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored"),
  }),
];

const users = [
  table({
    title: "Workloads with errors",
    about: "Needs auto mode by pid. [unattributed] is what no counter set explains.",
    query: top(byOwner(peak(`rdma:workload_errors:increase5m${on()}`), "device", "name")),
    columns: [...owner, device, counter],
    value: { title: "Worst 5 min", unit: "short" },
  }),
  table({
    title: "Queue pairs by workload",
    about: "Exact counts, or estimates while an exact one would cost too much.",
    query: top(byOwner(`rdma:workload_qps:sum${on()}`)),
    columns: owner,
    value: { title: "Queue pairs", unit: "short" },
  }),
  graph({
    title: "Resources",
    about: "Objects of each kind, on the selected devices together. Creation can fail well below a device's maximum.",
    width: 24,
    unit: "short",
    lines: { "{{kind}}": `sum by (kind) (rdma_resources${on()})` },
  }),
];

const trust = [
  timeline({
    title: "Collectors",
    about: "Where one failed, some or all of its series are missing. A gap is a failed scrape.",
    query: 'rdma_scrape_collector_success{instance="$instance"}',
    legend: "{{collector}}",
    states: { 0: { text: "Failed", color: "red" }, 1: { text: "Working", color: "green" } },
  }),
  table({
    title: "Counters that show nothing",
    about: "Stuck at their maximum, or refused by the driver. Their lines are missing above.",
    query: `label_replace(rdma_port_saturated${on()}, "why", "saturated", "", "")
      or label_replace(rdma_port_unreadable${on()}, "why", "unreadable", "", "")`,
    columns: [device, port, counter, column("why", "Why")],
  }),
];

export const host = dashboard({
  uid: "rdma-host",
  title: "RDMA / Host",
  description: "One host's ports, traffic, errors and workloads. Error graphs are empty when nothing is wrong.",
  variables: [
    oneOf("instance", "Host", "label_values(rdma_devices, instance)"),
    anyOf("device", "Device", 'label_values(rdma_device_info{instance="$instance"}, device)'),
  ],
  rows: {
    Ports: ports,
    Traffic: traffic,
    "Link health": health,
    Transport: transport,
    Congestion: congestion,
    Workloads: users,
    "Can these lines be trusted?": trust,
  },
});
