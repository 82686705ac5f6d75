"""Devices that come, go, hang or must be left alone."""

import pytest

from harness.exporter import eager
from harness.strace import Trace
from harness.waiting import eventually

EAGER = eager("ports", "hw_counters")


def devices(metrics, name="rdma_out_of_buffer_total"):
    return set(metrics.by("device", name))


def poll_often(exporter, times=10):
    for _ in range(times):
        metrics = exporter.fresh("ports", "hw_counters")
    return metrics


def test_a_host_without_rdma_answers_and_says_so_once(serve):
    exporter = serve(config=EAGER)
    poll_often(exporter)
    metrics = exporter.scrape()
    assert metrics.value("rdma_devices") == 0
    assert set(metrics.by("collector", "rdma_scrape_collector_success").values()) == {1}
    assert set(metrics.by("collector", "rdma_scrape_collector_present").values()) == {0}
    assert len(exporter.log_lines("no RDMA")) == 1
    assert not exporter.log_lines("level=(warn|error)")


def test_a_healthy_host_logs_nothing_as_it_polls(sysfs, serve):
    sysfs.add_gpu_host()
    exporter = serve(config=EAGER)
    exporter.fresh("ports", "hw_counters")
    before = exporter.log()
    poll_often(exporter)
    assert exporter.log() == before


def test_devices_come_go_and_are_renamed(sysfs, serve):
    def counted(metrics):
        return {sample.labels["device"] for sample in metrics.select(port=1)}

    exporter = serve(config=EAGER)
    exporter.scrape()
    sysfs.add_mlx5("mlx5_0")
    sysfs.add_mlx5("mlx5_1")
    assert counted(poll_often(exporter, 1)) == {"mlx5_0", "mlx5_1"}
    sysfs.rename_device("mlx5_1", "ibp2s0")
    metrics = poll_often(exporter, 1)
    assert counted(metrics) == {"mlx5_0", "ibp2s0"}
    assert metrics.value("rdma_out_of_buffer_total", device="ibp2s0") == 4002
    sysfs.remove_device("mlx5_0")
    assert counted(poll_often(exporter, 1)) == {"ibp2s0"}


def test_devices_that_swap_names_do_not_keep_each_others_counts(sysfs, serve):
    sysfs.add_mlx5("mlx5_0")
    sysfs.add_mlx5("mlx5_1")
    exporter = serve(config=EAGER)
    exporter.scrape()
    for old, new in (("mlx5_0", "spare"), ("mlx5_1", "mlx5_0"), ("spare", "mlx5_1")):
        sysfs.rename_device(old, new)
    metrics = poll_often(exporter, 3)
    assert metrics.by("device", "rdma_out_of_buffer_total") == {"mlx5_0": 4002, "mlx5_1": 4001}
    assert metrics.one("rdma_device_info", device="mlx5_0").labels["pci_addr"] == "0000:02:00.0"


def test_a_port_and_a_counter_that_appear_later_are_found(sysfs, serve):
    device = sysfs.add_mlx5("mlx5_0")
    exporter = serve(config=EAGER)
    poll_often(exporter, 2)
    device.port().hw_counters(brand_new=1)
    device.add_port(2).counters(link_downed=2)
    metrics = poll_often(exporter, 1)
    assert (metrics.value("rdma_brand_new_total"), metrics.value("rdma_link_downed_total", port=2)) == (1, 2)


def test_a_failed_listing_withdraws_the_series_until_it_works_again(sysfs, serve):
    sysfs.add_mlx5("mlx5_0")
    exporter = serve(config=EAGER)
    exporter.scrape()
    folder = sysfs.path / "class/infiniband"
    aside = folder.rename(folder.with_name("aside"))
    folder.write_text("not a folder")
    metrics = exporter.until(
        lambda metrics: metrics.value("rdma_scrape_collector_success", collector="ports") == 0)
    assert not metrics.select("rdma_port_state_id") and not metrics.select("rdma_devices")
    folder.unlink()
    aside.rename(folder)
    exporter.until(lambda metrics: devices(metrics) == devices(metrics, "rdma_port_state_id") == {"mlx5_0"})


def test_an_excluded_device_is_never_touched(sysfs, serve, tmp_path):
    sysfs.add_mlx5("mlx5_1")
    sysfs.add_mlx5("mlx5_12", pci="0000:aa:00.0")
    trace = Trace(tmp_path / "trace")
    exporter = serve(config={**EAGER, "devices": {"exclude": ["mlx5_12"]}}, **trace.options)
    assert not poll_often(exporter, 2).select(device="mlx5_12")
    assert trace.calls("/mlx5_1/ports/1/")
    assert trace.calls("/mlx5_12") == trace.calls("0000:aa:00.0") == []


def test_a_refused_file_is_left_alone_and_its_device_named_once(sysfs, serve, tmp_path):
    port = sysfs.add_mlx5("mlx5_0").port()
    for name in ("counters/VL15_dropped", "counters/symbol_error", "hw_counters/out_of_buffer"):
        port.refuse(name)
    trace = Trace(tmp_path / "trace", "openat")
    exporter = serve(config=EAGER, **trace.options)
    metrics = poll_often(exporter, 50)
    assert len(trace.calls("VL15_dropped")) == len(trace.calls("out_of_buffer")) == 1
    assert len(metrics.select("rdma_port_unreadable", device="mlx5_0")) == 3
    assert len(exporter.log_lines("mlx5_0")) == 1


def test_a_rate_refused_for_want_of_a_cable_is_read_when_the_link_comes_up(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0", state="1: DOWN", phys_state="2: Polling").port()
    port.refuse("rate")
    exporter = serve(config=EAGER)
    assert not exporter.scrape().select("rdma_port_rate_bytes_per_second")
    port.write({"rate": None})
    port.write({"rate": "8 Gb/sec (4X)", "state": "4: ACTIVE", "phys_state": "5: LinkUp"})
    assert exporter.fresh("ports").value("rdma_port_rate_bytes_per_second") == 1e9


def test_a_sysfs_of_another_network_namespace_is_named_as_the_cause(sysfs, serve):
    sysfs.add_device("mlx5_0").add_port()
    exporter = serve(config=EAGER)
    assert poll_often(exporter, 2).value("rdma_port_state_id") == 4
    assert len(exporter.log_lines("mlx5_0.*network namespace")) == 1


def test_more_files_than_descriptors_are_all_read(sysfs, serve):
    sysfs.add_gpu_host()
    exporter = serve(config=EAGER, prefix=["prlimit", "--nofile=128"])
    metrics = poll_often(exporter, 2)
    assert len(devices(metrics)) == 9 and not metrics.select("rdma_port_unreadable")


@pytest.mark.parametrize("file", ["fw_ver", "ports/1/state", "ports/1/hw_counters/out_of_buffer"])
def test_a_first_read_that_never_returns_costs_only_that_device(sysfs, serve, file):
    for number in range(3):
        sysfs.add_mlx5(f"mlx5_{number}")
    sysfs.device("mlx5_0").block(file)
    exporter = serve(config=EAGER)
    others = {"mlx5_1", "mlx5_2"}
    exporter.until(lambda metrics: devices(metrics) >= others <= devices(metrics, "rdma_port_state_id"),
                   wait=2)

    sysfs.device("mlx5_2").port().hw_counters(out_of_buffer=10**6)
    exporter.reload()
    exporter.until(lambda metrics: metrics.value("rdma_out_of_buffer_total", device="mlx5_2") == 10**6,
                   wait=2)
    # No scrape waits for the same read again: this one would outlast the client.
    assert exporter.scrape(timeout=3600).select(device="mlx5_1")
    eventually(lambda: exporter.get("/readyz").status == 200)


def test_a_device_that_hangs_is_withdrawn_and_holds_one_thread(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    sysfs.add_mlx5("mlx5_1")
    exporter = serve(config=EAGER)
    poll_often(exporter, 2)
    threads = exporter.threads()
    port.block("counters/link_downed")

    metrics = exporter.until(lambda metrics: not metrics.select(device="mlx5_0", port=1), wait=2, timeout=120)
    assert devices(metrics) == devices(metrics, "rdma_port_state_id") == {"mlx5_1"}
    assert metrics.value("rdma_scrape_collector_success", collector="ports") == 0
    assert exporter.threads() <= threads + 1
    eventually(lambda: exporter.log_lines("mlx5_0"))

    port.unblock("counters/link_downed", 9)
    exporter.until(lambda metrics: metrics.value("rdma_link_downed_total", device="mlx5_0") == 9)
