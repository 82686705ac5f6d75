// The four kinds of panel. Widths are in 24ths of the page.
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as sdk from "@grafana/grafana-foundation-sdk/dashboard";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as stats from "@grafana/grafana-foundation-sdk/stat";
import * as timelines from "@grafana/grafana-foundation-sdk/statetimeline";
import * as tables from "@grafana/grafana-foundation-sdk/table";
import * as graphs from "@grafana/grafana-foundation-sdk/timeseries";

import type { Column } from "./columns.js";

export type Panel = stats.PanelBuilder | tables.PanelBuilder | graphs.PanelBuilder | timelines.PanelBuilder;

export const datasource = { type: "prometheus", uid: "${datasource}" };

// Grafana's names. Rates of bytes are decimal, as link speeds are.
type Unit = "short" | "cps" | "pps" | "Bps" | "bps" | "bytes" | "percentunit" | "s" | "suffix: GT/s";

interface Basics {
  title: string;
  about: string;
  width?: number;
}

function frame<Builder extends Panel>(builder: Builder, { title, about, width = 12 }: Basics, height: number): Builder {
  builder.title(title).description(about).datasource(datasource).span(width).height(height);
  return builder;
}

function target(query: string, index = 0) {
  return new prometheus.DataqueryBuilder()
    .datasource(datasource)
    .refId(String.fromCharCode("A".charCodeAt(0) + index))
    .editorMode(prometheus.QueryEditorMode.Code)
    .expr(query.replace(/\s+/g, " "));
}

// One number, now. With `alarm`, it takes that colour when it is above 0.
export function stat(panel: Basics & { query: string; unit?: Unit; alarm?: "red" | "orange" }): Panel {
  const steps = panel.alarm
    ? [
        { value: null, color: "green" },
        { value: 1, color: panel.alarm },
      ]
    : [{ value: null, color: "text" }];
  return frame(new stats.PanelBuilder(), { width: 3, ...panel }, 4)
    .withTarget(target(panel.query).instant())
    .unit(panel.unit ?? "short")
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .thresholds(new sdk.ThresholdsConfigBuilder().mode(sdk.ThresholdsMode.Absolute).steps(steps));
}

interface Table extends Basics {
  query: string;
  columns: Column[];
  // The column for the series' values, by which the rows are sorted.
  value?: { title: string; unit: Unit; lowestFirst?: boolean };
}

export function table(panel: Table): Panel {
  const { columns, value } = panel;
  const names = [...columns.map(({ label }) => label), ...(value ? ["Value"] : [])];
  const builder = frame(new tables.PanelBuilder(), panel, 8)
    .withTarget(target(panel.query).instant().format(prometheus.PromQueryFormat.Table))
    .filterable(true)
    .minWidth(70)
    .withTransformation({ id: "filterFieldsByName", options: { include: { names } } })
    .withTransformation({
      id: "organize",
      options: { indexByName: Object.fromEntries(names.map((name, index) => [name, index])) },
    });
  // Titles are overrides and not renames, so that links still find a field by its label.
  for (const { label, title, link } of columns) {
    builder.overrideByName(label, [
      { id: "displayName", value: title },
      ...(link ? [{ id: "links", value: [link] }] : []),
    ]);
  }
  if (!value) return builder;
  return builder
    .overrideByName("Value", [
      { id: "displayName", value: value.title },
      { id: "unit", value: value.unit },
    ])
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(value.title).desc(!value.lowestFirst)]);
}

// `lines` gives the query for each legend.
export function graph(panel: Basics & { unit: Unit; lines: Record<string, string> }): Panel {
  return (
    frame(new graphs.PanelBuilder(), panel, 9)
      .targets(
        Object.entries(panel.lines).map(([legend, query], index) => target(query, index).range().legendFormat(legend)),
      )
      .unit(panel.unit)
      .min(0)
      // Many series exist only while they are above 0, and a single sample draws no line.
      .showPoints(common.VisibilityMode.Auto)
      .tooltip(
        new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
      )
      .legend(
        new common.VizLegendOptionsBuilder()
          .showLegend(true)
          .displayMode(common.LegendDisplayMode.Table)
          .placement(common.LegendPlacement.Bottom)
          .calcs(["max"])
          .sortBy("Max")
          .sortDesc(true),
      )
  );
}

type States = Record<number, { text: string; color: string }>;

export function timeline(panel: Basics & { query: string; legend: string; states: States }): Panel {
  return (
    frame(new timelines.PanelBuilder(), panel, 8)
      .withTarget(target(panel.query).range().legendFormat(panel.legend))
      .mappings([{ type: sdk.MappingType.ValueToText, options: panel.states }])
      // In the default mode, thresholds would take the place of the mappings.
      .colorScheme(new sdk.FieldColorBuilder().mode(sdk.FieldColorModeId.Fixed).fixedColor("gray"))
      .mergeValues(true)
  );
}
