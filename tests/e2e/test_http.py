import gzip
import http.client
import socket
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.exporter import run
from harness.loopback import answers, free_port, request
from harness.metrics import Metrics
from harness.prometheus import job
from harness.waiting import eventually


def collected(body):
    return [sample for sample in Metrics(body) if "port" in sample.labels]


@pytest.fixture
def exporter(sysfs, serve):
    sysfs.add_gpu_host()
    return serve()


def test_metrics_are_served_as_prometheus_text(exporter):
    response = exporter.get("/metrics")
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert response.headers["Content-Encoding"] is None
    assert Metrics(response.body).value("process_resident_memory_bytes") > 0


def test_the_probes_answer_and_unknown_paths_do_not(exporter):
    eventually(lambda: exporter.get("/readyz").status == 200)
    statuses = {path: exporter.get(path).status for path in ("/", "/healthz", "/nonesuch", "/metrics/x")}
    assert statuses == {"/": 200, "/healthz": 200, "/nonesuch": 404, "/metrics/x": 404}


def test_head_has_no_body_and_the_connection_is_kept(exporter):
    connection = http.client.HTTPConnection(exporter.address, timeout=60)
    connection.request("HEAD", "/metrics")
    assert connection.getresponse().read() == b""
    first_socket = connection.sock
    connection.request("GET", "/metrics")
    assert Metrics(connection.getresponse().read()).select("process_cpu_seconds_total")
    assert first_socket and connection.sock is first_socket


def test_a_whole_url_is_served_as_a_proxy_may_pass_it_on(exporter):
    exporter.scrape()
    metrics = Metrics(exporter.get(f"http://{exporter.address}/metrics?collect[]=ports").body)
    assert metrics.by("collector", "rdma_scrape_collector_success") == {"ports": 1}


def test_gzip_is_one_member_with_the_same_series(exporter):
    plain = exporter.scrape().text
    response = exporter.get("/metrics", {"Accept-Encoding": "gzip"})
    assert response.headers["Content-Encoding"] == "gzip"
    member = zlib.decompressobj(wbits=31)
    assert collected(member.decompress(response.body)) == collected(plain) != []
    assert member.eof and member.unused_data == b""
    assert len(response.body) < len(plain) / 3


def test_curl_reads_the_compressed_reply(exporter):
    plain = exporter.scrape().text
    body = subprocess.check_output(["curl", "-fsS", "--noproxy", "*", "--compressed",
                                    f"http://{exporter.address}/metrics"])
    assert collected(body) == collected(plain)


@pytest.mark.parametrize("accepted, encoding", [("br, gzip;q=0.5", "gzip"), ("identity", None),
                                                ("gzip;q=0", None), ("zstd", None)])
def test_gzip_is_used_only_when_accepted(exporter, accepted, encoding):
    assert exporter.get("/metrics", {"Accept-Encoding": accepted}).headers["Content-Encoding"] == encoding


@pytest.mark.parametrize("query, ports, hw_counters", [
    ("collect[]=ports", True, False),
    ("collect%5B%5D=hw_counters", False, True),
    ("collect[]=ports&collect[]=hw_counters&collect[]=ports", True, True),
])
def test_collect_chooses_collectors(exporter, query, ports, hw_counters):
    exporter.scrape()
    metrics = Metrics(gzip.decompress(exporter.get(f"/metrics?{query}", {"Accept-Encoding": "gzip"}).body))
    assert bool(metrics.select("rdma_symbol_error_total")) == ports
    assert bool(metrics.select("rdma_out_of_buffer_total")) == hw_counters


@pytest.mark.parametrize("name", ["nonesuch", "hw_counters"])
def test_collect_refuses_a_collector_that_is_unknown_or_off(serve, name):
    response = serve("--no-collector.hw_counters").get(f"/metrics?collect[]={name}")
    assert response.status == 400 and name.encode() in response.body


@pytest.mark.parametrize("timeout", ["", "soon", "-1", "0", "nan", "inf", "1e300"])
def test_a_nonsense_timeout_header_does_no_harm(exporter, timeout):
    exporter.scrape()
    assert exporter.scrape(timeout=timeout).value("rdma_devices") == 9


def test_scrapes_at_the_same_time_each_get_a_whole_reply(exporter):
    expected = collected(exporter.scrape().text)
    with ThreadPoolExecutor(8) as pool:
        assert all(collected(reply.text) == expected for reply in pool.map(
            lambda _: exporter.scrape(), range(40)))


def test_it_listens_on_several_addresses_and_on_ipv6(serve):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("loopback has no IPv6 here; tests/kernel covers it")
    address = f"[::1]:{free_port()}"
    exporter = serve("--web.listen-address", address)
    assert request(address, "/metrics").status == exporter.get("/metrics").status == 200


def test_a_port_in_use_is_a_clear_error(serve, sysfs):
    first = serve()
    result = run(*sysfs.flags(), "--config.file", first.config_file, "--web.listen-address", first.address)
    assert result.returncode == 1
    assert first.address in result.stderr and "in use" in result.stderr
    assert answers(first.address, "/healthz")


@pytest.mark.parametrize("address", ["127.0.0.256:0", "[127.0.0.256]:0"])
def test_a_mistyped_address_is_not_taken_for_another(address):
    result = run("check-config", "--web.listen-address", address)
    assert result.returncode == 2 and address in result.stderr


def test_prometheus_stores_every_series(exporter, start_prometheus):
    served = len(exporter.scrape())
    prometheus = start_prometheus(job("rdma", exporter.address))
    eventually(lambda: prometheus.value("scrape_samples_scraped") == served)
    assert prometheus.value('rdma_out_of_buffer_total{device="mlx5_0"}') == 4001
