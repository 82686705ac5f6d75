"""Every query of docs/on-call.md, as it is written there, on a real Prometheus before and after its fault."""

import re
import signal
from contextlib import ExitStack

import pytest

from harness import ROOT
from harness.exporter import Exporter, eager
from harness.fabric import Fabric, guid
from harness.guest import Guest
from harness.netdev import Netdev
from harness.prometheus import Prometheus, job
from harness.rxe import Driver
from harness.sysfs import Sysfs
from harness.waiting import eventually

PAGE = (ROOT / "docs/on-call.md").read_text()
QUERIES = {f"{number}{letter}": query
           for number, text in re.findall(r"(?ms)^## (\d+)\. (.*?)(?=^## )", PAGE)
           for letter, query in zip("abc", re.findall(r"(?s)```promql\n(.*?)```", text))}

POD = {"namespace": "ml", "pod": "trainer-0", "comm": "train"}
LEAF = {"guid": guid("leaf1"), "port": "2"}
CABLE = {**LEAF, "switch": "leaf1", "uplink": "host2", "uplink_port": "1"}


def on(*rails, **labels):
    return [{"instance": "gpu", "device": f"mlx5_{rail}", **labels} for rail in rails]


# Each answer must have exactly these rows, and each row at least these labels.
ANSWERS = {
    "1a": [{"device": "rxe0", **POD}],
    "2a": [*on(0), {"instance": "roce", "device": "rxe0", "netdev": "net-rxe0"}],
    "2b": [CABLE],
    "3a": [*on(1), {"instance": "roce", "netdev": "net-rxe0"}],
    "3b": [LEAF],
    "4a": [{"device": "rxe0", "direction": "tx", "priority": "3"}],
    "5a": on(2, 3),
    "6a": on(4),
    "7a": on(5, 6),
    "8a": on(8),
    "9a": [POD],
    "9b": [POD],
    "10a": on(7),
    "11a": [*on(0, cause="this receiver is slow"), *on(1, cause="its peer is slow"),
            *on(2, cause="the network loses packets")],
    "12a": [CABLE],
    "13a": on(3),
    "13b": [{"instance": "idle"}],
    "14a": on(7),
    "14b": [{"firmware_version": "28.40.1000"}, {"firmware_version": "28.36.1010"}],
    "15a": [*on(5, name="port_xmit_wait"), *on(6, name="VL15_dropped")],
    "15b": [{"device": "rxe1"}],
}


class Site:
    """A host of nine rails, an idle one, a RoCE host on a real kernel, and a simulated fabric."""

    def __init__(self, directory, running):
        def start(name, *arguments, **options):
            self.exporters[name] = running.enter_context(Exporter(directory / name, *arguments, **options))

        self.exporters = {}
        self.gpu, idle = Sysfs(directory / "gpu-sys"), Sysfs(directory / "idle-sys")
        for rail in range(9):
            self.gpu.add_mlx5(f"mlx5_{rail}").port().hw_counters(
                rp_cnp_ignored=1, np_ecn_marked_roce_packets=1, np_cnp_sent=1,
                req_transport_retries_exceeded=1)
        idle.add_mlx5("mlx5_0")
        for name, sysfs in (("gpu", self.gpu), ("idle", idle)):
            start(name, *sysfs.flags(), config=sysfs.config())

        self.fabric = running.enter_context(Fabric())
        start("fabric", "--collector.disable-defaults", "--collector.fabric", config=eager("fabric"),
              prefix=self.fabric.prefix)

        self.guest = guest = running.enter_context(Guest(directory / "guest"))
        self.rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
        self.rxe.set_auto_mode("type,pid")
        container = "ab" * 32
        guest.run("mkdir /var/log/containers; "
                  f"ln -s none /var/log/containers/trainer-0_ml_main-{container}.log")
        self.trainer = self.rxe.hold("-c", "train", "-q", 5, "-m", 5,
                                     cgroup=f"/kubepods/pod{'0' * 32}/{container}")
        [self.trainers_set] = self.rxe.sets()
        self.rxe.hold("-c", "bystander", "-q", 9, "-m", 9)
        self.netdev = Netdev(guest, self.rxe.netdev())
        for name in ("rx_prio3_pause_duration", "tx_prio3_pause_duration", "rx_pcs_symbol_err_phy"):
            self.netdev.add(name, 5)
        self.exporters["roce"] = running.enter_context(Exporter(
            guest.new_path("exporter"), config=eager("resources", "ethtool"), machine=guest))

    def jobs(self):
        return [job(name, interval="2s",
                    static_configs=[{"targets": [exporter.address], "labels": {"instance": name}}])
                for name, exporter in self.exporters.items()]

    def _rise(self, rail, folder, **amounts):
        port = self.gpu.device(f"mlx5_{rail}").port()
        port.write({f"{folder}/{name}": int((port.path / folder / name).read_text()) + amount
                    for name, amount in amounts.items()})

    def break_the_gpu_host(self):
        self.gpu.function("0000:06:00.0").write({"current_link_width": 8})
        self.gpu.function("0000:07:00.0").write({"current_link_speed": "16.0 GT/s PCIe"})
        self.gpu.device("mlx5_6").port().refuse("counters/VL15_dropped")
        self.gpu.device("mlx5_2").write({"fw_ver": "28.36.1010"})
        self.exporters["gpu"].restart()  # or these would take a minute to be read
        self.exporters["gpu"].fresh("ports")

        self._rise(0, "counters", link_downed=3)
        self._rise(1, "counters", symbol_error=200)
        self._rise(2, "hw_counters", rp_cnp_ignored=50, packet_seq_err=9)
        self._rise(3, "hw_counters", np_ecn_marked_roce_packets=50)
        self._rise(4, "hw_counters", np_ecn_marked_roce_packets=50, np_cnp_sent=50)  # as it should be
        self._rise(7, "hw_counters", req_transport_retries_exceeded=1)
        self._rise(0, "hw_counters", out_of_buffer=9)
        self._rise(1, "hw_counters", rnr_nak_retry_err=9)
        for rail in (0, 1, 2, 4, 5, 6):
            self._rise(rail, "counters", port_xmit_data=10**12)
        self.gpu.device("mlx5_4").port().write({"rate": "200 Gb/sec (2X NDR)"})
        self.gpu.device("mlx5_5").port().counters(port_xmit_wait=2**32 - 1)
        self.gpu.device("mlx5_7").port().write({"state": "2: INIT"})
        self.gpu.remove_device("mlx5_8")

    def break_the_roce_host(self):
        self.rxe.flow("local_ack_timeout_err", 100, self.trainers_set.id)
        self.trainer.send_signal(signal.SIGUSR1)
        self.netdev.flow("tx_prio3_pause_duration", 300_000).add("rx_pcs_symbol_err_phy", 200).flap()
        self.guest.add_rxe("rxe1")

    def break_the_fabric(self):
        for name, value in (("LinkDownedCounter", 3), ("SymbolErrorCounter", 200), ("PortXmitWait", 10**9)):
            self.fabric.set_counter("leaf1", 2, f"PortCounters.{name}", value)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """Prometheus once all has gone wrong, and its answers from before."""
    directory = tmp_path_factory.mktemp("on-call")
    with ExitStack() as running:
        site = Site(directory, running)
        prometheus = running.enter_context(Prometheus(directory / "prometheus", *site.jobs()))
        for name in ("infiniband_switch_port_link_downed_total", "rdma_roce_pfc_pause_duration_total",
                     'rdma_workload_mr_bytes{pod!=""}', 'rdma_qp_packet_seq_err_total{pod!=""}',
                     'rdma_out_of_buffer_total{instance="gpu"}', "rdma_port_state_changes_total"):
            eventually(lambda: prometheus.query(f"count_over_time({name}[1m]) > 1"), timeout=180, pause=0.5)
        before = {name: prometheus.query(query) for name, query in QUERIES.items()}
        site.break_the_gpu_host()
        site.break_the_roce_host()
        site.break_the_fabric()
        yield prometheus, before


def test_each_of_the_fifteen_questions_has_its_queries_here():
    assert {name[:-1] for name in QUERIES} == {str(number) for number in range(1, 16)}
    assert QUERIES.keys() == ANSWERS.keys()


def test_a_healthy_site_gives_no_answers(staged):
    _, before = staged
    quiet_hosts = {sample.labels["instance"] for sample in before.pop("13b")}
    assert {name: answer for name, answer in before.items() if answer} == {}
    assert quiet_hosts >= {"gpu"}, "no traffic has been staged yet"


@pytest.mark.parametrize("name", ANSWERS)
def test_a_query_finds_its_fault_and_nothing_else(staged, name):
    prometheus, _ = staged

    def is_right():
        rows = [sample.labels for sample in prometheus.query(QUERIES[name])]
        assert len(rows) == len(ANSWERS[name]), rows
        assert all(any(wanted.items() <= row.items() for row in rows) for wanted in ANSWERS[name]), rows
        return True

    eventually(is_right, pause=0.5)


def test_the_share_of_time_paused_is_a_fraction(staged):
    prometheus, _ = staged
    query = QUERIES["4a"].replace("[2m]", "[10s]")
    eventually(lambda: prometheus.value(query) == pytest.approx(0.3, abs=0.03), timeout=120, pause=0.5)
