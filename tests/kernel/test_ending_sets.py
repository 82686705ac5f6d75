"""A counter set that ends while the kernel adds up its port's counters."""

import json

from harness.exporter import BINARY
from harness.metrics import Metrics
from harness.waiting import eventually

SETS, COUNT = 8, 1000


def output_when_a_set_ends_meanwhile(guest, rxe, command):
    """The first set is summed first, and ends while the slow others are."""
    first, *_ = [rxe.hold() for _ in range(SETS - len(rxe.sets()))]
    for name in rxe.statistics():
        rxe.add(name, COUNT, set_id=1)
    rxe.delay("set", 0.5)
    before = rxe.queries()["set"]
    reader = guest.spawn(command)
    eventually(lambda: rxe.queries()["set"] >= before + 2, pause=0.02)
    first.kill()
    rxe.delay("set", 0)
    assert reader.wait() == 0
    return reader.log.read_text()


def test_it_is_counted_once_where_the_kernel_counts_it_twice(guest):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("pid")
    [shown] = json.loads(output_when_a_set_ends_meanwhile(guest, rxe, "rdma -j statistic show link".split()))
    assert {shown[name] for name in rxe.statistics()} == {COUNT, 2 * COUNT}

    command = [BINARY, "once", "--collector.disable-defaults", "--collector.hw_counters"]
    metrics = Metrics(output_when_a_set_ends_meanwhile(guest, rxe, command).encode())
    truth = rxe.statistics()
    assert set(truth.values()) == {2 * COUNT}
    assert {name: metrics.value(f"rdma_{name}_total") for name in truth} == truth
