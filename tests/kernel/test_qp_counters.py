"""Workloads' totals through churn, wraps and failures."""

import time

import pytest

from harness.exporter import BINARY, eager
from harness.metrics import Metrics
from harness.prometheus import job
from harness.rxe import Driver
from harness.waiting import eventually

ERRORS = "rdma_qp_out_of_buffer_total"


@pytest.fixture
def rxe(guest):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.set_auto_mode("type,pid")
    return rxe


@pytest.fixture
def exporter(rxe, start):
    exporter = start(config=eager("qp_counters", "hw_counters"))
    exporter.scrape()
    return exporter


def count(rxe, process, amount):
    """Adds to each set of a process that has one thread."""
    for counter_set in rxe.sets():
        if counter_set.thread == process.pid:
            rxe.add("out_of_buffer", amount, counter_set.id)


def totals(exporter):
    """By comm, with the unattributed rest under None."""
    exporter.fresh("qp_counters", "hw_counters")
    return exporter.fresh("qp_counters", "hw_counters").by("comm", ERRORS)


def test_sets_are_summed_by_owner_and_type(rxe, exporter):
    for comm, qp_type, amount in (("a", "rc", 1), ("a", "rc", 20), ("a", "ud", 300), ("b", "rc", 4000)):
        count(rxe, rxe.hold("-c", comm, "-t", qp_type), amount)
    metrics = exporter.until(lambda metrics: sum(sample.value for sample in metrics.select(ERRORS)) >= 4321)
    found = {(sample.labels["qp_type"], sample.labels.get("comm")): sample.value
             for sample in metrics.select(ERRORS)}
    assert found == {("RC", "a"): 21, ("UD", "a"): 300, ("RC", "b"): 4000, ("unattributed", None): 0}
    assert not metrics.select("rdma_qp_np_cnp_sent_total")  # an mlx5 set lists it, but never counts it
    metrics.check_with_promtool()


def test_a_total_holds_when_a_rank_exits_and_its_id_goes_to_another_job(rxe, exporter):
    first, second = rxe.hold("-c", "train"), rxe.hold("-c", "train")
    count(rxe, first, 100)
    count(rxe, second, 10)
    assert totals(exporter) == {"train": 110, None: 0}
    first.kill()
    other = rxe.hold("-c", "other")
    assert rxe.sets()[0] == (1, other.pid, "RC")
    count(rxe, other, 150)
    count(rxe, second, 1)
    assert totals(exporter) == {"train": 111, "other": 150, None: 0}
    second.kill()
    other.kill()
    assert totals(exporter) == {"train": 111, "other": 150, None: 0}
    count(rxe, rxe.hold("-c", "train"), 5)
    assert totals(exporter) == {"train": 116, "other": 150, None: 0}


def test_an_ended_workloads_series_go_after_a_while_and_free_its_place(rxe, start):
    exporter = start(config={"collectors": {"qp_counters": {"keep_ended": "2s", "max_owners": 1}}})
    exporter.scrape()
    for comm in ("first", "second"):
        process = rxe.hold("-c", comm)
        count(rxe, process, 3)
        exporter.until(lambda metrics: metrics.value(ERRORS, comm=comm) == 3)
        process.kill()
        exporter.until(lambda metrics: not metrics.select(ERRORS, qp_type="RC"))


def test_a_total_runs_on_through_the_wraps_of_a_32_bit_set(rxe, exporter):
    process = rxe.hold("-c", "job")
    step = 2**31 - 5
    for steps in range(1, 6):
        count(rxe, process, step)
        assert totals(exporter) == {"job": steps * step, None: 0}


def test_what_no_set_explains_is_unattributed_so_that_rises_add_up_to_the_ports(rxe, start):
    rxe.add("out_of_buffer", 5000)
    exporter = start(config=eager("qp_counters", "hw_counters"))
    process = rxe.hold("-c", "job")
    assert totals(exporter) == {"job": 0, None: 0}
    count(rxe, process, 30)
    rxe.add("out_of_buffer", 4)
    assert totals(exporter) == {"job": 30, None: 4}

    with exporter.paused():
        count(rxe, process, 8)  # its last counts, which no poll sees
        process.kill()
    assert totals(exporter) == {"job": 30, None: 12}
    assert exporter.scrape().value("rdma_out_of_buffer_total") == 5042


def test_qps_that_get_no_set_when_ids_run_out_cost_nothing_else(rxe, exporter):
    rxe.limit_sets(1)
    count(rxe, rxe.hold("-c", "lucky"), 2)
    rxe.hold("-c", "late")
    rxe.add("out_of_buffer", 9)
    assert totals(exporter) == {"lucky": 2, None: 9}


def test_a_set_whose_query_fails_makes_no_fall_and_no_spike(rxe, exporter):
    process = rxe.hold("-c", "job")
    count(rxe, process, 1000)
    assert totals(exporter) == {"job": 1000, None: 0}
    rxe.fail("set")
    count(rxe, process, 1)
    for _ in range(2):
        assert totals(exporter) == {"job": 1000, None: 0}
    rxe.fail("set", False)
    assert totals(exporter) == {"job": 1001, None: 0}


@pytest.mark.parametrize("criteria, qp_type, comm", [("type", "RC", None), ("pid", "any", "job")])
def test_only_the_pid_mask_gives_an_owner_and_only_the_type_mask_a_type(rxe, start, criteria, qp_type, comm):
    rxe.set_auto_mode(criteria)
    exporter = start(config=eager("qp_counters"))
    exporter.scrape()
    count(rxe, rxe.hold("-c", "job"), 6)
    exporter.until(lambda metrics: metrics.value(ERRORS, qp_type=qp_type, comm=comm) == 6)


def test_a_set_made_by_hand_is_read_and_has_no_owner(guest, rxe, exporter):
    rxe.set_auto_mode("off")
    rxe.hold("-c", "job")
    [qp] = [qp for qp in guest.rdma("resource show qp") if qp["type"] == "RC"]
    guest.run(f"rdma statistic qp bind link rxe0/1 lqpn {qp['lqpn']}")
    rxe.add("out_of_buffer", 6, set_id=1)
    metrics = exporter.until(lambda metrics: metrics.value(ERRORS, qp_type="any", comm=None) == 6)
    assert metrics.value("rdma_qp_bind_mode", mode="manual") == 1


def test_once_prints_the_live_sets_raw_values(guest, rxe):
    count(rxe, rxe.hold("-c", "job"), 42)
    assert Metrics(guest.run([BINARY, "once"]).stdout).value(ERRORS, comm="job") == 42


def sets_were_dumped(rxe):
    """A check that the exporter has since read all sets twice. A port's read asks each set once a counter."""
    per_port_read = len(rxe.statistics()) * len(rxe.sets())
    before, wanted = rxe.queries(), 2 * len(rxe.sets())

    def check():
        now = rxe.queries()
        return now["set"] - before["set"] - per_port_read * (now["port"] - before["port"]) > wanted

    return check


def test_prometheus_counts_a_job_that_fails_at_once_and_no_spike_at_a_restart(rxe, start, start_prometheus):
    def stored_rise(comm):
        """What increase() adds up, before it extrapolates."""
        values = [value for _, value in prometheus.history(f'{ERRORS}{{comm="{comm}"}}')]
        return sum(new - old if new >= old else new for old, new in zip(values, values[1:]))

    veteran = rxe.hold("-c", "veteran")
    count(rxe, veteran, 10**6)
    exporter = start(config={"collectors": {"qp_counters": {"interval": "200ms"}}})
    prometheus = start_prometheus(job("rdma", exporter.address, interval="2s"))
    prometheus.wait_for_scrapes(2)

    doomed = rxe.hold("-c", "doomed")
    count(rxe, doomed, 500)
    eventually(sets_were_dumped(rxe))
    doomed.kill()
    count(rxe, veteran, 7)
    eventually(lambda: (stored_rise("doomed"), stored_rise("veteran")) == (500, 7))
    assert prometheus.history(f'{ERRORS}{{comm="doomed"}}')[0][1] == 0
    assert prometheus.value(f'increase({ERRORS}{{comm="doomed"}}[1m])') >= 500

    exporter.restart()
    prometheus.wait_for_scrapes(3)
    assert (stored_rise("doomed"), stored_rise("veteran")) == (500, 7)


def test_frequent_polls_read_only_the_sets_and_a_scrape_reads_the_port_once(rxe, start):
    for _ in range(3):
        rxe.hold()
    slow = {"interval": "1h", "min_interval": "1s"}
    exporter = start(
        config={"collectors": {"qp_counters": {"interval": "100ms"}, "hw_counters": slow, "ports": slow}})
    exporter.fresh("hw_counters")
    before = rxe.queries()
    eventually(lambda: rxe.queries()["set"] >= before["set"] + 3 * 10)
    assert rxe.queries()["port"] == before["port"]

    time.sleep(1)
    exporter.scrape()
    assert rxe.queries()["port"] <= before["port"] + 1
