"""The rule files, checked by promtool."""

import re
import subprocess

import pytest

from harness import ROOT
from monitoring import fabric_cases, link_cases, traffic_cases
from monitoring.cases import Fires, Quiet, check
from monitoring.shipped import ALERTS, COMPATIBILITY, RULES

CASES = {**link_cases.CASES, **traffic_cases.CASES, **fabric_cases.CASES}


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_fires_when_it_should_and_only_then(alert, tmp_path):
    assert {Fires, Quiet} <= set(map(type, CASES[alert]))
    check(alert, CASES[alert], tmp_path)


def test_the_sample_configuration_and_every_rule_file_are_valid():
    subprocess.run(["promtool", "check", "config", "--lint-fatal", "prometheus.yaml"], cwd=RULES, check=True)
    subprocess.run(["promtool", "check", "rules", "--lint-fatal", *COMPATIBILITY], cwd=RULES, check=True)


def test_the_runbook_has_an_entry_for_each_alert_with_its_severity():
    entries = re.findall(r"(?m)^### (\w+)\n\n\*\*(\w+)\.\*\*", (ROOT / "docs" / "runbook.md").read_text())
    assert entries == [(name, rule["labels"]["severity"].capitalize()) for name, rule in ALERTS.items()]
    for name, rule in ALERTS.items():
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
