"""When the sources are read."""

from harness.waiting import eventually


def schedule(**bounds):
    return {"collectors": {"ports": bounds}}


def test_a_scrape_gets_values_read_for_it(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=schedule(interval="1h", min_interval="0s"))

    def polled(metrics):
        return metrics.value("rdma_scrape_collector_last_success_timestamp_seconds", collector="ports")

    before = polled(exporter.scrape("ports"))
    port.counters(port_rcv_errors=77)
    assert exporter.until(lambda metrics: polled(metrics) != before).value("rdma_port_rcv_errors_total") == 77


def test_scrapes_within_min_interval_read_nothing(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port().counters(port_rcv_errors=1)
    exporter = serve(config=schedule(interval="1h", min_interval="1h"))
    exporter.scrape()
    port.counters(port_rcv_errors=2)
    assert {exporter.scrape().value("rdma_port_rcv_errors_total") for _ in range(20)} == {1}


def test_it_polls_with_no_scrape(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=schedule(interval="100ms"))
    eventually(lambda: exporter.get("/readyz").status == 200)
    port.counters(link_downed=255)
    eventually(lambda: exporter.log_lines("link_downed"))


def test_a_reload_shortens_a_long_interval_at_once(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=schedule(interval="1h", min_interval="1h"))
    exporter.scrape()
    exporter.reload(sysfs.config(schedule(interval="100ms")))
    port.counters(link_downed=255)
    eventually(lambda: exporter.log_lines("link_downed"))
