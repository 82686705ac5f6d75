"""The rules and dashboards in deploy/, as data."""

import json

import yaml

from harness import ROOT

RULES = ROOT / "deploy" / "prometheus"
DASHBOARDS = {path.stem: json.loads(path.read_text())
              for path in sorted((ROOT / "deploy" / "grafana" / "dashboards").glob("*.json"))}


def groups_of(file):
    return yaml.safe_load((RULES / file).read_text())["groups"]


def rules_of(*files):
    return [rule for file in files for group in groups_of(file) for rule in group["rules"]]


def selector_of(record):
    matchers = ",".join(f'{name}="{value}"' for name, value in record.get("labels", {}).items())
    return f"{record['record']}{{{matchers}}}"


ALERTS = {rule["alert"]: rule for rule in rules_of("alerts.yaml")}
RECORDS = rules_of("recording.yaml")
COMPATIBILITY = ["compatibility/node_exporter.yaml", "compatibility/renamed.yaml"]
PANELS = {f"{name}: {panel['id']} {panel['title']}": (name, panel)
          for name, dashboard in DASHBOARDS.items() for panel in dashboard["panels"]
          if panel["type"] != "row"}
