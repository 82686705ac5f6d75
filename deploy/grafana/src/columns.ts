// How labels are shown in tables, and where a click on them leads.
export interface Column {
  label: string;
  title: string;
  link?: { title: string; url: string };
}

function link(title: string, uid: string, variables: Record<string, string>) {
  const settings = Object.entries(variables).map(
    ([name, label]) => `var-${name}=\${__data.fields.${label}:percentencode}`,
  );
  return { title, url: `/d/${uid}?${["${datasource:queryparam}", "${__url_time_range}", ...settings].join("&")}` };
}

const toNode = (guid: string) => link("Open this node in the fabric", "rdma-fabric", { guid });
const toWorkloads = (variables: Record<string, string>) => link("Open this workload", "rdma-workloads", variables);

export const column = (label: string, title: string): Column => ({ label, title });

export const host: Column = {
  ...column("instance", "Host"),
  link: link("Open this host", "rdma-host", { instance: "instance" }),
};
export const device = column("device", "Device");
export const port = column("port", "Port");
export const counter = column("name", "Counter");
export const pciAddress = column("pci_addr", "PCI address");
export const guid: Column = { ...column("guid", "GUID"), link: toNode("guid") };

export const hostPort = [host, device, port];

export const farEnd: Column[] = [
  { ...column("uplink", "Far end"), link: toNode("uplink_guid") },
  column("uplink_port", "Far port"),
  { ...column("uplink_guid", "Far GUID"), link: toNode("uplink_guid") },
];

export const cable: Column[] = [{ ...column("node", "Node"), link: toNode("guid") }, port, guid, ...farEnd];

export const owner: Column[] = [
  { ...column("namespace", "Namespace"), link: toWorkloads({ namespace: "namespace" }) },
  { ...column("pod", "Pod"), link: toWorkloads({ namespace: "namespace", pod: "pod" }) },
  { ...column("hpc_job", "Job"), link: toWorkloads({ hpc_job: "hpc_job" }) },
  column("comm", "Process"),
];
