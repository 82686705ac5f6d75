"""`rdma-exporter doctor` on a real kernel: each fault, with its fix and the exit status."""

import pytest

from harness.exporter import BINARY, write_config
from harness.guest import UNPRIVILEGED
from harness.rxe import Driver

AUTO_MODE = {"links": [{"match": "*", "auto_mode": ["type", "pid"]}]}


@pytest.fixture
def doctor(guest):
    def doctor(*arguments, config="", prefix=()):
        file = write_config(guest.new_path("doctor"), config)
        result = guest.run([*prefix, BINARY, "doctor", "--config.file", file, *arguments], check=False)
        print(result.stdout)
        assert result.stderr == ""
        return result.returncode, " ".join(result.stdout.split())

    return doctor


def test_it_says_how_to_turn_auto_mode_on(guest, doctor):
    guest.add_rxe(driver=Driver.LIKE_MLX5)
    status, text = doctor()
    assert status == 0 and "auto mode is off" in text and "auto_mode: [type, pid]" in text


def test_it_sets_nothing(guest, doctor):
    rxe = guest.add_rxe()
    before = rxe.auto_mode()
    status, text = doctor(config=AUTO_MODE)
    assert status == 0 and "is not in force yet" in text
    assert rxe.auto_mode() == before


def test_a_missing_capability_is_an_error(guest, doctor):
    guest.add_rxe()
    status, text = doctor(config=AUTO_MODE, prefix=UNPRIVILEGED)
    assert status == 1 and "CAP_NET_ADMIN no" in text and "links has errors" in text
    assert "cannot be applied without CAP_NET_ADMIN" in text


def test_a_driver_that_cannot_bind_is_named(guest, doctor):
    guest.add_rxe(driver=Driver.PLAIN).set_auto_mode("type,pid")
    assert "not known to bind QPs" in doctor()[1]


def test_qps_from_before_auto_mode_are_counted(guest, doctor):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.hold("-q", 7)
    rxe.set_auto_mode("type,pid")
    assert "about 7 user QPs are in no readable counter set" in doctor()[1]


def test_another_pid_namespace_is_named(guest, doctor):
    guest.add_rxe().hold()
    assert "; the host's pid namespace" in doctor()[1]
    _, text = doctor(prefix=["unshare", "--pid", "--fork", "--mount-proc"])
    assert "not the host's pid namespace" in text and "hostPID: true" in text


@pytest.mark.parametrize("mount", ["mount -t sysfs none /sys", "true"], ids=["own sysfs", "the host's sysfs"])
def test_another_network_namespace_is_named(guest, doctor, mount):
    guest.add_rxe()
    assert "hostNetwork" not in doctor()[1]
    _, text = doctor(prefix=["unshare", "--net", "--mount", "sh", "-c", f'{mount} && exec "$@"', "-"])
    assert "hostNetwork: true" in text


def test_a_fabric_that_cannot_be_reached_is_an_error(guest, doctor):
    guest.add_rxe()
    status, text = doctor("--collector.fabric")
    assert status == 1 and "error this host (fabric) this host has no InfiniBand port" in text
