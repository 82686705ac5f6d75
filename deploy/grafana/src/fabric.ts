import { cable, column, counter, farEnd, guid, hostPort, port } from "./columns.js";
import { anyOf, dashboard, oneOf } from "./dashboard.js";
import { graph, stat, table } from "./panels.js";
import { bottom, countOf, peak, top, withBothEnds } from "./promql.js";

const inFabric = (more = "") => `{job=~"$fabric"${more && ", "}${more}}`;
const errors = (kind: string) => `infiniband:port_errors:increase5m${inFabric(`class="${kind}"`)}`;
const count = (query: string) => countOf(query, `infiniband:fabric_congested_ports:count${inFabric()}`);
const down = `infiniband:cable_down:seconds${inFabric()}`;
const degraded = `infiniband_switch_port_degraded${inFabric()} == 1`;
const worstFiveMinutes = { title: "Worst 5 min", unit: "short" } as const;

// Switches and adapters have the same series under two prefixes.
const either = (name: string, matchers: string) => `{__name__=~"infiniband_(switch|hca)_${name}", ${matchers}}`;
const ofNode = (name: string) => either(name, 'guid="$guid"');

// A port's history stays one line when its node moves to another shard.
const nodeRate = (name: string) => `max by (guid, port) (rate(${ofNode(`port_${name}_total`)}[$__rate_interval]))`;

const now = [
  stat({
    title: "Switches",
    about: "Switches that answered the last sweep.",
    query: `sum(infiniband_switch_up${inFabric()})`,
  }),
  stat({
    title: "Adapters",
    about: "Adapters and routers that answered the last sweep.",
    query: `sum(infiniband_hca_up${inFabric()})`,
  }),
  stat({
    title: "Ports read",
    about: "The share of linked ports whose counters the last sweep read. The rest are missing from this page.",
    query: `sum(infiniband_fabric_ports_read${inFabric()}) / sum(infiniband_fabric_ports_expected${inFabric()})`,
    unit: "percentunit",
  }),
  stat({
    title: "Switches gone",
    about: "Known switches that do not answer.",
    query: count(`infiniband_switch_up${inFabric()} == 0`),
    alarm: "red",
  }),
  stat({
    title: "Ports down",
    about: "Switch ports that had a cable in the last week. A cable between switches counts twice.",
    query: count(down),
    alarm: "red",
  }),
  stat({
    title: "Slow ports",
    about: "Switch ports that are narrower or slower than both ends allow.",
    query: count(degraded),
    alarm: "red",
  }),
  stat({
    title: "Link errors",
    about: "Ports with physical errors in the last 5 minutes.",
    query: count(`group by (guid, port) (${errors("link")})`),
    alarm: "orange",
  }),
  stat({
    title: "Congested",
    about: "Ports that wait to send for more than a million ticks a second.",
    query: `sum(infiniband:fabric_congested_ports:count${inFabric()})`,
    alarm: "orange",
  }),
];

const cables = [
  table({
    title: "Worst cables",
    about:
      "Physical errors in the time range, counted by the receiving end: the fault is in the cable, or at either end of it.",
    width: 24,
    query: withBothEnds(top(peak(errors("link")))),
    columns: [...cable, counter],
    value: worstFiveMinutes,
  }),
  table({
    title: "Cables down",
    about: "Switch ports that are not active, with the far end that they last had. The latest come first.",
    width: 24,
    query: bottom(down),
    columns: cable,
    value: { title: "Last seen", unit: "s", lowestFirst: true },
  }),
  table({
    title: "Links that dropped",
    about: "In the time range. A link to a host drops at each reboot.",
    width: 24,
    query: withBothEnds(top(peak(errors("drop")))),
    columns: cable,
    value: worstFiveMinutes,
  }),
  table({
    title: "Slow links",
    about: "Narrower or slower than both ends support and have enabled. The rate is net of the line code.",
    width: 24,
    query: withBothEnds(bottom(`8 * infiniband_switch_port_rate_bytes_per_second${inFabric()} and ${degraded}`)),
    columns: cable,
    value: { title: "Rate", unit: "bps", lowestFirst: true },
  }),
];

const congestion = [
  graph({
    title: "Traffic",
    about: "Sent by all adapters.",
    unit: "Bps",
    lines: { "{{job}}": `infiniband:fabric_transmit_bytes:rate5m${inFabric()}` },
  }),
  graph({
    title: "Congested ports",
    about:
      "Ports that wait for more than a million ticks a second. Zoom to end on a peak, and the tables below show that moment.",
    unit: "short",
    lines: { "{{job}}": `infiniband:fabric_congested_ports:count${inFabric()}` },
  }),
  table({
    title: "Waiting to send",
    about:
      "Ticks with data and no credit. Follow the far ends downstream: the cause is where the waiting stops. A tick differs by chip.",
    width: 24,
    query: withBothEnds(top(`infiniband:port_transmit_wait:rate5m${inFabric()}`)),
    columns: cable,
    value: { title: "Ticks", unit: "cps" },
  }),
  table({
    title: "Busiest links",
    about: "Data sent towards the far end in the last 5 minutes, as a share of what the link can carry.",
    width: 24,
    query: withBothEnds(top(`infiniband:port_utilisation:ratio5m${inFabric()}`)),
    columns: cable,
    value: { title: "Busy", unit: "percentunit" },
  }),
  table({
    title: "Discards",
    about: "Packets dropped in the time range because the port was down, or blocked for too long.",
    width: 24,
    query: withBothEnds(top(peak(errors("discard")))),
    columns: cable,
    value: worstFiveMinutes,
  }),
];

const toFarEnd = "{{port}} to {{uplink}}";

// The names are those at the end of the time range.
const named = (query: string) => `${query} * on (guid, port) group_left (uplink)
  (infiniband:cable_last_seen:timestamp_seconds{guid="$guid"} @ end() ^ 0) or on (guid, port) ${query}`;

const node = [
  table({
    title: "Ports",
    about: "The selected node's ports, with the far end that each has or last had.",
    query: withBothEnds(ofNode("port_info")),
    columns: [port, column("state", "State"), column("width", "Width"), column("speed", "Speed"), ...farEnd],
  }),
  table({
    title: "Hosts",
    about:
      "The host that holds this adapter, or the hosts that are cabled to this switch, where rdma-exporter runs on them.",
    query: 'rdma:port_cable:info{guid="$guid"} or rdma:port_cable:info{uplink_guid="$guid"}',
    columns: [...hostPort, ...farEnd],
  }),
  graph({
    title: "Sent",
    about: "By port.",
    unit: "Bps",
    lines: { [toFarEnd]: named(nodeRate("transmit_data_bytes")) },
  }),
  graph({
    title: "Received",
    about: "By port.",
    unit: "Bps",
    lines: { [toFarEnd]: named(nodeRate("receive_data_bytes")) },
  }),
  graph({
    title: "Errors, drops and discards",
    about: "Counted in the 5 minutes before.",
    unit: "short",
    lines: {
      [`${toFarEnd}: {{name}}`]: named('max by (guid, port, name) (infiniband:port_errors:increase5m{guid="$guid"})'),
    },
  }),
  graph({
    title: "Waiting to send",
    about: "Ticks with data and no credit from the far end.",
    unit: "cps",
    lines: { [toFarEnd]: named(`(${nodeRate("transmit_wait")} > 0)`) },
  }),
];

const blindSpots = [
  table({
    title: "Nodes that do not answer",
    about: "Off, cut off or hung. A node is listed for a day after it was last seen.",
    width: 8,
    query: ["switch", "hca"]
      .map((kind) => top(`label_join(infiniband_${kind}_up${inFabric()} == 0, "node", "", "${kind}")`))
      .join(" or "),
    columns: [column("node", "Node"), guid],
  }),
  table({
    title: "Saturated counters",
    about: "Stuck at their maximum, so the worst cable can show no errors. The wait counter is left out.",
    width: 16,
    query: withBothEnds(top(either("port_saturated", 'job=~"$fabric", name!="transmit_wait"'))),
    columns: [...cable, counter],
  }),
  graph({
    title: "Sweeps and walks",
    about:
      "How long reading the counters took, and the age of the topology. Cables, states and speeds are as old as that.",
    unit: "s",
    lines: {
      "{{instance}} sweep": `infiniband_fabric_sweep_duration_seconds${inFabric()}`,
      "{{instance}} topology age": `infiniband_fabric_topology_age_seconds${inFabric()}`,
    },
  }),
  graph({
    title: "Management datagrams",
    about: "The load that the exporter puts on the fabric, and the part of it that got no reply.",
    unit: "pps",
    lines: {
      "{{purpose}}": `sum by (purpose) (rate(infiniband_fabric_mads_total${inFabric()}[$__rate_interval]))`,
      "timed out": `sum(rate(infiniband_fabric_mad_timeouts_total${inFabric()}[$__rate_interval]))`,
    },
  }),
];

export const fabric = dashboard({
  uid: "rdma-fabric",
  title: "RDMA / Fabric",
  description:
    "An InfiniBand subnet's worst cables, with both ends. Tables hold the worst 50, and are empty when nothing is wrong.",
  variables: [
    anyOf("fabric", "Fabric", "label_values(infiniband_fabric_info, job)"),
    // Names can repeat, so the list shows names and selects GUIDs.
    oneOf(
      "guid",
      "Node",
      `query_result(group by (guid, title) (label_join(${either("info", 'job=~"$fabric"')}, "title", " ", "switch", "hca", "guid")))`,
    ).regex('/guid="(?<value>[^"]+)".*title=" *(?<text>.+)"/'),
  ],
  rows: { Now: now, Cables: cables, Congestion: congestion, "Node: ${guid:text}": node, "Blind spots": blindSpots },
});
