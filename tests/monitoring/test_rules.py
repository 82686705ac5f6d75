"""The shipped rules against what the real exporter says."""

import re

import pytest

from harness.fabric import guid
from monitoring import promql
from monitoring.shipped import ALERTS, COMPATIBILITY, RECORDS, rules_of, selector_of
from monitoring.test_alerts import CASES

ALL_RECORDS = RECORDS + rules_of(*COMPATIBILITY)


def test_every_rule_is_evaluated_without_error(site):
    assert len(site.rules) == len(ALL_RECORDS) + len(ALERTS)
    assert [(rule["name"], rule.get("lastError")) for rule in site.rules if rule["health"] != "ok"] == []


def test_every_recording_rule_gives_data(site):
    assert [selector for selector in map(selector_of, ALL_RECORDS) if not site.query(selector)] == []


def test_every_metric_label_and_label_value_that_a_rule_names_exists(site):
    expressions = [rule["expr"] for rule in [*ALL_RECORDS, *ALERTS.values()]]
    assert [selector for expression in expressions for selector in promql.selectors(expression)
            if not site.series(selector)] == []
    assert {label for expression in expressions
            for label in promql.grouping_labels(expression)} <= site.labels


@pytest.mark.parametrize("alert", ALERTS)
def test_the_cases_of_an_alert_use_only_metrics_and_labels_that_exist(site, alert):
    """The cases check every annotation's text, so the labels in those are real too."""
    for given in {series["series"] for case in CASES[alert] for series in case.inputs}:
        name, labels = given.partition("{")[0], set(re.findall(r'(\w+)="', given))
        assert labels <= {label for series in site.series(name) for label in series}, given


def firing(site, alert, **labels):
    [found] = [found for rule in site.rules if rule["name"] == alert for found in rule["alerts"]
               if labels.items() <= found["labels"].items()]
    return found["annotations"]["description"]


def test_alerts_name_the_far_end_and_the_workload(site):
    assert firing(site, "RdmaPortDown") == f"The cable goes to leaf2 port 3 ({guid('leaf2')})."
    assert firing(site, "InfiniBandHostLinkDown") == (
        f"Seen at leaf2 port 3 ({guid('leaf2')}). The cable goes to host7 port 1 ({guid('host7')}).")
    assert firing(site, "RdmaRetriesExceeded", instance="kernel").endswith("from python in pod ml/llm-0.")


def test_a_lost_adapter_is_gone_before_and_after_a_reboot_and_a_renamed_one_is_not(site):
    gone = {(labels["instance"], labels["device"]) for _, labels, _ in site.query("rdma:device_gone:info")}
    assert gone == {("gpu1", "mlx5_3"), ("gpu2", "mlx5_4")}
