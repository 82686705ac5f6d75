"""A small site on which one of everything goes wrong, under a real Prometheus with the shipped rules.

gpu1 to gpu4 are sysfs trees, `kernel` is the guest, and `monitor` reads a simulated fabric.
"""

import signal

from harness.exporter import Exporter, eager
from harness.fabric import Fabric, guid
from harness.guest import Guest
from harness.netdev import Netdev
from harness.rxe import Driver
from harness.sysfs import MLX5_COUNTERS, STANDARD_ERRORS, Sysfs

DOWN = {"state": "1: DOWN", "phys_state": "2: Polling", "rate": "10 Gb/sec (4X SDR)"}
OTHER_DRIVERS = ["to_retransmits", "retrans_pkts", "tx_rdma_retx_pkts", "RcResend"]
LEGACY = """port_rcv_data_64 port_xmit_data_64 port_rcv_packets_64 port_xmit_packets_64
    port_unicast_rcv_packets port_unicast_xmit_packets port_multicast_rcv_packets
    port_multicast_xmit_packets""".split()
CONTAINER = "ab" * 32


def _relabel(matchers, **action):
    return {"source_labels": list(matchers), "regex": ";".join(matchers.values()), **action}


def _rename(old, new, **matchers):
    return _relabel({"__name__": old, **matchers}, target_label="__name__", replacement=new)


# What the labs cannot give, Prometheus makes by renaming real series of the same shape.
STAND_INS = [
    # Bytes by workload need Linux 6.15.
    _rename("rdma_qp_rx_read_requests_total", "rdma_qp_tx_bytes_total"),
    _rename("rdma_qp_rx_write_requests_total", "rdma_qp_rx_bytes_total"),
    # Soft-RoCE's QPs are always counted exactly.
    _rename("rdma_workload_resources", "rdma_workload_estimated_qps", kind="qp", comm="mpirun"),
    _relabel({"__name__": "rdma_workload_estimated_qps"}, target_label="kind", replacement=""),
    # A simulated link always trains to its best.
    _relabel({"__name__": "infiniband_switch_port_degraded", "switch": "leaf3", "port": "4"}, action="drop"),
    _rename("infiniband_switch_port_state", "infiniband_switch_port_degraded", switch="leaf3", port="4"),
]


class Hosts:
    def __init__(self, directory, running):
        self._trees = {name: Sysfs(directory / name / "sys") for name in ("gpu1", "gpu2", "gpu3", "gpu4")}
        for tree in self._trees.values():
            tree.add_gpu_host()
        self._fill(self._trees["gpu1"])
        self.exporters = {
            name: running.enter_context(Exporter(directory / name, *tree.flags(),
                                                 config=tree.config(eager("ports", "hw_counters"))))
            for name, tree in self._trees.items()}

    @staticmethod
    def _fill(gpu1):
        for device, node in ("mlx5_0", "host5"), ("mlx5_1", "host7"), ("mlx5_4", "host9"):
            gpu1.device(device).write({"node_guid": int(guid(node), 16).to_bytes(8, "big").hex(":", 2)})
        gpu1.device("mlx5_0").port().hw_counters(**dict.fromkeys(OTHER_DRIVERS,
                                                                 0)).counters(port_rcv_discards=1)
        gpu1.device("mlx5_5").port().write(DOWN)  # never cabled
        gpu1.device("mlx5_6").port().write({"state": "2: INIT"}).counters(port_xmit_wait=2**32 - 1)
        gpu1.device("mlx5_7").port().write({"state": "3: ARMED"}).counters(symbol_error=65535)
        gpu1.device("mlx5_7").port().refuse("counters/VL15_dropped")
        gpu1.add_device("qib0",
                        "0000:20:00.0").add_port().write({f"counters_ext/{name}": 1 for name in LEGACY})
        gpu1.add_mlx5("mlx5_8")  # stays idle
        for number, state in enumerate(["4: ACTIVE", "2: INIT"], 2):
            function = gpu1.add_mlx5(f"mlx5_vf{number}", f"0000:01:00.{number}", state=state)
            (function.path / "device/physfn").symlink_to("../0000:01:00.0")

    def break_things(self):
        gpu1, gpu2, _, gpu4 = self._trees.values()
        port = gpu1.device("mlx5_0").port()
        port.counters(**dict.fromkeys(STANDARD_ERRORS, 14), port_xmit_data=10**15, port_rcv_data=10**15,
                      port_xmit_wait=10**9)
        port.hw_counters(**dict.fromkeys(MLX5_COUNTERS + OTHER_DRIVERS, 50000))
        gpu1.device("mlx5_1").port().write(DOWN)
        for device in "mlx5_2", "mlx5_4":
            gpu1.device(device).port().write({"rate": "200 Gb/sec (2X NDR)"})
        gpu1.remove_device("mlx5_3")

        self.exporters["gpu2"].stop()  # a reboot
        gpu2.remove_device("mlx5_4")
        gpu2.rename_device("mlx5_5", "ibp6s0")
        gpu2.device("mlx5_0").write({"device/current_link_width": 8})
        self.exporters["gpu2"].start()

        self.exporters["gpu3"].stop()

        self.exporters["gpu4"].stop()
        gpu4.device("mlx5_0").port().block("hw_counters/out_of_buffer")
        self.exporters["gpu4"].start()


class Kernel:
    PORT_COUNTERS = ["np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored",
                     "local_ack_timeout_err"]
    SET_COUNTERS = """local_ack_timeout_err packet_seq_err roce_adp_retrans out_of_sequence out_of_buffer
        rnr_nak_retry_err req_transport_retries_exceeded req_cqe_error rx_read_requests
        rx_write_requests""".split()
    STATISTICS = """rx_prio3_pause_duration tx_pause_storm_error_events rx_prio3_buf_discard rx_crc_errors_phy
        rx_bits_phy rx_corrected_bits_phy""".split()

    def __init__(self, directory, running):
        guest = running.enter_context(Guest(directory / "guest"))
        guest.run("rdma system set netns exclusive")
        guest.add_rxe("rxe2")
        guest.run("ip netns add pod; rdma dev set rxe2 netns pod")
        self._rxe = guest.add_rxe("rxe0", Driver.LIKE_MLX5)
        guest.add_rxe("rxe1").hold()
        self._netdev = Netdev(guest, self._rxe.netdev())
        for statistic in self.STATISTICS:
            self._netdev.add(statistic)
        config = eager("ports", "hw_counters", "qp_counters", "resources", "ethtool", links=[
            {"match": "rxe0", "auto_mode": ["type", "pid"]},
            {"match": "rxe1", "optional_counters": {"enable": ["no_such_counter"]}}],
            devices={"other_namespaces": True})
        exporter = running.enter_context(Exporter(guest.new_path("exporter"), config=config, machine=guest))
        exporter.until(lambda metrics: metrics.value("rdma_qp_auto_mask", device="rxe0", criteria="pid"))
        guest.run("mkdir -p /var/log/containers")
        guest.run(f"ln -s none /var/log/containers/llm-0_ml_main-{CONTAINER}.log")
        self._workloads = [
            self._rxe.hold("-c", "python", "-q", 3, "-m", 2, cgroup=f"/kubepods/pod{'0' * 32}/{CONTAINER}"),
            self._rxe.hold("-c", "mpirun", "-m", 1, cgroup="/system.slice/slurmstepd.scope/job_42/step_0")]
        self.exporters = {"kernel": exporter}

    def break_things(self):
        for counter in self.PORT_COUNTERS:
            self._rxe.add(counter, 100)
        for counter_set, amount in zip(sorted(self._rxe.sets()), (9000, 1000)):  # the pod's, then the job's
            for counter in self.SET_COUNTERS:
                self._rxe.add(counter, amount, counter_set.id)
        for statistic in self.STATISTICS:
            self._netdev.add(statistic, 5000)
        self._netdev.flap()
        for workload in self._workloads:
            workload.send_signal(signal.SIGUSR1)


class Subnet:
    ERRORS = """SymbolErrorCounter PortRcvErrors LinkErrorRecoveryCounter LocalLinkIntegrityErrors
        ExcessiveBufferOverrunErrors LinkDownedCounter PortXmitDiscards""".split()

    def __init__(self, directory, running):
        self._fabric = running.enter_context(Fabric())
        settings = {"min_interval": "0s", "discovery_interval": "2s", "discovery_min_interval": "1s",
                    "error_details": True}
        self.exporters = {"monitor": running.enter_context(Exporter(
            directory / "monitor", "--collector.disable-defaults", "--collector.fabric",
            config={"collectors": {"fabric": settings}}, prefix=self._fabric.prefix))}

    def break_things(self):
        for node, port in ("leaf1", 5), ("host5", 1):
            for field in self.ERRORS:
                self._fabric.set_counter(node, port, f"PortCounters.{field}", 9)
            self._fabric.set_counter(node, port, "PortCounters.PortXmitWait", 2 * 10**9)
        self._fabric.set_counter("leaf1", 5, "PortCounters.SymbolErrorCounter", 5000)
        for node, port in ("leaf5", 4), ("host20", 1):
            for field in "SymbolErrorCounter", "LinkDownedCounter", "PortXmitDiscards", "PortXmitWait":
                self._fabric.set_counter(node, port, f"PortCounters.{field}", 2**32 - 1)
        self._fabric.console('Unlink "host7"', 'Unlink "spine4"')
        self._fabric.sweep()
        self._fabric.console('Error "host24" 100 18')  # it no longer answers PortCounters
