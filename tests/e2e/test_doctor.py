"""`rdma-exporter doctor` on sysfs fixtures. What needs a kernel is in kernel/test_doctor.py."""

import re

import pytest

from harness.exporter import run, write_config
from harness.strace import Trace


@pytest.fixture
def doctor(sysfs, tmp_path):
    def doctor(*arguments, config=None, **options):
        file = write_config(tmp_path / "doctor.yaml", sysfs.config(config))
        return run("doctor", *sysfs.flags(), "--config.file", file, *arguments, **options)

    return doctor


def words(result):
    return " ".join(result.stdout.split())


def test_a_healthy_host_has_a_line_for_each_device_and_collector(sysfs, doctor):
    for name in ("mlx5_10", "mlx5_2"):
        sysfs.add_mlx5(name)
    result = doctor()
    assert (result.returncode, result.stderr) == (0, "")
    assert re.findall(r"(?m)^  (mlx5_\d+):", result.stdout) == ["mlx5_2", "mlx5_10"]
    assert re.search(r"mlx5_2: MT4129, firmware 28.40.1000, PCI 0000:02:00.0, port 1 InfiniBand ACTIVE "
                     r"ports \d\d series hw_counters 25 series", words(result))
    assert "fabric off --collector.fabric turns it on" in words(result)
    assert "ethtool nothing to read" in words(result)
    assert not re.search(r"(?m)^  (warning|error)", result.stdout)


def test_a_host_without_rdma_is_explained_and_is_no_error(doctor):
    result = doctor()
    assert result.returncode == 0
    assert "Devices none" in words(result) and words(result).count("no RDMA devices") == 1


def test_saturated_and_refused_counters_come_with_their_fix(sysfs, doctor):
    port = sysfs.add_mlx5("mlx5_0").port().counters(symbol_error=65535)
    port.refuse("counters/VL15_dropped")
    result = doctor()
    assert result.returncode == 0
    assert ("warning mlx5_0/1 (ports) symbol_error is stuck at its maximum and counts nothing "
            "fix: clear the port's counters: perfquery -R -C mlx5_0 -P 1") in words(result)
    assert "unreadable VL15_dropped" in words(result) and "list it under devices.exclude" in words(result)


def test_a_problem_of_many_devices_is_told_once(sysfs, doctor):
    for number in range(20):
        sysfs.add_mlx5(f"mlx5_{number}").port().refuse("counters/VL15_dropped")
    result = doctor()
    assert words(result).count("some values are unreadable") == 1
    assert "mlx5_10, mlx5_11 and 8 more (ports)" in words(result)


def test_a_hung_device_is_named_and_is_an_error(sysfs, doctor):
    sysfs.add_mlx5("mlx5_0").port().block("counters/link_downed")
    sysfs.add_mlx5("mlx5_1")
    result = doctor()
    assert result.returncode == 1
    assert re.search(r"mlx5_0: ports hung .* mlx5_1: .* ports \d+ series", words(result))
    assert re.search(r"error mlx5_0 \(.*ports\) a read has hung", words(result))


def test_a_links_rule_that_cannot_work_is_an_error(sysfs, doctor):
    sysfs.add_mlx5("mlx5_0")
    result = doctor(config={"links": [{"match": "mlx4_*", "auto_mode": ["type"]}]})
    assert result.returncode == 1 and "cannot work" in result.stdout


def test_a_fabric_without_umad_is_an_error(sysfs, doctor):
    sysfs.add_mlx5("mlx5_0")
    result = doctor("--collector.fabric")
    assert result.returncode == 1 and "fabric failed" in words(result) and "modprobe ib_umad" in words(result)


def test_outside_text_cannot_steer_the_terminal(sysfs, doctor):
    sysfs.add_mlx5("a\x1b[2Jb").write({"fw_ver": b"1\x1b]0;x\x07\xff\n2"})
    result = doctor()
    assert r"a\x1b[2Jb: MT4129, firmware 1\x1b]0;x\x07\xff\x0a2" in result.stdout
    assert result.stdout.replace("\n", "").isprintable()


def test_it_opens_nothing_for_writing(sysfs, doctor, tmp_path):
    sysfs.add_gpu_host()
    trace = Trace(tmp_path / "trace")
    assert doctor(**trace.options).returncode == 0
    assert trace.calls("port_rcv_data") and not trace.calls("O_WRONLY") and not trace.calls("O_RDWR")
