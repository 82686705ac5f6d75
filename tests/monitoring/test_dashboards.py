"""Every query of the committed dashboards, filled in as Grafana does, against what the real exporter says."""

import itertools
import json
import re

import pytest

from harness.fabric import guid
from monitoring import promql
from monitoring.shipped import DASHBOARDS, PANELS


def variables_of(dashboard):
    return [variable for variable in DASHBOARDS[dashboard]["templating"]["list"]
            if variable["type"] == "query"]


def fill(query, values):
    values = {"__range": "1h", "__rate_interval": "5m", **values}
    return re.sub(r"\$(\w+)", lambda match: values[match[1]], query)


def options(site, variable, values):
    """A variable's list, as {value: text}."""
    function, argument = re.fullmatch(r"(\w+)\((.*)\)", fill(variable["query"], values)).groups()
    if function == "label_values":
        selector, label = argument.rsplit(", ", 1)
        return {series[label]: series[label] for series in site.series(selector) if label in series}
    assert function == "query_result"
    pattern = variable["regex"].strip("/").replace("(?<", "(?P<")
    lines = [",".join(f'{name}="{value}"' for name, value in sorted(labels.items()))
             for _, labels, _ in site.query(argument)]
    return {match["value"]: match["text"] for match in (re.search(pattern, line) for line in lines)}


def choices(site, dashboard):
    """Each way to set the variables, with All wherever it is offered."""
    settings = [{}]
    for variable in variables_of(dashboard):
        settings = [{**values, variable["name"]: value} for values in settings
                    for value in ([variable["allValue"]] if variable.get("includeAll")
                                  else options(site, variable, values))]
    return settings


def answer(site, target, values):
    query = fill(target["expr"], values)
    return [(labels, value) for _, labels,
            value in site.query(query)] if target["instant"] else site.graph(query)


def columns_of(panel):
    return [name for step in panel.get("transformations", []) if step["id"] == "filterFieldsByName"
            for name in step["options"]["include"]["names"]]


def links_of(panel):
    return [link["url"] for override in panel["fieldConfig"]["overrides"]
            for setting in override["properties"]
            if setting["id"] == "links" for link in setting["value"]]


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_has_data_with_the_labels_that_it_shows(site, name):
    dashboard, panel = PANELS[name]
    settings = choices(site, dashboard)
    for target in panel["targets"]:
        rows = [row for values in settings for row in answer(site, target, values)]
        assert rows, target["expr"]
        if panel["type"] != "table" or "Value" in columns_of(panel):
            assert any(value > 0 for _, value in rows), target["expr"]
        shown = {*columns_of(panel), *re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))} - {"Value"}
        assert shown <= {label for labels, _ in rows for label in labels}

        # One side of an `or` could be misspelt, and the panel still have data.
        for selector in promql.selectors(target["expr"]):
            assert any(site.series(fill(selector, values)) for values in settings), selector
        assert promql.grouping_labels(target["expr"]) <= site.labels


@pytest.mark.parametrize("dashboard", DASHBOARDS)
def test_every_variable_has_values(site, dashboard):
    for variable, values in itertools.product(variables_of(dashboard), choices(site, dashboard)):
        assert options(site, variable, values), variable["name"]


def rows(site, dashboard, title, *labels, **values):
    """A panel's first query, with the highest value first."""
    [panel] = [panel for panel in DASHBOARDS[dashboard]["panels"] if panel["title"] == title
               and panel["type"] in ("table", "timeseries")]
    found = answer(site, panel["targets"][0], {**choices(site, dashboard)[0], **values})
    return [tuple(row.get(label) for label in labels) for row, _ in sorted(found, key=lambda row: -row[1])]


def test_the_fleet_shows_the_port_that_went_down_with_its_far_end_and_not_the_uncabled_one(site):
    assert rows(site, "fleet", "Ports down", "instance", "device", "uplink", "uplink_port") == [
        ("gpu1", "mlx5_1", "leaf2", "3")]


def test_a_port_with_no_known_far_end_is_still_listed(site):
    assert sorted(rows(site, "fleet", "Slow links", "device", "uplink")) == [
        ("mlx5_2", None), ("mlx5_4", "leaf3")]


def test_the_idle_rail_is_the_one_beside_a_busy_port_of_its_own_kind(site):
    assert rows(site, "fleet", "Idle rails", "instance", "device") == [("gpu1", "mlx5_8")]


def test_the_fabric_ranks_cables_and_names_both_ends(site):
    ends = "node", "port", "uplink", "uplink_port"
    worst = rows(site, "fabric", "Worst cables", *ends)
    assert [row for row in worst if "host20" not in row][0] == ("leaf1", "5", "spine1", "1")
    assert rows(site, "fabric", "Slow links", *ends) == [("leaf3", "4", "host12", "1")]
    assert sorted(rows(site, "fabric", "Cables down", "uplink")) == [("host7",)] + 6 * [("spine4",)]


def test_a_node_is_chosen_by_name_and_leads_to_its_hosts(site):
    listed = options(site, variables_of("fabric")[1], {"fabric": ".*"})
    assert listed[guid("leaf2")].split() == ["leaf2", guid("leaf2")]
    assert sorted(rows(site, "fabric", "Hosts", "instance", "device", guid=guid("leaf2"))) == [
        ("gpu1", "mlx5_0"), ("gpu1", "mlx5_1")]


def test_workloads_are_ranked_and_can_be_chosen(site):
    title, owner = "Retransmits: the ten worst", ("pod", "hpc_job", "comm")
    pod, job, rest = ("llm-0", None, "python"), (None, "42", "mpirun"), (None, None, "[unattributed]")
    assert rows(site, "workloads", title, *owner) == [pod, job, rest]
    assert rows(site, "workloads", title, *owner, hpc_job="42") == [job]


def test_links_lead_to_a_dashboard_that_has_their_variables_and_take_them_from_columns():
    by_uid = {dashboard["uid"]: name for name, dashboard in DASHBOARDS.items()}
    links = [(url, panel) for _, panel in PANELS.values() for url in links_of(panel)]
    assert links
    for url, panel in links:
        target = by_uid[re.match(r"/d/([\w-]+)\?", url)[1]]
        assert set(re.findall(r"var-(\w+)", url)) <= {variable["name"] for variable in variables_of(target)}
        assert set(re.findall(r"__data\.fields\.(\w+)", url)) <= set(columns_of(panel))


@pytest.mark.parametrize("dashboard", DASHBOARDS)
def test_panels_fit_the_page_and_use_the_chosen_data_source(dashboard):
    cells = [(x, y) for place in (panel["gridPos"] for panel in DASHBOARDS[dashboard]["panels"])
             for x in range(place["x"], place["x"] + place["w"])
             for y in range(place["y"], place["y"] + place["h"])]
    assert len(cells) == len(set(cells)) and max(cells)[0] < 24
    assert set(re.findall(r'"datasource": {.*?"uid": "(.*?)"', json.dumps(DASHBOARDS[dashboard]))) == {
        "${datasource}"}
