// Query shapes that keep a panel small, whatever the size of the fleet.

export const top = (query: string) => `topk(50, ${query})`;
export const bottom = (query: string) => `bottomk(50, ${query})`;

// The highest value of a series in the dashboard's time range.
export const peak = (selector: string) => `max_over_time(${selector}[$__range])`;

// A plain topk in a graph chooses anew at each step, and can draw hundreds of broken lines.
// This chooses ten once, by their peaks. `shape` may aggregate.
export function tenHighest(selector: string, shape = (query: string) => query): string {
  return `${shape(selector)} and topk(10, ${shape(`max_over_time(${selector}[$__range] @ end())`)})`;
}

// 0 only where `witness` shows that there is something to count; else "No data".
export const countOf = (query: string, witness: string) => `count(${query}) or 0 * count(${witness})`;

// Adds labels where `info` has them, and keeps the rows where it has not.
function annotate(query: string, info: string, keys: string, labels: string): string {
  return `(${query}) * on (${keys}) group_left (${labels}) (${info}) or on (${keys}) (${query})`;
}

export const withFarEnd = (hostPorts: string) =>
  annotate(hostPorts, "rdma:port_cable:info", "job, instance, netns, device, port", "uplink, uplink_port, uplink_guid");

export const withBothEnds = (fabricPorts: string) =>
  annotate(
    fabricPorts,
    "infiniband:cable_last_seen:timestamp_seconds ^ 0",
    "guid, port",
    "node, uplink, uplink_port, uplink_guid",
  );

// Sums by owner and by the `others`. What no counter set explains has no owner, so it is given a name.
export function byOwner(query: string, ...others: string[]): string {
  const labels = ["namespace", "pod", "hpc_job", "comm", ...others].join(", ");
  return `sum by (${labels}) (label_replace(${query}, "comm", "[unattributed]", "qp_type", "unattributed"))`;
}

export const ownerLegend = "{{namespace}} {{pod}} {{hpc_job}} {{comm}}";
