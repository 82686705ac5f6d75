// main.js [FOLDER]: writes the dashboards as JSON, by default into dashboards/.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { fabric } from "./fabric.js";
import { fleet } from "./fleet.js";
import { host } from "./host.js";
import { workloads } from "./workloads.js";

const folder = process.argv[2] ?? "dashboards";
mkdirSync(folder, { recursive: true });
for (const [name, dashboard] of Object.entries({ fleet, host, workloads, fabric })) {
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(dashboard, null, 2) + "\n");
}
