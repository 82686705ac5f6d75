"""Every interface of the daemon, on a small host, a usual one and one ten times that."""

import http.client
import resource
import signal
import ssl
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness.exporter import BINARY, Exporter, run, write_config
from harness.loopback import answers
from harness.measure import cpu_seconds, print_table
from harness.sysfs import Sysfs
from harness.web import Identity, SecuredExporter

SIZES, RUNS, PAST_MIN_INTERVAL = (1, 12, 120), 5, 1.1


def soon(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def median_of(act, cpu, pause=0):
    """Wall and CPU milliseconds."""
    samples = []
    for _ in range(RUNS):
        time.sleep(pause)
        began, used = time.monotonic(), cpu()
        act()
        samples.append((time.monotonic() - began, cpu() - used))
    return " / ".join(f"{1000 * statistics.median(column):.1f}" for column in zip(*samples))


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def time_request(exporter, connection, path, headers):
    def get():
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        assert response.status == 200 and response.read()

    with closing(connection):
        get()
        return median_of(get, lambda: cpu_seconds(exporter.process.pid), PAST_MIN_INTERVAL)


def time_reload(exporter):
    def reload():
        before = len(exporter.log_lines("reloaded"))
        exporter.process.send_signal(signal.SIGHUP)
        soon(lambda: len(exporter.log_lines("reloaded")) > before)
        assert exporter.get("/metrics").status == 200

    return median_of(reload, lambda: cpu_seconds(exporter.process.pid), PAST_MIN_INTERVAL)


def time_start(exporter, flags):
    command = [BINARY, *flags, "--web.listen-address", exporter.address]

    def start_and_stop():
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            soon(lambda: answers(exporter.address, "/readyz"))
            process.terminate()

    return median_of(start_and_stop, children_cpu)


def measure(directory, adapters):
    sysfs = Sysfs(directory / "sys")
    for number in range(adapters):
        sysfs.add_mlx5(f"mlx5_{number}")
    gzip, figures = {"Accept-Encoding": "gzip"}, {}
    with Exporter(directory / "plain", *sysfs.flags(), config=sysfs.config()) as exporter:
        for name, path, headers in (("`/metrics`", "/metrics", {}), ("with gzip", "/metrics", gzip),
                                    ("Status page", "/", {})):
            connection = http.client.HTTPConnection(exporter.address)
            figures[name] = time_request(exporter, connection, path, headers)
        figures["Reload and scrape"] = time_reload(exporter)
    flags = [*sysfs.flags(), "--config.file", exporter.config_file]
    figures["Start, ready, stop"] = time_start(exporter, flags)

    server = Identity.make(directory / "server")
    web = write_config(directory / "web.yaml",
                       {"tls_server_config": {"cert_file": str(server.cert), "key_file": str(server.key)}})
    with SecuredExporter(directory / "tls", web, *sysfs.flags(), config=sysfs.config()) as secured:
        connection = http.client.HTTPSConnection(secured.address,
                                                 context=ssl.create_default_context(cafile=server.cert))
        figures["`/metrics`, gzip and TLS"] = time_request(secured, connection, "/metrics", gzip)

    for command in ("once", "doctor"):
        figures[f"`{command}`"] = median_of(lambda: run(command, *flags).check_returncode(), children_cpu)
    return figures


def main():
    columns = []
    for adapters in SIZES:
        with tempfile.TemporaryDirectory() as directory:
            columns.append(measure(Path(directory), adapters))
    print_table(f"Sysfs trees; wall / CPU milliseconds, the median of {RUNS}. Each request starts a poll.",
                ["Adapters", *SIZES], [[name, *(column[name] for column in columns)] for name in columns[0]])


main()
