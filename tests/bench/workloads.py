"""Counter sets and resources on the lab's kernel, beside the commands that other exporters run."""

import statistics
import tempfile
import time
from pathlib import Path

from harness import ROOT
from harness.exporter import Exporter
from harness.guest import Guest
from harness.measure import print_table
from harness.rxe import Driver

DEVICES, QPS, ROUNDS = 8, 200, 5
COLLECTORS = ("qp_counters", "resources")
COMMANDS = ("statistic qp show", "resource show qp", "resource show cq", "resource show mr")
SETS, SCRAPE = 16, 15


def cost_of(guest, pid, work):
    """In milliseconds, which are millions of instructions in a guest that counts those."""
    before = guest.cpu_seconds(pid)
    work()
    return 1000 * (guest.cpu_seconds(pid) - before)


def cost_of_bare_dump(guest):
    indexes = [device["ifindex"] for device in guest.rdma("dev show")]
    command = ["/usr/bin/python3", "-IS", ROOT / "tests/lab/dump_sets.py", *indexes]
    return 1000 * float(guest.run(command).stdout)


def check_polls(polls, processes):
    for name in COLLECTORS:
        times = {poll.value("rdma_scrape_collector_last_success_timestamp_seconds", collector=name)
                 for poll in polls}
        assert len(times) == len(polls), f"a scrape did not poll {name}"
    assert len(polls[-1].select("rdma_qp_send_err_total", qp_type="RC")) == DEVICES * processes
    qps = polls[-1].select("rdma_workload_resources", kind="qp")
    assert sum(sample.value == QPS for sample in qps) == DEVICES * processes


def measure(guest, processes):
    script = "; ".join(f"rdma -j {command} >/dev/null" for command in COMMANDS)
    config = {"collectors": {name: {"enabled": True, "interval": "1h", "min_interval": "1s"}
                             for name in COLLECTORS}}
    ours, theirs, dumps = [], [], []
    with Exporter(guest.new_path("exporter"), "--collector.disable-defaults", config=config,
                  machine=guest) as exporter:
        polls = [exporter.fresh(*COLLECTORS)]
        for _ in range(ROUNDS):
            theirs.append(cost_of(guest, 0, lambda: guest.run(script)))
            dumps.append(cost_of_bare_dump(guest))
            time.sleep(1)
            ours.append(cost_of(guest, exporter.process.pid, lambda: polls.append(exporter.scrape())))
    check_polls(polls, processes)
    poll, dump = statistics.median(ours), statistics.median(dumps)
    return poll, dump, poll - dump, statistics.median(theirs)


def compare_cpu(guest, unit):
    devices = [guest.add_rxe(f"rxe{number}") for number in range(DEVICES)]
    for rxe in devices:
        rxe.set_auto_mode("type,pid")
    costs = {}
    for processes in (1, 10):
        for rxe in devices:
            for number in range(len(rxe.sets()), processes):
                rxe.hold("-c", f"job{number}", "-q", QPS, "-m", 1)
        costs[processes] = measure(guest, processes)
    rows = [[f"{DEVICES} x {processes} x {QPS}", *(f"{cost:.1f}" for cost in row), f"{row[-1] / row[0]:.1f}"]
            for processes, row in costs.items()]
    growth = [f"{large / small:.1f} times" for small, large in zip(costs[1], costs[10])]
    print_table(
        f"{unit}, the kernel's included; the median of {ROUNDS}. A "
        "poll is a scrape of qp_counters and resources under an unchanged load; the commands are `rdma -j` "
        f"with {', '.join(COMMANDS)}.",
        ["Devices x processes x QPs", "A poll", "Of it, the kernel's dump of the sets", "The rest",
         "The commands", "Times cheaper"],
        [*rows, ["Growth", *growth, ""]])


def queries_in_a_minute(rxe, scrape, pause):
    before = rxe.queries()
    began = time.monotonic()
    for number in range(1, 60 // SCRAPE + 1):
        time.sleep(max(0, began + number * pause - time.monotonic()))
        scrape()
    return [count - before[query] for query, count in rxe.queries().items()]


def compare_queries(guest):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.set_auto_mode("type,pid")
    for _ in range(SETS):
        rxe.hold()
    script = "cat /sys/class/infiniband/rxe0/ports/1/hw_counters/*; rdma statistic qp show"
    theirs = queries_in_a_minute(rxe, lambda: guest.run(script), pause=1)
    with Exporter(guest.new_path("exporter"), machine=guest) as exporter:
        time.sleep(7)  # past the first polls, and out of step with them
        exporter.scrape(timeout=10)
        ours = queries_in_a_minute(rxe, lambda: exporter.scrape(timeout=10), pause=SCRAPE)
    print_table(
        f"Driver queries in a minute of {SCRAPE} s scrapes, for a port with {len(rxe.statistics())} "
        f"counters and {SETS} sets, as the test module counts them. The exporter has its default settings.",
        ["", *(f"Of a {query}" for query in rxe.queries()), "All"],
        [["sysfs hw_counters and a dump of the sets, at each scrape", *theirs, sum(theirs)],
         ["rdma-exporter", *ours, f"{sum(ours)} ({sum(ours) / sum(theirs):.2f} times)"]])


with tempfile.TemporaryDirectory() as directory:
    with Guest(Path(directory)) as booted:
        compare_queries(booted)
    with Guest(Path(directory)) as booted:
        compare_cpu(booted, "CPU milliseconds under emulation")
    with Guest(Path(directory), "--count-instructions") as booted:  # repeatable on a busy machine
        compare_cpu(booted, "Millions of instructions")
