"""Devices inside pods, in the kernel's netns exclusive mode."""

import os

import pytest

from harness.exporter import BINARY, eager, write_config
from harness.guest import Guest
from harness.netdev import Netdev
from harness.rxe import Driver
from harness.sysfs import Sysfs
from harness.waiting import eventually

CONTAINER = "ab" * 32
POD_CGROUP = "/kubepods/burstable/pod0f3c5a1e-7b2d-4c68-9a41-d2e6b8f07c35"
ERRORS = "rdma_send_err_total"


@pytest.fixture(scope="module")
def exclusive_guest(tmp_path_factory):
    with Guest(tmp_path_factory.mktemp("exclusive")) as guest:
        guest.run("rdma system set netns exclusive; mkdir /var/log/containers; "
                  f"ln -s none /var/log/containers/trainer-0_ml_main-{CONTAINER}.log")
        yield guest


@pytest.fixture
def guest(exclusive_guest):
    yield exclusive_guest
    exclusive_guest.reset()


class Pod:
    """As a runtime makes one: a named namespace, which gets the device, and then its processes."""

    def __init__(self, guest, name, device):
        self._guest, self._name, self._device, self._processes = guest, name, device, []
        guest.run(f"ip netns add {name}; rdma dev set {device} netns {name}")
        self.netns = guest.run(f"stat -c %i /run/netns/{name}").stdout.strip()

    def start(self, container=CONTAINER, command=("sh", "-c", "echo ready; exec sleep 1000")):
        process = self._guest.spawn(["ip", "netns", "exec", self._name, *command],
                                    cgroup=f"{POD_CGROUP}/{container}")
        self._processes.append(process.wait_for_output("ready"))
        return process

    def delete(self):
        while self._processes:
            self._processes.pop().kill()
        if self._name in self._guest.call("listdir", "/run/netns"):
            self._guest.run(f"ip netns delete {self._name}")
            eventually(lambda: self._device in self._guest.call("listdir", "/sys/class/infiniband"))


@pytest.fixture
def new_pod(guest):
    pods = []
    yield lambda device: pods.append(Pod(guest, f"pod{len(pods)}", device)) or pods[-1]
    for pod in pods:
        pod.delete()


def settings(**devices):
    return eager("ports", "hw_counters", "qp_counters", "ethtool", devices=devices)


def test_shared_mode_has_no_blind_spot(tmp_path):
    with Guest(tmp_path) as guest:
        guest.add_rxe()
        text = guest.run([BINARY, "once"]).stdout
    assert "\nrdma_netns_exclusive 0\n" in text and "\nrdma_netns_blind 0\n" in text


def test_without_the_option_a_series_shows_the_blind_spot(guest, start, new_pod):
    guest.add_rxe()
    exporter = start(config=settings())
    assert exporter.fresh("ports").value("rdma_devices") == 1
    new_pod("rxe0").start()
    metrics = exporter.fresh("ports")
    assert metrics.value("rdma_devices") == 0
    assert metrics.value("rdma_netns_exclusive") == metrics.value("rdma_netns_blind") == 1
    assert len(exporter.log_lines("devices.other_namespaces")) == 1


def test_each_pods_device_is_read_and_named_and_returns_to_the_host(guest, start, new_pod):
    for number in range(3):
        guest.add_rxe(f"rxe{number}").add("send_err", 10 + number)
    exporter = start(config=settings(other_namespaces=True))
    first, second = new_pod("rxe1"), new_pod("rxe2")
    first.start(container="cd" * 32)  # the sandbox, which has no log
    first.start()
    metrics = exporter.until(lambda m: m.select("rdma_device_workload_info", pod="trainer-0")
                             and len(m.select(ERRORS)) == 3)
    assert metrics.by("netns", ERRORS) == {None: 10, first.netns: 11, second.netns: 12}
    assert {labels["device"]: labels for _, labels, _ in metrics.select("rdma_device_workload_info")} == {
        "rxe1": {"device": "rxe1", "netns": first.netns, "namespace": "ml", "pod": "trainer-0"},
        "rxe2": {"device": "rxe2", "netns": second.netns}}
    assert metrics.value("rdma_netns_blind") == 0
    assert metrics.value("rdma_port_rate_bytes_per_second", device="rxe1"), "only the pod's own sysfs has it"
    metrics.check_with_promtool()

    first.delete()
    second.delete()
    exporter.until(lambda m: m.by("device", ERRORS, netns=None) == {"rxe0": 10, "rxe1": 11, "rxe2": 12})
    assert not any("netns" in labels for _, labels, _ in exporter.fresh("ports", "hw_counters"))


def test_a_pods_workload_has_its_counters_and_links_apply_there(guest, start, new_pod):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    pod = new_pod("rxe0")
    exporter = start(config={**settings(other_namespaces=True),
                             "links": [{"match": "*", "auto_mode": ["type", "pid"]}]})
    exporter.until(lambda metrics: metrics.value("rdma_qp_bind_mode", netns=pod.netns, mode="auto") == 1)
    pod.start(command=["hold_qps", "-c", "train", "rxe0"])
    owner = {"netns": pod.netns, "pod": "trainer-0", "comm": "train"}
    exporter.until(lambda metrics: metrics.select("rdma_qp_packet_seq_err_total", **owner))
    rxe.flow("packet_seq_err", 100, rxe.sets()[0].id)
    exporter.until(lambda metrics: metrics.value("rdma_qp_packet_seq_err_total", **owner))


def test_a_physical_port_inside_a_pod_has_its_pause_counters(guest, start, new_pod):
    Netdev(guest, guest.add_rxe().netdev()).add("rx_prio3_pause", 30)
    pod = new_pod("rxe0")
    # Soft-RoCE ends when its interface moves, so the pod gets another of that name.
    guest.run("ip -n pod0 link add net-rxe0 type dummy; "
              "ip netns exec pod0 sh -c 'printf \"net-rxe0 add 70 rx_prio3_pause\" >/proc/lab_ethtool'")
    pod.start()
    metrics = start(config=settings(other_namespaces=True)).fresh("ethtool")
    assert metrics.by("netns", "rdma_roce_pfc_pause_frames_total") == {pod.netns: 70}


def test_an_excluded_device_inside_a_pod_is_never_asked(guest, start, new_pod):
    rxe = guest.add_rxe()
    guest.add_rxe("rxe1")
    new_pod("rxe0").start()
    new_pod("rxe1").start()
    before = rxe.queries()
    metrics = start(config=settings(other_namespaces=True, exclude=["rxe0"])).fresh()
    assert list(metrics.by("device", ERRORS)) == ["rxe1"]
    assert rxe.queries() == before


@pytest.mark.parametrize("capability", ["sys_admin", "sys_ptrace"])
def test_a_missing_capability_is_named(guest, new_pod, capability):
    guest.add_rxe()
    new_pod("rxe0").start()
    file = write_config(guest.new_path("config"), settings(other_namespaces=True))

    def run(command):
        return guest.run(["setpriv", f"--bounding-set=-{capability}", BINARY, command, "--config.file", file],
                         check=False)

    result = run("doctor")
    assert result.returncode == 1 and f"fix: grant CAP_{capability.upper()}" in result.stdout
    assert "\nrdma_netns_blind 1\n" in run("once").stdout


def test_an_adapter_that_is_moved_into_a_pod_has_not_vanished(guest, start, new_pod):
    # Soft-RoCE is not on PCI, so a fixture stands in. It does what the kernel is first seen to do.
    parent = "/sys/devices/virtual/infiniband"
    rxe = guest.add_rxe()
    pod = new_pod("rxe0")
    assert guest.call("listdir", parent) == []
    pod.delete()
    rxe.remove()
    eventually(lambda: os.path.basename(parent) not in guest.call("listdir", os.path.dirname(parent)))

    sysfs = Sysfs(guest.new_path("sys"))
    sysfs.add_mlx5("moved")
    emptied = sysfs.add_mlx5("failed").path.parent
    exporter = start(*sysfs.flags(), config=settings())
    assert exporter.fresh("ports").by("device", "rdma_device_present") == {"moved": 1, "failed": 1}
    sysfs.remove_device("moved")
    sysfs.remove_device("failed")
    emptied.rmdir()
    exporter.until(lambda metrics: metrics.value("rdma_device_present", device="failed") == 0)
    assert exporter.fresh("ports").by("device", "rdma_device_present") == {"moved": 1, "failed": 0}
