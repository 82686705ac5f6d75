"""The simulator writes its sysfs tree once, so a test changes the port's state by writing into that tree."""

import pytest

from harness.exporter import run, write_config


def succeeds(metrics):
    return metrics.value("rdma_scrape_collector_success", collector="fabric")


@pytest.mark.parametrize("file, text, message", [
    ("infiniband/ibsim0/ports/1/state", "1: DOWN", "ibsim0/1 is down"),
    ("infiniband/ibsim0/ports/1/state", "2: INIT", "no subnet manager"),
    ("infiniband_mad/abi_version", None, "modprobe ib_umad"),
])
def test_a_fault_of_the_port_is_named_and_recovered_from(fabric, watch, file, text, message):
    exporter = watch()
    path = fabric.directory / f"sys-{exporter.process.pid}" / "sys" / "class" / file
    good = path.read_text()
    path.write_text(text) if text else path.unlink()
    assert not exporter.until(lambda metrics: succeeds(metrics) == 0).select("infiniband_switch_up")
    assert exporter.log_lines(message)
    path.write_text(good)
    exporter.until(lambda metrics: succeeds(metrics) and metrics.value("infiniband_fabric_ports_read") == 96)


def test_the_port_is_opened_again_as_often_as_needed(watch):
    exporter = watch()
    for window in range(1, 21):  # the simulator has room for 8 descriptors and 32 agents
        exporter.reload({"collectors": {"fabric": {"min_interval": "0s", "window": window}}})
        exporter.until(lambda metrics: metrics.value("infiniband_fabric_discoveries_total") > window)


def test_a_port_that_does_not_exist_fails_once(fabric, tmp_path):
    config = write_config(tmp_path / "config", {"collectors": {"fabric": {"port": "ibsim0/2"}}})
    result = run("once", "--collector.disable-defaults", "--collector.fabric", "--config.file", config,
                 prefix=fabric.prefix)
    assert result.returncode == 1
    assert "there is no InfiniBand port ibsim0/2" in result.stderr


def test_a_host_without_infiniband_has_no_fabric(serve):
    metrics = serve("--collector.fabric").until(succeeds)
    assert metrics.value("rdma_scrape_collector_present", collector="fabric") == 0


def test_the_m_key_is_shown_nowhere(watch, tmp_path):
    (tmp_path / "key").write_text("0x5ec7e75ec7e7\n")
    exporter = watch("--log.level", "debug", m_key_file=str(tmp_path / "key"))
    shown = exporter.log() + exporter.scrape().text + exporter.get("/").body.decode()
    assert "5ec7e7" not in shown.lower() and str(0x5ec7e75ec7e7) not in shown
