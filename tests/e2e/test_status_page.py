"""The page at /, on sysfs fixtures. kernel/test_status_page.py opens it in a browser."""

from harness.browser import Page
from harness.exporter import eager
from harness.waiting import eventually


def view(exporter):
    response = exporter.get("/")
    assert (response.status, response.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    return Page(response.body.decode())


def test_ports_show_state_rate_and_throughput(sysfs, serve):
    sysfs.add_mlx5("mlx5_10", state="1: DOWN").port().refuse("rate")
    sysfs.add_mlx5("mlx5_2")
    exporter = serve()
    assert eventually(lambda: [row for row in view(exporter).rows("ports") if row["Sending"] != "–"])
    assert [list(row.values()) for row in view(exporter).rows("ports")] == [
        ["mlx5_2/1", "ACTIVE", "InfiniBand", "", "400 Gb/s", "0 b/s", "0 b/s"],
        ["mlx5_10/1", "DOWN", "InfiniBand", "", "–", "0 b/s", "0 b/s"]]


def test_a_cleared_counter_is_no_throughput(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=eager("ports"))
    view(exporter)
    port.counters(port_xmit_data=5)
    seen = set()
    eventually(lambda: seen.add(view(exporter).rows("ports")[0]["Sending"]) or "–" in seen)
    assert seen <= {"0 b/s", "–"}


def test_a_vanished_adapter_and_the_findings_are_shown(sysfs, serve):
    sysfs.add_mlx5("mlx5_0").port().counters(link_downed=255)
    sysfs.add_mlx5("mlx5_1")
    exporter = serve(config=eager("ports"))
    exporter.fresh("ports")
    sysfs.remove_device("mlx5_1")
    exporter.until(lambda metrics: metrics.value("rdma_device_present", device="mlx5_1") == 0)
    page = view(exporter)
    assert page.by_first_column("ports")["mlx5_1"]["State"] == "VANISHED"
    assert {"Level": "warning", "Where": "mlx5_0/1 (ports)",
            "Problem": "link_downed is stuck at its maximum and counts nothing",
            "Fix": "clear the port's counters: perfquery -R -C mlx5_0 -P 1"} in page.rows("findings")


def test_the_page_answers_while_a_device_hangs(sysfs, serve):
    sysfs.add_mlx5("mlx5_0").port().block("counters/link_downed")
    sysfs.add_mlx5("mlx5_1")
    exporter = serve()

    def shows_it():
        page = view(exporter)
        ports = page.by_first_column("collectors")["ports"]
        return (ports["Health"], ports["Stale devices"], list(page.by_first_column("ports"))) == (
            "failed", "mlx5_0 (slow)", ["mlx5_1/1"])

    eventually(shows_it)


def test_outside_text_stays_text(sysfs, serve):
    name = "<b>&amp;\"'"
    sysfs.add_mlx5(name, link_layer=b"<script>\xff").port().counters(link_downed=255)
    exporter = serve()
    exporter.fresh("ports")
    page = view(exporter)
    assert page.by_first_column("ports")[f"{name}/1"]["Link layer"] == r"<script>\xff"
    assert not page.tags & {"b", "script"}
    assert "default-src 'none'" in exporter.get("/").headers["Content-Security-Policy"]
