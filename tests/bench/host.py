"""A fresh scrape of a 9-adapter host, beside node_exporter's infiniband collector."""

import gzip
import http.client
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness.exporter import Exporter, ThisMachine
from harness.loopback import answers
from harness.measure import cpu_seconds, print_table, resident_mib
from harness.metrics import Metrics
from harness.sysfs import Sysfs
from harness.waiting import eventually

WARM_UP, SCRAPES, PERIOD = 5, 40, 1.1


class Target:
    """Scraped as Prometheus does: compressed, on a connection that stays open."""

    def __init__(self, name, pid, address, prefix, probe):
        self.name, self._pid, self._prefix, self._probe = name, pid, prefix, probe
        self._connection = http.client.HTTPConnection(address)
        self._clock, self.series = [], 0

    def scrape(self, expected):
        self._clock.append(cpu_seconds(self._pid))  # from one scrape to the next, so idle work counts too
        self._connection.request("GET", "/metrics", headers={"Accept-Encoding": "gzip",
                                                             "X-Prometheus-Scrape-Timeout-Seconds": "10"})
        metrics = Metrics(gzip.decompress(self._connection.getresponse().read()))
        assert metrics.value(self._probe, device="mlx5_7") == expected, f"{self.name} served an old value"
        self.series = sum(
            sample.name.startswith(self._prefix) and "device" in sample.labels for sample in metrics)

    def figures(self):
        costs = [1000 * (after - before) for before, after in zip(self._clock, self._clock[1:])][WARM_UP:]
        return self.series, statistics.mean(costs), statistics.median(costs), resident_mib(self._pid)


def start_ours(running, directory, sysfs):
    exporter = running.enter_context(Exporter(directory, *sysfs.flags(), config=sysfs.config()))
    return Target("rdma-exporter", exporter.process.pid, exporter.address, "rdma_",
                  "rdma_port_rcv_packets_total")


def start_peer(running, directory, sysfs):
    address, _ = ThisMachine().new_address()
    process = ThisMachine().spawn(
        ["prometheus-node-exporter", f"--web.listen-address={address}", f"--path.sysfs={sysfs.path}",
         "--collector.disable-defaults", "--collector.infiniband", "--web.disable-exporter-metrics"],
        directory / "peer.log")
    running.callback(process.wait)
    running.callback(process.kill)
    eventually(lambda: answers(address, "/"))
    return Target("node_exporter", process.pid, address, "node_infiniband_",
                  "node_infiniband_port_packets_received_total")


def main():
    with ExitStack() as running:
        directory = Path(running.enter_context(tempfile.TemporaryDirectory()))
        sysfs = Sysfs(directory / "sys").add_gpu_host()
        targets = [start(running, directory, sysfs) for start in (start_peer, start_ours)]
        time.sleep(PERIOD)
        for count in range(WARM_UP + SCRAPES + 1):
            sysfs.device("mlx5_7").port().counters(port_rcv_packets=10**12 + count)
            for target in targets:
                target.scrape(10**12 + count)
                time.sleep(PERIOD / len(targets))
        peer, ours = figures = [target.figures() for target in targets]

    rows = [[target.name, series, f"{mean:.2f}", f"{median:.2f}", f"{memory:.1f}"]
            for target, (series, mean, median, memory) in zip(targets, figures)]
    savings = [f"{theirs / mine:.1f} times less" for theirs, mine in zip(peer[1:], ours[1:])]
    print_table(
        f"A sysfs tree of 9 adapters; {SCRAPES} gzip scrapes, one every {PERIOD} s, each checked to be "
        "fresh. node_exporter runs its infiniband collector alone, without its own metrics.",
        ["", "Device series", "CPU a scrape, mean (ms)", "median (ms)", "Resident (MiB)"],
        [*rows, ["Ratio", f"{ours[0] / peer[0]:.1f} times more", *savings]])


main()
