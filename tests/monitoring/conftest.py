"""The troubled site runs once. The tests query its Prometheus as of the moment when all had gone wrong."""

import json
import time
from contextlib import ExitStack, suppress

import pytest

from harness.prometheus import Prometheus, job
from harness.waiting import eventually
from monitoring.shipped import COMPATIBILITY, RECORDS, groups_of, selector_of
from monitoring.troubled_site import STAND_INS, Hosts, Kernel, Subnet

HEALTHY = ["count(rdma:exporter_last_seen:timestamp_seconds) == 6",
           "count(group by (instance) (rdma:pcie_link:max7d)) == 4",
           "count(group by (instance) (rdma:port_active_rate:max7d)) == 5",
           'rdma:port_cable:info{device="mlx5_1"}',
           "count(count_over_time(rdma_qp_tx_bytes_total{comm=~'python|mpirun'}[1m]) > 1) == 2",
           "count(count_over_time(rdma:workload_qps:sum{comm=~'python|mpirun'}[1m]) > 1) == 2",
           "count_over_time(infiniband_switch_port_symbol_error_total[1m]) > 1"]
TROUBLED = ["count(rdma:device_gone:info) == 2",
            "count(infiniband:cable_down:seconds) == 7",
            "infiniband_switch_up == 0",
            "increase(infiniband_fabric_mad_timeouts_total[5m]) > 0",
            'rdma_scrape_collector_success{instance="gpu4"} == 0',
            'rdma:port_link_drops:increase10m{device="rxe0"}',
            'count(delta(rdma_workload_resources{kind="mr"}[5m]) > 0) >= 2',
            'rdma:workload_errors:increase5m{qp_type="unattributed"}',
            *map(selector_of, RECORDS)]


class Recording:
    """What Prometheus knew at one moment."""

    def __init__(self, prometheus):
        self._prometheus, self._end = prometheus, time.time()
        self.rules = [rule for group in prometheus.api("rules")["groups"] for rule in group["rules"]]
        self.labels = set(prometheus.api("labels"))

    def query(self, expression):
        return self._prometheus.query(expression, time=self._end)

    def graph(self, expression):
        """The labels and the highest value of each line."""
        lines = self._prometheus.api("query_range", query=expression, start=self._end - 60, end=self._end,
                                     step=2)
        return [(line["metric"], max(float(value) for _, value in line["values"]))
                for line in lines["result"]]

    def series(self, selector):
        return self._prometheus.api("series", **{"match[]": selector})


def _jobs(exporters):
    for name, exporter in exporters.items():
        # Prometheus wants a job's name to be unique, and lets a target's labels replace it.
        labels = {"instance": name, "job": "infiniband" if name == "monitor" else "rdma"}
        yield job(name, interval="2s", static_configs=[{"targets": [exporter.address], "labels": labels}],
                  metric_relabel_configs=STAND_INS)


def _hurried_rules(path):
    groups = [group for file in ("recording.yaml", "alerts.yaml", *COMPATIBILITY)
              for group in groups_of(file)]
    path.write_text(json.dumps({"groups": [{**group, "interval": "1s"} for group in groups]}))
    return str(path)


def _wait_for(prometheus, expressions, timeout):
    pending = set(expressions)

    def all_answered():
        pending.difference_update([expression for expression in pending if prometheus.query(expression)])
        assert not pending
        return True

    eventually(all_answered, timeout, pause=0.5)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    with ExitStack() as kept:
        with ExitStack() as running:
            parts = [part(directory, running) for part in (Kernel, Subnet, Hosts)]
            prometheus = kept.enter_context(Prometheus(
                directory / "prometheus", *(job for part in parts for job in _jobs(part.exporters)),
                rule_files=[_hurried_rules(directory / "rules.yaml")]))
            _wait_for(prometheus, HEALTHY, timeout=60)
            for part in parts:
                part.break_things()
            with suppress(AssertionError):  # the tests say better what is missing
                _wait_for(prometheus, TROUBLED, timeout=60)
            # Once more round, for what is made from those series.
            _wait_for(prometheus, [f"min(timestamp(up)) > {time.time() + 3}"], timeout=60)
            recording = Recording(prometheus)
        yield recording
