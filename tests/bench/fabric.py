"""The fabric collector on the simulator, beside ibqueryerrors and through every interface."""

import argparse
import signal
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import ROOT
from harness.exporter import BINARY, Exporter
from harness.fabric import Fabric, read_mads
from harness.interfaces import Interfaces
from harness.measure import cpu_seconds, print_table, resident_mib
from harness.waiting import eventually

ROUND_TRIP_US = 200
FEWER_RUNS = 3  # for what has no goal to meet
FLAGS = ("--collector.disable-defaults", "--collector.fabric")
PEER = "ibqueryerrors --verbose --details --suppress-common --data --report-port --switch --ca".split()
ON_EVERY_SCRAPE = {"interval": "1h", "min_interval": "0s", "discovery_interval": "1h"}
NEVER_AGAIN = {**ON_EVERY_SCRAPE, "min_interval": "1h"}


def time_command(fabric, counts, *command, statuses=(0,)):
    """Wall seconds, CPU seconds and MADs."""
    counts.unlink(missing_ok=True)
    cpu, begin = cpu_seconds(0), time.perf_counter()
    result = subprocess.run([*fabric.measuring_prefix(counts, ROUND_TRIP_US), *command],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if result.returncode == -signal.SIGSEGV and command[0] == PEER[0]:  # it does, now and then, on ibsim
        return time_command(fabric, counts, *command, statuses=statuses)
    assert result.returncode in statuses, result
    return time.perf_counter() - begin, cpu_seconds(0) - cpu, sum(read_mads(counts))


def download(address, gzip=False, at_first_byte=lambda: None):
    """The seconds that a scrape takes, and its bytes."""
    host, port = address.split(":")
    buffer, size, begin = bytearray(1 << 20), 0, time.perf_counter()
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(b"GET /metrics HTTP/1.1\r\nHost: bench\r\nConnection: close\r\n"
                           b"X-Prometheus-Scrape-Timeout-Seconds: 60\r\n"
                           + (b"Accept-Encoding: gzip\r\n" if gzip else b"") + b"\r\n")
        while received := connection.recv_into(buffer):
            if size == 0:
                at_first_byte()
            size += received
    return time.perf_counter() - begin, size


def time_copy(size):
    """The seconds that the same client takes to get `size` bytes from a bare socket."""
    def send():
        with server.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(payload)

    payload = b"x" * size
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=send).start()
        return download(f"127.0.0.1:{server.getsockname()[1]}")[0]


def time_poll(exporter, counts):
    """From a scrape's request to its first byte: the sweep, the rendering and the compression."""
    def now():
        return time.perf_counter(), cpu_seconds(exporter.process.pid), sum(read_mads(counts))

    def attempt():  # a scrape within five times the last poll's length starts no poll
        marks = [now()]
        download(exporter.address, gzip=True, at_first_byte=lambda: marks.append(now()))
        spent = [after - before for before, after in zip(*marks)]
        return spent[2] and spent

    return eventually(attempt, pause=0.5)


def peak_mib_while_scraped(exporter, counts, polls=3):
    def scrape(gzip):
        while sum(read_mads(counts)) < enough:
            download(exporter.address, gzip)

    enough = sum(read_mads(counts)) + (polls + 1) * time_poll(exporter, counts)[2]
    with ThreadPoolExecutor() as pool:
        list(pool.map(scrape, (False, True)))
    return resident_mib(exporter.process.pid, peak=True)


def medians(runs):
    return [median(column) for column in zip(*runs)]


def time_first_sweeps(fabric, counts):
    """Ours and the peer's, which exits with 1 when it has errors to show."""
    pairs = [(time_command(fabric, counts, BINARY, "once", *FLAGS),
              time_command(fabric, counts, *PEER, statuses=(0, 1))) for _ in range(FEWER_RUNS)]
    return dict(zip(("first", "peer_first"), map(medians, zip(*pairs))))


def time_serving(fabric, directory, runs):
    figures, own, other = {}, directory / "own", directory / "other"
    fabric.run("ibnetdiscover", "--cache", "cache")
    with Exporter(directory / "serving", *FLAGS, config={"collectors": {"fabric": ON_EVERY_SCRAPE}},
                  prefix=fabric.measuring_prefix(own, ROUND_TRIP_US)) as exporter:
        eventually(lambda: read_mads(own).identity)
        time_poll(exporter, own)
        pairs = [(time_poll(exporter, own),
                  time_command(fabric, other, *PEER, "--load-cache", "cache", statuses=(0, 1)))
                 for _ in range(runs)]
        figures["poll"], figures["peer_poll"] = map(medians, zip(*pairs))
        figures["peak"] = peak_mib_while_scraped(exporter, own)

        exporter.reload({"collectors": {"fabric": {**ON_EVERY_SCRAPE, "always_check_lids": True}}})
        figures["checked"] = medians(time_poll(exporter, own) for _ in range(FEWER_RUNS))

        exporter.reload({"collectors": {"fabric": NEVER_AGAIN}})
        metrics = exporter.scrape()
        figures["ports"], figures["series"] = metrics.value("infiniband_fabric_ports_read"), len(metrics)
        for name, gzip in (("plain", False), ("gzip", True)):
            scrapes = (download(exporter.address, gzip) for _ in range(5 * runs))
            figures[name] = medians([(seconds, length, time_copy(length)) for seconds, length in scrapes])
    return figures


def measure(size, runs, directory):
    directory.mkdir()
    with Fabric(size, keep_sm=True) as fabric:
        fabric.make_busy()
        figures = time_first_sweeps(fabric, directory / "first") | time_serving(fabric, directory, runs)
        figures["interfaces"] = Interfaces(
            directory, ["fabric"], config={"collectors": {"fabric": ON_EVERY_SCRAPE}}, runs=FEWER_RUNS,
            prefix=fabric.measuring_prefix(directory / "interfaces", ROUND_TRIP_US),
            shows=b"\ninfiniband_switch_up{", tidy=fabric.forget_clients).measure()
    return figures


def comparison(figures):
    def row(work, peer, ours, theirs):
        cost = "{:.3f} / {:.3f} / {:,.0f}".format
        return (f"{figures['ports']:,}", work, cost(*ours), f"`{peer}`", cost(*theirs),
                f"{theirs[0] / ours[0]:.1f}", f"{theirs[1] / ours[1]:.1f}")

    return [row("steady poll", "ibqueryerrors --load-cache", figures["poll"], figures["peer_poll"]),
            row("with `always_check_lids`", "ibqueryerrors --load-cache", figures["checked"],
                figures["peer_poll"]),
            row("discovery and first sweep", "ibqueryerrors", figures["first"], figures["peer_first"])]


def serving(figures):
    def scrape(seconds, length, copy):
        return f"{length / 1e6:.1f} MB in {seconds * 1e3:.1f} ms, {seconds / copy:.1f} times a copy"

    return (f"{figures['ports']:,}", f"{figures['series']:,}", f"{figures['peak']:.0f}",
            scrape(*figures["plain"]), scrape(*figures["gzip"]))


def print_fake_polls():
    output = subprocess.check_output([BINARY.parent / "tests" / "fake_polls"], text=True)
    *sizes, silence = (line.split() for line in output.splitlines())
    small, large = ([*size, size[2] + size[3]] for size in ([*map(float, words)] for words in sizes))
    print_table("Our own cost: replies are played back from memory, and each poll begins with cold caches. "
                "CPU milliseconds, page faults included; the median of 15.",
                ["Ports", "Series", "Sweep and snapshot", "Text and gzip", "In all"],
                [*([f"{ports:,.0f}", f"{series:,.0f}", *(f"{1000 * part:.1f}" for part in seconds)]
                   for ports, series, *seconds in (small, large)),
                 [f"{more / less:.1f} times" for less, more in zip(small, large)]])
    print_table("The fake transport in real time, 24,000 ports, default timeouts and retries.",
                ["Sweep, seconds", "With 5% of the nodes silent"], [silence])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--sizes", nargs="+", default=["small", "medium", "large"])
    options = parser.parse_args()
    subprocess.run([ROOT / "scripts" / "build", "-DBUILD_TESTING=ON", "mad_delay", "fake_polls"],
                   check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as directory:
        results = [measure(size, options.runs, Path(directory) / size) for size in options.sizes]

    print_table(f"Simulated: ibsim with a round trip of {ROUND_TRIP_US} µs added on both sides, 64 MADs and "
                f"2 SMPs in flight, rendering included, medians of {options.runs} alternating runs (the "
                f"steady poll) or {FEWER_RUNS}. Costs are wall seconds / CPU seconds / MADs.",
                ["Ports", "Work", "rdma-exporter", "Peer", "Peer's cost", "Times faster", "Times less CPU"],
                [row for figures in results for row in comparison(figures)])
    print_table("Simulated. The peak is taken over several polls while two clients scrape without pause. "
                "A copy is the same number of bytes from a bare socket on loopback.",
                ["Ports", "Series", "Peak MiB", "Plain scrape", "gzip scrape"], map(serving, results))
    print_table(f"Simulated; wall / CPU milliseconds, the median of {FEWER_RUNS}. Each scrape sweeps. The "
                "start does not wait for the first walk; `once` and `doctor` do.",
                ["Ports", *results[0]["interfaces"]],
                [[f"{figures['ports']:,}", *(f"{wall:.1f} / {cpu:.1f}" for wall, cpu in
                                             figures["interfaces"].values())] for figures in results])
    print_fake_polls()


if __name__ == "__main__":
    main()
