// The frame that every dashboard has: its data source, variables, links and rows.
import * as sdk from "@grafana/grafana-foundation-sdk/dashboard";

import { datasource, type Panel } from "./panels.js";

interface Layout {
  uid: string;
  title: string;
  description: string;
  variables: sdk.QueryVariableBuilder[];
  rows: Record<string, Panel[]>;
}

/* eslint-disable @typescript-eslint/no-deprecated -- the newer schema does not load in Grafana 10 and 11 */
export function dashboard({ uid, title, description, variables, rows }: Layout): sdk.Dashboard {
  const builder = new sdk.DashboardBuilder(title)
    .uid(uid)
    .description(description)
    .tags(["rdma-exporter"])
    .time({ from: "now-3h", to: "now" })
    .refresh("1m")
    .tooltip(sdk.DashboardCursorSync.Crosshair)
    .variables([new sdk.DatasourceVariableBuilder("datasource").label("Data source").type("prometheus"), ...variables])
    .link(
      new sdk.DashboardLinkBuilder("RDMA")
        .type(sdk.DashboardLinkType.Dashboards)
        .tags(["rdma-exporter"])
        .includeVars(true)
        .keepTime(true),
    );
  let id = 0;
  for (const [heading, panels] of Object.entries(rows)) {
    builder.withRow(new sdk.RowBuilder(heading).id(++id));
    for (const panel of panels) builder.withPanel(panel.id(++id));
  }
  return builder.build();
}
/* eslint-enable @typescript-eslint/no-deprecated */

export function oneOf(name: string, label: string, query: string): sdk.QueryVariableBuilder {
  return new sdk.QueryVariableBuilder(name)
    .label(label)
    .datasource(datasource)
    .query(query)
    .refresh(sdk.VariableRefresh.OnTimeRangeChanged)
    .sort(sdk.VariableSort.AlphabeticalAsc);
}

// "All" is a pattern and not the list of values: it stays short, and matches series that lack the label.
export function anyOf(name: string, label: string, query: string): sdk.QueryVariableBuilder {
  return oneOf(name, label, query)
    .multi(true)
    .includeAll(true)
    .allValue(".*")
    .current({ text: "All", value: "$__all" });
}
