"""Prometheus and the probes get their answers in time, whatever other clients do, with TLS and without."""

import os
import re
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest

from harness.exporter import eager, write_config
from harness.metrics import Metrics
from harness.waiting import eventually
from harness.web import Identity, SecuredExporter

SCRAPE_TIMEOUT = 10
SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n"


class Site:
    """A running exporter, and the clients of it, which stay open until the test ends."""

    def __init__(self, exporter, tls, running):
        self.exporter, self._tls, self._running = exporter, tls, running
        self.url = f"{'https' if tls else 'http'}://{exporter.address}"

    def connect(self, narrow=False):
        """A narrow connection's buffers hold less than one scrape."""
        client = self._running.enter_context(socket.socket())
        if narrow:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        client.settimeout(SCRAPE_TIMEOUT)
        host, port = self.exporter.address.split(":")
        client.connect((host, int(port)))
        return client

    def say(self, client, words):
        if self._tls:
            client = self._running.enter_context(self._tls.wrap_socket(client, server_hostname="127.0.0.1"))
        client.sendall(words)
        return client

    def http(self):
        kind, options = (HTTPSConnection, {"context": self._tls}) if self._tls else (HTTPConnection, {})
        return closing(kind(self.exporter.address, timeout=SCRAPE_TIMEOUT, **options))

    def get(self, path):
        with self.http() as client:
            client.request("GET", path, headers={"X-Prometheus-Scrape-Timeout-Seconds": SCRAPE_TIMEOUT})
            response = client.getresponse()
            assert response.status == 200
            return response.read()

    def assert_serves(self):
        metrics = Metrics(self.get("/metrics"))
        assert metrics.value("rdma_port_state_id", device="mlx5_0") == 4
        assert (self.get("/healthz"), self.get("/readyz")) == (b"ok\n", b"ready\n")
        return metrics

    def crowd(self, size, behave):
        """Clients that each run behave(client, test_is_over) until the exporter hangs up on them."""
        def run(client):
            with suppress(OSError):
                behave(client, is_over)

        def end():
            is_over.set()
            for outcome in outcomes:
                outcome.result()

        is_over, pool = threading.Event(), self._running.enter_context(ThreadPoolExecutor(size))
        outcomes = [pool.submit(run, self.connect(narrow=True)) for _ in range(size)]
        self._running.callback(end)


@pytest.fixture(params=["plain", "tls"])
def open_site(request, sysfs, tmp_path):
    """open_site(ARGUMENT..., config=...) gives a Site with the adapter mlx5_0, after its first scrape."""
    def open_site(*arguments, config=None):
        exporter = running.enter_context(SecuredExporter(
            tmp_path / "exporter", write_config(tmp_path / "web.yaml", web), *sysfs.flags(), *arguments,
            config=sysfs.config(config)))
        site = Site(exporter, tls, running)
        site.assert_serves()
        return site

    web, tls = {}, None
    if request.param == "tls":
        web = {"tls_server_config": {"cert_file": "server.crt", "key_file": "server.key"}}
        tls = ssl.create_default_context(cafile=Identity.make(tmp_path / "server").cert)
    sysfs.add_mlx5("mlx5_0")
    with ExitStack() as running:
        yield open_site


def add_long_counters(sysfs):
    sysfs.device("mlx5_0").port().hw_counters(**{f"{'a' * 200}_{i}": i for i in range(400)})


def is_established(address, client):
    """At the exporter's end. The client would learn of a close only after reading all that was sent."""
    ends = rf":{int(address.split(':')[1]):04X} \w+:{client.getsockname()[1]:04X} (\w\w) "
    return re.search(ends, Path("/proc/net/tcp").read_text())[1] == "01"


@pytest.mark.parametrize("words", [None, b"GET /metr", b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"],
                         ids=["silent", "half_a_request", "kept_alive"])
def test_200_idle_connections_keep_nobody_out(open_site, words):
    site = open_site()
    site.crowd(200, lambda client, _: words and site.say(client, words))
    site.assert_serves()


def test_clients_that_type_their_requests_keep_nobody_out(open_site):
    def type_slowly(client, is_over):
        client = site.say(client, b"GET /")
        while not is_over.wait(0.05):
            client.sendall(b"a")

    site = open_site()
    site.crowd(200, type_slowly)
    site.assert_serves()


@pytest.mark.parametrize("requests, pause", [(1, 3600), (1000, 3600), (1, 0.05)],
                         ids=["stalled", "stalled_with_more_requests", "trickling"])
def test_slow_readers_keep_nobody_out(sysfs, open_site, requests, pause):
    def read_slowly(client, is_over):
        client = site.say(client, SCRAPE * requests)
        while not is_over.wait(pause) and socket.socket.recv(client, 256):  # past TLS, which reads ahead
            pass

    add_long_counters(sysfs)
    site = open_site()
    assert len(site.get("/metrics")) > 200_000
    site.crowd(200, read_slowly)
    site.assert_serves()


def test_a_flood_polls_no_faster_than_min_interval_and_keeps_nobody_out(open_site):
    def flood():
        with subprocess.Popen(["wrk", "--threads=1", "--connections=100", "--duration=4s",
                               f"{site.url}/metrics"], stdout=subprocess.PIPE, text=True) as wrk:
            while wrk.poll() is None:
                polls.add(site.assert_serves().value("rdma_scrape_collector_last_success_timestamp_seconds"))
            report = wrk.stdout.read()
        assert "Non-2xx" not in report
        return int(re.search(r"(\d+) requests in", report)[1])

    site = open_site("--collector.disable-defaults", "--collector.ports")
    began, polls = time.monotonic(), set()
    assert any(flood() > 100 for _ in range(10))  # on a busy machine wrk may not get past its handshakes
    assert 2 <= len(polls) <= time.monotonic() - began + 2


@pytest.mark.parametrize("words, status", [
    (b"GET /" + b"a" * 9000, b"400"),
    (b"GET /metrics HTTP/1.1\r\nCookie: " + b"a" * 9000, b"400"),
    (b"GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n", b"413"),
    (b"GET /metrics HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n", b"413"),
    (b"POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n", b"405"),
], ids=["path", "header", "body", "chunks", "post"])
def test_an_oversized_request_is_refused_before_it_ends(open_site, words, status):
    site = open_site()
    client = site.say(site.connect(), words)
    client.settimeout(4)  # a request that is merely late gets a 400 too, after 5 s
    assert client.recv(100).split()[1] == status


def test_even_with_threads_to_spare_a_stalled_request_or_response_is_ended(sysfs, open_site):
    add_long_counters(sysfs)
    site = open_site()
    writer, reader = site.say(site.connect(), b"GET /metr"), site.say(site.connect(narrow=True), SCRAPE)
    writer.settimeout(60)
    assert writer.recv(100).split()[1] == b"400"
    eventually(lambda: not is_established(site.exporter.address, reader))


def test_a_stopped_and_continued_process_serves_fresh_values_on_a_kept_connection(sysfs, open_site):
    site = open_site(config=eager("ports"))
    with site.http() as client:
        client.request("GET", "/healthz")
        client.getresponse().read()
        with site.exporter.paused():
            sysfs.device("mlx5_0").port().counters(symbol_error=77)
            time.sleep(1)
            client.request("GET", "/metrics", headers={"X-Prometheus-Scrape-Timeout-Seconds": SCRAPE_TIMEOUT})
        assert Metrics(client.getresponse().read()).value("rdma_symbol_error_total") == 77
    assert site.exporter.log_lines("level=(warn|error)") == []


def test_a_log_that_nobody_reads_stops_neither_scrapes_nor_the_exit(sysfs, serve, tmp_path):
    os.mkfifo(tmp_path / "log")
    with open(os.open(tmp_path / "log", os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        sysfs.add_mlx5("mlx5_0")
        exporter = serve(prefix=["sh", "-c", f'exec "$0" "$@" 2>{tmp_path}/log'])
        assert exporter.scrape().value("rdma_port_state_id") == 4
        exporter.stop()
