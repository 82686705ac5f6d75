import re
import signal
import subprocess
from contextlib import contextmanager

import pytest

from harness.fabric import guid, port_counter, read_mads
from harness.prometheus import job
from harness.waiting import eventually

SYMBOL_ERRORS = "PortCounters.SymbolErrorCounter"

# The simulator's attribute, perfquery's options for it, and each field's series.
ATTRIBUTES = [
    ("PortCounters", [], {
        "SymbolErrorCounter": "symbol_error", "LinkErrorRecoveryCounter": "link_error_recovery",
        "LocalLinkIntegrityErrors": "local_link_integrity_errors",
        "ExcessiveBufferOverrunErrors": "excessive_buffer_overrun_errors",
        "LinkDownedCounter": "link_downed", "PortRcvErrors": "receive_errors",
        "PortRcvRemotePhysicalErrors": "receive_remote_physical_errors",
        "PortRcvSwitchRelayErrors": "receive_switch_relay_errors", "PortXmitDiscards": "transmit_discards",
        "PortXmitConstraintErrors": "transmit_constraint_errors",
        "PortRcvConstraintErrors": "receive_constraint_errors", "VL15Dropped": "vl15_dropped",
        "PortXmitWait": "transmit_wait"}),
    ("PortCountersExtended", ["--extended"], {
        "PortXmitData": "transmit_data_bytes", "PortRcvData": "receive_data_bytes",
        "PortXmitPkts": "transmit_packets", "PortRcvPkts": "receive_packets",
        "PortUnicastXmitPkts": "unicast_transmit_packets", "PortUnicastRcvPkts": "unicast_receive_packets",
        "PortMultiCastXmitPkts": "multicast_transmit_packets",
        "PortMultiCastRcvPkts": "multicast_receive_packets"}),
    ("PortRcvErrorDetails", ["--rcverr"], {
        "PortLocalPhysicalErrors": "local_physical_errors",
        "PortMalformedPacketErrors": "malformed_packet_errors",
        "PortBufferOverrunErrors": "buffer_overrun_errors", "PortDLIDMappingErrors": "dlid_mapping_errors",
        "PortVLMappingErrors": "vl_mapping_errors", "PortLoopingErrors": "looping_errors"}),
    ("PortXmitDiscardDetails", ["--xmtdisc"], {
        "PortInactiveDiscards": "inactive_discards", "PortNeighborMTUDiscards": "neighbor_mtu_discards",
        "PortSwLifetimeLimitDiscards": "switch_lifetime_discards",
        "PortSwHOQLifetimeLimitDiscards": "head_of_queue_discards"}),
]


@pytest.mark.parametrize("node, lid, port", [("leaf2", 26, 3), ("host9", 9, 1)])
def test_values_equal_those_of_perfquery(fabric, watch, node, lid, port):
    for attribute, _, fields in ATTRIBUTES:
        step = 10**12 if "Extended" in attribute else 1
        for number, field in enumerate(fields, 1):
            fabric.set_counter(node, port, f"{attribute}.{field}", number * step)
    exporter = watch(error_details=True)

    def witness():
        return [fabric.perfquery(lid, port, *options) for _, options, _ in ATTRIBUTES]

    before, metrics, after = witness(), exporter.fresh("fabric"), witness()
    for (_, _, fields), low, high in zip(ATTRIBUTES, before, after):
        for field, name in fields.items():
            field = field.replace("MultiCast", "Multicast").replace("PacketErrors", "PktErrors")
            scale = 4 if name.endswith("_bytes") else 1
            # The simulator counts MADs as traffic, so four counters move; for the rest, low equals high.
            exported = port_counter(metrics, node, port, name)
            assert low[field] * scale <= exported <= high[field] * scale, name
            assert exported > 0 or field == "PortMulticastRcvPkts", name  # which ibsim 0.10 always gives as 0


def test_a_steady_sweep_sends_two_gets_a_port_and_no_set(fabric, watch, tmp_path):
    fabric.set_counter("leaf1", 1, SYMBOL_ERRORS, 65535)
    subprocess.run([*fabric.measuring_prefix(tmp_path / "peer"), "ibnetdiscover"], check=True,
                   capture_output=True)
    exporter = watch(prefix=fabric.measuring_prefix(tmp_path / "ours"), interval="1h")
    own_count = exporter.fresh("fabric").by("purpose", "infiniband_fabric_mads_total")
    exporter.stop()

    mads = read_mads(tmp_path / "ours")
    assert mads.sets == 0
    assert mads.discovery == own_count["discovery"] <= read_mads(tmp_path / "peer").discovery
    assert mads.identity == own_count["identity"] == 34  # each node, once
    assert mads.gets >= own_count["counters"] >= 34 + 2 * 2 * 96  # ClassPortInfo, and two sweeps or more
    assert (mads.gets - 34) % (2 * 96) == 0


def test_scrapes_during_a_slow_sweep_share_it(fabric, watch, tmp_path):
    exporter = watch(prefix=fabric.measuring_prefix(tmp_path / "mads", round_trip_us=10_000),
                     interval="1h", window=2, smp_window=16)
    eventually(lambda: exporter.scrape(timeout=0.01) and read_mads(tmp_path / "mads").gets > 34 + 2 * 96)
    for _ in range(10):
        assert exporter.scrape(timeout=0.01).value("infiniband_fabric_ports_read") == 96
    exporter.stop()  # in the middle of the sweep
    assert read_mads(tmp_path / "mads").gets <= 34 + 2 * 2 * 96


def test_a_saturated_counter_is_flagged_and_absent(fabric, watch):
    fabric.set_counter("leaf1", 2, "PortCounters.PortXmitWait", 2**32 - 1)
    metrics = watch().scrape()
    assert port_counter(metrics, "leaf1", 2, "transmit_wait") is None
    assert metrics.one("infiniband_switch_port_saturated").labels == {
        "guid": guid("leaf1"), "port": "2", "name": "transmit_wait"}


def test_clear_counters_clears_the_nearly_full_one_alone(fabric, watch):
    fabric.set_counter("leaf1", 2, SYMBOL_ERRORS, 60000)
    fabric.set_counter("leaf1", 2, "PortCounters.PortRcvErrors", 40000)
    fabric.set_counter("host2", 1, "PortCountersExtended.PortUnicastXmitPkts", 2**64 - 1000)
    exporter = watch(clear_counters=True)
    metrics = exporter.until(lambda new: new.value("infiniband_fabric_own_clears_total") == 2
                             and port_counter(new, "leaf1", 2, "symbol_error") == 0)
    assert port_counter(metrics, "leaf1", 2, "receive_errors") == 40000
    assert fabric.perfquery(2, 1, "--extended")["PortUnicastXmitPkts"] == 0


def test_a_stopped_and_continued_process_reads_on(fabric, watch):
    exporter = watch(interval="10ms")
    exporter.process.send_signal(signal.SIGSTOP)
    fabric.set_counter("leaf1", 2, SYMBOL_ERRORS, 9)
    fabric.console("Wait 2")
    exporter.process.send_signal(signal.SIGCONT)
    metrics = exporter.until(lambda new: port_counter(new, "leaf1", 2, "symbol_error") == 9)
    assert not metrics.select("infiniband_switch_port_clears_total")


def test_a_frozen_fabric_holds_up_nothing_and_its_late_replies_are_not_used(fabric, watch):
    exporter = watch(retries=0)
    with fabric.frozen():
        metrics = exporter.until(lambda new: new.value("infiniband_fabric_ports_read") == 0, wait=1)
        assert port_counter(metrics, "leaf1", 2, "symbol_error") is None
    metrics = exporter.until(lambda new: new.value("infiniband_fabric_ports_read") == 96)
    assert metrics.value("infiniband_fabric_mad_bad_replies_total", purpose="counters") >= 34
    assert not metrics.select("infiniband_switch_port_clears_total")
    with fabric.frozen():
        exporter.scrape(timeout=1)
        exporter.stop()


@contextmanager
def opensm_perfmgr(fabric):
    config = fabric.directory / "perfmgr.conf"
    config.write_text("perfmgr TRUE\nperfmgr_sweep_time_s 1\nperfmgr_max_outstanding_queries 64\n")
    with subprocess.Popen([*fabric.prefix, "OSM_CACHE_DIR=.", "OSM_TMP_DIR=.", "opensm", "--config", config,
                           "--log_file", "perfmgr.log"]) as process:
        try:
            yield
        finally:
            process.kill()


def test_increase_is_the_true_count_across_clears_a_silence_and_a_restart(fabric, watch, start_prometheus):
    exporter = watch()
    prometheus = start_prometheus(job("fabric", exporter.address, interval="500ms"))
    series = f'infiniband_switch_port_symbol_error_total{{guid="{guid("leaf2")}",port="2"}}'

    def count_up_to(value):
        fabric.set_counter("leaf2", 2, SYMBOL_ERRORS, value)
        eventually(lambda: prometheus.value(series) == value)

    count_up_to(0)
    count_up_to(100)
    fabric.run("perfquery", "--Reset_only", 26, 2)
    count_up_to(30)  # 130 in all

    fabric.console('Error "leaf2"[0] 100')
    eventually(lambda: prometheus.value(series) is None)
    assert prometheus.value('infiniband_switch_up{switch="leaf2"}') == 0
    fabric.set_counter("leaf2", 2, SYMBOL_ERRORS, 500)
    fabric.console('Error "leaf2"[0] 0')
    count_up_to(500)  # 600

    exporter.stop()
    fabric.set_counter("leaf2", 2, SYMBOL_ERRORS, 700)
    exporter.start()
    count_up_to(50000)  # 50,100

    with opensm_perfmgr(fabric):
        eventually(lambda: prometheus.value(series) == 0)
    count_up_to(11)  # 50,111
    assert prometheus.value('infiniband_fabric_outside_clears_total{name="symbol_error"}') == 1
    assert fabric.perfquery(26, 2)["SymbolErrorCounter"] == 11

    # The window ends at the last sample, and the series begins at 0, so there is nothing to extrapolate.
    last_time, _ = prometheus.history(series)[-1]
    assert prometheus.value(f"increase({series}[1h])", time=last_time) == pytest.approx(50111)
    assert not re.search(r"level=error", exporter.log())
