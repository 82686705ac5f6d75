"""Processes, QPs and devices come and go on a real kernel, among reloads, pauses and steps of the clock."""

import random
import time
from collections import Counter, defaultdict

from harness.exporter import Exporter
from harness.guest import Guest
from harness.rxe import Driver
from harness.soak import Soak
from harness.waiting import eventually

BY_OWNER, OF_PORT = "rdma_qp_send_err_total", "rdma_send_err_total"


def config(interval):
    schedule = {"interval": interval, "min_interval": "100ms"}
    return {"links": [{"match": "*", "auto_mode": ["type", "pid"]}],
            "collectors": {"ports": schedule, "hw_counters": schedule, "resources": schedule,
                           "qp_counters": {**schedule, "keep_ended": "3s"}}}


class World:
    """rxe0 stays, with a service whose ranks are replaced, and with jobs that each have a new name."""

    def __init__(self, guest, rxe, exporter):
        self._guest, self._rxe, self._exporter = guest, rxe, exporter
        self._chance = random.Random(1)
        self.truth = Counter()  # by comm; raised before the kernel's counters, so it is always a ceiling
        self.total = 0
        self._shown = defaultdict(set)  # every value of every series, as series expire
        self._ranks = [self._start("service") for _ in range(3)]

    def _start(self, comm):
        before = set(self._rxe.sets())
        process = self._rxe.hold("-c", comm, "-j", self._chance.randint(0, 2), "-q", 5, "-m", 1)
        return process, set(self._rxe.sets()) - before

    def _count(self, comm, sets):
        for counter_set in sets:
            amount = self._chance.randrange(1000)
            self.truth[comm] += amount
            self.total += amount
            self._rxe.add("send_err", amount, counter_set.id)

    def change(self, number):
        visitor = self._guest.add_rxe("visitor")
        job, job_sets = self._start(f"job{number}")
        self._count(f"job{number}", job_sets)
        self._ranks.pop(0)[0].kill()
        self._ranks.append(self._start("service"))
        for _, sets in self._ranks:
            self._count("service", sets)
        visitor.hold("-c", "guest").kill()
        visitor.rename("renamed")
        self._exporter.reload(config(("300ms", "1s")[number % 2]))
        self._guest.run(["date", "--set", ("+1 hour", "-1 hour")[number % 2]])
        with self._exporter.paused():
            time.sleep(0.2)
        visitor.remove()
        job.kill()

    def check(self, metrics):
        assert (metrics.value(OF_PORT, device="rxe0") or 0) <= self.total
        for sample in metrics.select(BY_OWNER, device="rxe0"):
            comm = sample.labels.get("comm", "[unknown]")
            assert sample.value <= (self.total if comm == "[unknown]" else self.truth[comm]), sample
            self._shown[frozenset(sample.labels.items())].add(sample.value)

    def is_all_counted(self, metrics):
        self.check(metrics)
        return sum(map(max, self._shown.values())) == metrics.value(OF_PORT, device="rxe0") == self.total


def test_no_counter_falls_or_spikes_and_nothing_leaks(tmp_path):
    with Guest(tmp_path) as guest:
        rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
        with Exporter(guest.new_path("exporter"), config=config("1s"), machine=guest) as exporter:
            eventually(rxe.auto_mode)
            exporter.until(lambda metrics: metrics.select(BY_OWNER, qp_type="unattributed"))
            world = World(guest, rxe, exporter)
            Soak(exporter, lambda sample: sample.labels.get("device") == "rxe0", world.check,
                 guest.read).run(world.change)
            exporter.until(world.is_all_counted)
