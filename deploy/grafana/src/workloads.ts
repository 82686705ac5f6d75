import { column, counter, device, host, hostPort, owner } from "./columns.js";
import { anyOf, dashboard } from "./dashboard.js";
import { graph, table } from "./panels.js";
import { byOwner, ownerLegend, peak, tenHighest, top } from "./promql.js";

const on = (more = "") => `{namespace=~"$namespace", pod=~"$pod", hpc_job=~"$hpc_job"${more && ", "}${more}}`;
const errors = (kind: string) => `rdma:workload_errors:increase5m${on(`class="${kind}"`)}`;
const ranked = (selector: string) => ({ [ownerLegend]: tenHighest(selector, byOwner) });
const rankedErrors = (kind: string) => ({
  [ownerLegend]: tenHighest(errors(kind), (query) => `${byOwner(query)} / 300`),
});
const qps = `rdma:workload_qps:sum${on()}`;
const worstFiveMinutes = { title: "Worst 5 min", unit: "short" } as const;

const trouble = [
  graph({
    title: "Retransmits: the ten worst",
    about:
      "Timeouts and sequence errors on all hosts. [unattributed] is what no counter set explains; [other] is every owner past the limit.",
    unit: "cps",
    lines: rankedErrors("retransmit"),
  }),
  graph({
    title: "Slow receivers: the ten worst",
    about: "Receives posted too late, at either end. This is the application, not the network.",
    unit: "cps",
    lines: rankedErrors("receiver"),
  }),
  table({
    title: "Where they retransmit",
    about: "If one host or device leads for a whole job, look at its link.",
    width: 24,
    query: top(byOwner(peak(errors("retransmit")), "instance", "device", "port", "name")),
    columns: [...owner, ...hostPort, counter],
    value: worstFiveMinutes,
  }),
  table({
    title: "Failed requests",
    about:
      "A job's last errors can come after the last poll of its counters. They are then [unattributed], on the same host.",
    width: 24,
    query: top(byOwner(peak(errors("failure")), "instance", "device", "port", "name")),
    columns: [...owner, ...hostPort, counter],
    value: worstFiveMinutes,
  }),
];

const needsBytes = "Needs mlx5, Linux 6.15 and the optional counters rdma_tx_bytes and rdma_rx_bytes.";

const traffic = [
  graph({
    title: "Sent: the ten busiest",
    about: needsBytes,
    unit: "Bps",
    lines: ranked(`rdma:workload_transmit_bytes:rate5m${on()}`),
  }),
  graph({
    title: "Received: the ten busiest",
    about: needsBytes,
    unit: "Bps",
    lines: ranked(`rdma:workload_receive_bytes:rate5m${on()}`),
  }),
];

const resources = [
  graph({
    title: "Queue pairs: the ten largest",
    about: "On all hosts; exact counts or estimates. A line that only climbs is a leak.",
    unit: "short",
    lines: ranked(`rdma:host_workload_qps:sum${on()}`),
  }),
  graph({
    title: "Registered memory: the ten largest",
    about: "The lengths of memory regions, added up. Memory that is registered on several devices counts for each.",
    unit: "bytes",
    lines: { [ownerLegend]: tenHighest(`rdma:host_workload_mr_bytes:sum${on()}`, byOwner) },
  }),
  table({
    title: "Growing",
    about:
      "Objects gained in the last half hour by owners that hold them now. Memory regions can leak while queue pairs stay flat.",
    query: top(
      `${byOwner(`delta(rdma_workload_resources${on('kind!="qp"')}[30m]) or label_replace(delta(${qps}[30m]), "kind", "qp", "", "")`, "instance", "kind")} > 0`,
    ),
    columns: [...owner, host, column("kind", "Kind")],
    value: { title: "Gained", unit: "short" },
  }),
  table({
    title: "Where they run",
    about: "The hosts and devices on which the selected workloads hold queue pairs.",
    query: top(byOwner(qps, "instance", "device")),
    columns: [...owner, host, device],
    value: { title: "Queue pairs", unit: "short" },
  }),
];

const blindSpots = [
  table({
    title: "Ports that name no owner",
    about: "Auto mode by pid is off here, so errors and traffic have no workload. See links in the configuration.",
    query: top('rdma_qp_auto_mask{criteria="pid"} == 0'),
    columns: hostPort,
  }),
  table({
    title: "Settings that did not take",
    about: "What the configuration's links ask for and the kernel does not have. The status page says why.",
    query: top("rdma_link_setting_applied == 0"),
    columns: [...hostPort, column("setting", "Setting")],
  }),
];

export const workloads = dashboard({
  uid: "rdma-workloads",
  title: "RDMA / Workloads",
  description: "Errors, traffic and resources by pod, Slurm job and process, across hosts.",
  variables: [
    anyOf("namespace", "Namespace", "label_values(rdma:host_workload_qps:sum, namespace)"),
    anyOf("pod", "Pod", 'label_values(rdma:host_workload_qps:sum{namespace=~"$namespace"}, pod)'),
    anyOf("hpc_job", "Slurm job", "label_values(rdma:host_workload_qps:sum, hpc_job)"),
  ],
  rows: { Trouble: trouble, Traffic: traffic, Resources: resources, "Blind spots": blindSpots },
});
