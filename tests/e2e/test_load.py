"""Prometheus and the probes get their answers in time, whatever other clients do."""

import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

from harness.exporter import eager
from harness.metrics import Metrics

SCRAPE_TIMEOUT = 10


@pytest.fixture
def connect():
    def connect(exporter, first_words=b"", receive_buffer=None):
        client = clients.enter_context(socket.socket())
        if receive_buffer:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        client.settimeout(SCRAPE_TIMEOUT)
        host, port = exporter.address.split(":")
        client.connect((host, int(port)))
        client.sendall(first_words)
        return client

    with ExitStack() as clients:
        yield connect


def assert_serves(exporter):
    for probe in ("/healthz", "/readyz"):
        assert exporter.get(probe, timeout=SCRAPE_TIMEOUT).status == 200
    metrics = Metrics(exporter.get("/metrics", timeout=SCRAPE_TIMEOUT).body)
    assert metrics.value("rdma_port_state_id", device="mlx5_0") == 4


@pytest.mark.parametrize("first_words", [b"", b"GET /metr", b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"],
                         ids=["silent", "half_a_request", "kept_alive"])
def test_200_idle_connections_keep_nobody_out(sysfs, serve, connect, first_words):
    sysfs.add_mlx5("mlx5_0")
    exporter = serve()
    exporter.scrape()
    for _ in range(200):
        connect(exporter, first_words)
    assert_serves(exporter)


def test_readers_that_stall_keep_nobody_out(sysfs, serve, connect):
    sysfs.add_mlx5("mlx5_0")
    exporter = serve()
    exporter.scrape()
    for _ in range(100):  # more replies than the socket's buffers hold
        connect(exporter, b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n" * 200, receive_buffer=1024)
    assert_serves(exporter)


def test_a_flood_polls_no_faster_than_min_interval_and_keeps_nobody_out(sysfs, serve):
    sysfs.add_mlx5("mlx5_0")
    exporter = serve("--collector.disable-defaults", "--collector.ports")
    exporter.scrape()
    began, polls = time.monotonic(), set()
    with subprocess.Popen(["wrk", "--threads=1", "--connections=100", "--duration=4s",
                           f"http://{exporter.address}/metrics"], stdout=subprocess.PIPE, text=True) as flood:
        while flood.poll() is None:
            assert_serves(exporter)
            polls.add(exporter.scrape().value("rdma_scrape_collector_last_success_timestamp_seconds"))
        report = flood.stdout.read()
    assert int(re.search(r"(\d+) requests in", report)[1]) > 100 and "Non-2xx" not in report
    assert 2 <= len(polls) <= time.monotonic() - began + 2


@pytest.mark.parametrize("words, status", [
    (b"GET /" + b"a" * 9000, b"400"),
    (b"GET /metrics HTTP/1.1\r\nCookie: " + b"a" * 9000, b"400"),
    (b"GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n", b"413"),
    (b"POST /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000000\r\n\r\n", b"405"),
], ids=["path", "header", "body", "post"])
def test_an_oversized_request_is_refused_before_it_ends(sysfs, serve, connect, words, status):
    assert connect(serve(), words).recv(100).split()[1] == status


def test_a_log_that_nobody_reads_stops_neither_scrapes_nor_the_exit(sysfs, serve, tmp_path):
    os.mkfifo(tmp_path / "log")
    with open(os.open(tmp_path / "log", os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        sysfs.add_mlx5("mlx5_0")
        exporter = serve(prefix=["sh", "-c", f'exec "$0" "$@" 2>{tmp_path}/log'])
        assert exporter.scrape().value("rdma_port_state_id") == 4
        exporter.stop()


def test_a_stopped_and_continued_process_serves_fresh_values(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=eager("ports"))
    exporter.scrape()
    with exporter.paused():
        port.counters(symbol_error=77)
        time.sleep(1)
    assert exporter.scrape().value("rdma_symbol_error_total") == 77
    assert exporter.log_lines("level=(warn|error)") == []
