"""The status page in a real browser, with real processes. docs/status-page.png is this test's screenshot."""

import threading
import time

import pytest

from harness.browser import Page, screenshot
from harness.rxe import Driver
from harness.sysfs import Sysfs
from harness.waiting import eventually

HOSTILE, TRAINER, SLURM_JOB = "<img src=x>", "python3 · pod ml/llm-3", "gromacs · job 3385"


def number(text, unit):
    value, _, shown_unit = text.partition(" ")
    assert shown_unit, text
    return float(value) * {"": 1, "k": 1e3, "M": 1e6, "G": 1e9}[shown_unit.removesuffix(unit)]


@pytest.fixture
def rails(guest):
    """Soft-RoCE counts no bytes, so a fixture adds a rail that sends 320 Gb/s, and one that is down."""
    sysfs = Sysfs(guest.new_path("sys"))
    port = sysfs.add_mlx5("mlx5_0").port()
    sysfs.add_mlx5("mlx5_1", state="1: DOWN", rate="10 Gb/sec (4X SDR)").port().counters(link_downed=255)
    for path in ("class/infiniband/rxe0", "class/net"):
        (sysfs.path / path).symlink_to(f"/sys/{path}")
    ended = threading.Event()

    def send():
        while not ended.wait(0.01):
            words = int(time.monotonic() * 1e10)
            port.counters(port_xmit_data=words, port_rcv_data=words // 2)

    sender = threading.Thread(target=send)
    sender.start()
    yield sysfs
    ended.set()
    sender.join()


def start_workloads(guest, rxe):
    container = "ab" * 32
    guest.run(f"mkdir -p /var/log/containers; ln -sf none /var/log/containers/llm-3_ml_main-{container}.log")
    for comm, qps, requests, timeouts, cgroup in [
            ("python3", 64, 900_000, 0, f"/kubepods/pod{'0' * 32}/{container}"),
            (HOSTILE, 2, 1000, 200, None),
            ("gromacs", 16, 50_000, 10, "/system.slice/slurmstepd.scope/job_3385/step_0/user/task_0")]:
        rxe.hold("-c", comm, "-q", qps, "-m", qps, cgroup=cgroup)
        rxe.flow("rx_write_requests", requests, max(rxe.sets()).id)
        rxe.flow("local_ack_timeout_err", timeouts, max(rxe.sets()).id)


def test_the_page_shows_throughput_ranks_workloads_and_keeps_their_names_text(guest, start, rails, tmp_path):
    guest.write("/proc/sys/kernel/hostname", "lab")
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.set_auto_mode("type,pid")
    start_workloads(guest, rxe)
    exporter = start(*rails.flags(), "--no-collector.ethtool")
    # Nothing scrapes it, so /metrics would still show each workload at 0.
    eventually(lambda: exporter.get("/readyz").status == 200)

    def check():
        page = Page.in_browser(exporter.address)
        ports, busiest, troubled = map(page.by_first_column, ("ports", "busiest", "troubled"))
        assert [row["State"] for row in ports.values()] == ["ACTIVE", "DOWN", "ACTIVE"]
        assert number(ports["mlx5_0/1"]["Sending"], "b/s") == pytest.approx(320e9, rel=0.2)
        assert number(ports["mlx5_0/1"]["Receiving"], "b/s") == pytest.approx(160e9, rel=0.2)
        assert list(busiest)[:3] == [TRAINER, SLURM_JOB, HOSTILE]
        assert busiest[SLURM_JOB]["Queue pairs"] == "16"
        assert number(busiest[SLURM_JOB]["Requests served"], "/s") == pytest.approx(50_000, rel=0.2)
        assert [name for name in troubled if name[0] != "["] == [HOSTILE, SLURM_JOB]
        assert troubled[HOSTILE]["Mostly"] == "local_ack_timeout_err"
        return page

    page = eventually(check, timeout=120)
    assert "img" not in page.tags and page.links == ["metrics"]
    assert page.by_first_column("collectors")["qp_counters"]["Health"] == "ok"
    screenshot(exporter.address, tmp_path / "status-page.png", height=920)
    assert (tmp_path / "status-page.png").read_bytes().startswith(b"\x89PNG")
