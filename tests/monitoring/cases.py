"""Cases for `promtool test rules`. Series are in its notation, by default with one sample a minute."""

import json
import subprocess

from monitoring.shipped import ALERTS, RECORDS

HOST = {"job": "rdma", "instance": "gpu1"}
FABRIC = {"job": "infiniband", "instance": "monitor"}


def series(metric, values, /, **labels):
    """A label that is None is left out."""
    matchers = ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items() if value is not None)
    return [{"series": f"{metric}{{{matchers}}}", "values": values}]


def during(first, last, value=1):
    """Values of a series that is there from one sample to another, and is then withdrawn."""
    return "_ " * first + f"{value}+0x{last - first} stale"


class Case:
    def __init__(self, why, inputs, at, step="1m"):
        self._test = {"name": why, "interval": step, "input_series": inputs}
        self.inputs, self._at, self.step = inputs, at, step


class Fires(Case):
    """The alert fires once at that time, with these labels. `words` are its templates, filled in."""

    def __init__(self, why, inputs, at, labels, step="1m", **words):
        super().__init__(why, inputs, at, step)
        self._labels, self._words = labels, words

    def test(self, alert):
        expected = {"exp_labels": {**self._labels, **ALERTS[alert]["labels"]},
                    "exp_annotations": {**ALERTS[alert]["annotations"], **self._words}}
        return {**self._test,
                "alert_rule_test": [{"eval_time": self._at, "alertname": alert, "exp_alerts": [expected]}]}


class Quiet(Case):
    """The alert never fires up to that time."""

    def test(self, alert):
        return {**self._test, "promql_expr_test": [
            {"expr": _ever_fired(alert), "eval_time": self._at, "exp_samples": []}]}


class Ends(Case):
    """The alert has fired, and no longer does at that time."""

    def test(self, alert):
        return {**self._test,
                "promql_expr_test": [{"expr": _ever_fired(alert), "eval_time": self._at,
                                      "exp_samples": [{"labels": "{}", "value": 1}]}],
                "alert_rule_test": [{"eval_time": self._at, "alertname": alert, "exp_alerts": []}]}


def _ever_fired(alert):
    return f'group(count_over_time(ALERTS{{alertname="{alert}", alertstate="firing"}}[30d]))'


def _rules_for(alert):
    """The alert and the records that it reads, directly or not. The others would only take time."""
    needed, size = [ALERTS[alert]], 0
    while len(needed) > size:
        size, text = len(needed), json.dumps(needed)
        needed = [rule for rule in RECORDS if rule["record"] in text] + [ALERTS[alert]]
    return needed


def check(alert, cases, directory):
    (directory / "rules.yaml").write_text(json.dumps({"groups": [{"name": "all",
                                                                  "rules": _rules_for(alert)}]}))
    files = []
    for step in {case.step for case in cases}:
        files.append(directory / f"{step}.yaml")
        files[-1].write_text(json.dumps({"rule_files": ["rules.yaml"], "evaluation_interval": step,
                                         "tests": [case.test(alert) for case in cases if case.step == step]}))
    result = subprocess.run(["promtool", "test", "rules", *files], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, timeout=300)
    assert result.returncode == 0, result.stdout
