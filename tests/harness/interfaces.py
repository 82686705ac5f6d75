"""Times one collector through every interface of the daemon."""

import gzip
import http.client
import re
import signal
import ssl
import statistics
import time
from collections import namedtuple
from contextlib import closing

from harness.exporter import BINARY, Exporter, ThisMachine, write_config
from harness.loopback import answers
from harness.web import Identity, SecuredExporter

Cost = namedtuple("Cost", "wall cpu")  # milliseconds

_PLAIN = {"X-Prometheus-Scrape-Timeout-Seconds": "120"}
_GZIP = {**_PLAIN, "Accept-Encoding": "gzip"}
_POLLED_AT = re.compile(rb"\nrdma_scrape_collector_last_success_timestamp_seconds.*")
_STATUS_PAGE_SPAN = 1.1  # a view that comes sooner waits, to have rates


def _soon(check):
    """Waits for `check()`, and is late by a twentieth at most."""
    began = time.monotonic()
    while not check():
        waited = time.monotonic() - began
        assert waited < 300
        time.sleep(max(0.001, waited / 20))


class Interfaces:
    """`collectors` poll at each scrape, and no others run. A scrape counts once it `shows` those bytes.

    `tidy` is called before the runs of each command. The rest is as for Exporter.
    """

    def __init__(self, directory, collectors, *flags, config=None, runs=5, machine=ThisMachine(), prefix=(),
                 shows=b"", tidy=lambda: None):
        directory.mkdir(parents=True, exist_ok=True)
        self._directory, self._runs, self._machine, self._prefix = directory, runs, machine, prefix
        self._shows, self._tidy = shows, tidy
        self._flags = ["--collector.disable-defaults", *flags]
        config = config or {}
        eager = {name: {"enabled": True, "interval": "1h", "min_interval": "0s",
                        **config.get("collectors", {}).get(name, {})} for name in collectors}
        self._config = {**config, "collectors": eager}

    def measure(self):
        """The median Cost, by the interface's name."""
        options = {"config": self._config, "machine": self._machine, "prefix": self._prefix}
        with Exporter(self._directory / "plain", *self._flags, **options) as exporter:
            _soon(lambda: answers(exporter.address, "/readyz"))
            with closing(http.client.HTTPConnection(exporter.address)) as connection:
                costs = {"Plain": self._scrape(exporter, connection, _PLAIN),
                         "gzip": self._scrape(exporter, connection, _GZIP),
                         "TLS": None,
                         "Status page": self._view(exporter, connection),
                         "Reload": self._scrape(exporter, connection, _GZIP, reload=True)}
        server = Identity.make(self._directory / "server")
        web = write_config(self._directory / "web.yaml", {
            "tls_server_config": {"cert_file": str(server.cert), "key_file": str(server.key)}})
        with SecuredExporter(self._directory / "tls", web, *self._flags, **options) as exporter:
            trust = ssl.create_default_context(cafile=server.cert)
            with closing(http.client.HTTPSConnection(exporter.address, context=trust)) as connection:
                costs["TLS"] = self._scrape(exporter, connection, _GZIP)
        return {**costs, "Start": self._start(exporter), "`once`": self._command(exporter, "once"),
                "`doctor`": self._command(exporter, "doctor")}

    def _median(self, pid, act, counts=lambda result: True, shortest_pause=0.2):
        """Of the runs of `act` whose result `counts`. The first is a warm-up."""
        if pid == 0:
            self._tidy()
        costs, pause, deadline = [], 0, time.monotonic() + 900
        while len(costs) <= self._runs:
            assert time.monotonic() < deadline
            time.sleep(max(pause, shortest_pause))
            used, began = self._machine.cpu_seconds(pid), time.monotonic()
            result = act()
            wall = time.monotonic() - began
            cpu = self._machine.cpu_seconds(pid) - used
            if counts(result):
                costs.append((wall, cpu))
            pause = 4 * wall if pid and len(costs) > 1 else 0  # a collector works a fifth of the time
        return Cost(*(1000 * statistics.median(column) for column in zip(*costs[1:])))

    def _scrape(self, exporter, connection, headers, reload=False):
        polls = set()

        def scrape():
            if reload:
                before = len(exporter.log_lines("reloaded"))
                exporter.process.send_signal(signal.SIGHUP)
                _soon(lambda: len(exporter.log_lines("reloaded")) > before)
            return _get(connection, "/metrics", headers)

        def is_fresh(body):
            text = gzip.decompress(body) if headers is _GZIP else body
            assert not re.search(rb"\nrdma_scrape_collector_(success|present)\S* 0", text), "nothing was read"
            times, known = _POLLED_AT.findall(text), len(polls)
            polls.update(times)
            return len(polls) == known + len(times) > known and self._shows in text

        return self._median(exporter.process.pid, scrape, is_fresh)

    def _view(self, exporter, connection):
        return self._median(exporter.process.pid, lambda: _get(connection, "/", {}),
                            shortest_pause=_STATUS_PAGE_SPAN)

    def _spawn(self, exporter, *arguments):
        command = [*self._prefix, BINARY, *arguments, *self._flags, "--config.file", exporter.config_file]
        return self._machine.spawn([str(word) for word in command], "/dev/null")

    def _start(self, exporter):
        def start_and_stop():
            listen_address, address = self._machine.new_address()
            process = self._spawn(exporter, "--web.listen-address", listen_address)
            try:
                _soon(lambda: answers(address, "/readyz"))
            finally:
                process.send_signal(signal.SIGTERM)
            assert process.wait() == 0

        return self._median(0, start_and_stop, shortest_pause=0)

    def _command(self, exporter, name):
        def run():
            assert self._spawn(exporter, name).wait() == 0, f"{name} failed"

        return self._median(0, run, shortest_pause=0)


def _get(connection, path, headers):
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    assert response.status == 200
    return response.read()
