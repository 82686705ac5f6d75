"""Trees that have broken other monitors. One odd file never costs the rest, nor becomes a wrong number."""

import pytest

from harness.metrics import Metrics
from harness.sysfs import STANDARD_ERRORS


@pytest.fixture
def metrics(run_once):
    def read(*arguments):
        result = run_once(*arguments)
        assert result.returncode == 0, result.stderr
        return Metrics(result.stdout)

    return read


@pytest.mark.parametrize("text", ["N/A (no PMA)", "", "-1", "12 apples", "1.5", str(2**64), b"\xff\x00",
                                  "9" * 9000], ids=lambda text: ascii(text[:12]))
def test_a_file_without_a_count_costs_only_its_own_series(sysfs, metrics, text):
    sysfs.add_mlx5("mlx5_0").port().counters(link_downed=text).hw_counters(out_of_buffer=text)
    found = metrics()
    assert [name for name in STANDARD_ERRORS
            if not found.select(f"rdma_{name.lower()}_total")] == ["link_downed"]
    assert not found.select("rdma_out_of_buffer_total") and found.select("rdma_out_of_sequence_total")
    assert found.by("name", "rdma_port_unreadable") == {"link_downed": 1, "out_of_buffer": 1}


def test_a_refused_read_costs_only_its_own_series(sysfs, metrics):
    sysfs.add_mlx5("mlx5_0").port().refuse("counters/VL15_dropped")
    sysfs.add_mlx5("mlx5_1")
    found = metrics()
    assert set(found.by("device", "rdma_vl15_dropped_total")) == {"mlx5_1"}
    assert set(found.by("device", "rdma_symbol_error_total")) == {"mlx5_0", "mlx5_1"}
    assert found.one("rdma_port_unreadable").labels == {
        "device": "mlx5_0", "port": "1", "name": "VL15_dropped"}


def test_an_adapter_without_board_id_is_exported_beside_the_others(sysfs, metrics):
    sysfs.add_device("irdma0", "0000:3d:00.0").add_port(link_layer="Ethernet").hw_counters(ip4InOctets=8)
    sysfs.add_mlx5("mlx5_0")
    found = metrics()
    assert found.select("rdma_device_info", device="irdma0", board_id=None, hca_type=None)
    assert found.select("rdma_device_info", device="mlx5_0", board_id="MT_0000000001")
    assert found.value("rdma_ip4inoctets_total") == 8


def test_a_device_with_nothing_in_it_hides_no_other(sysfs, metrics):
    sysfs.add_mlx5("mlx5_1")
    sysfs.write({"class/infiniband/a_file": 1, "class/infiniband/mlx5_0/ports/one/state": "?"})
    (sysfs.path / "class/infiniband/dangling").symlink_to("nowhere")
    assert metrics().by("device", "rdma_port_state_id") == {"mlx5_1": 4}


@pytest.mark.parametrize("device, counters, rx, tx", [
    ("rdmap0s0", {"rx_bytes": 7, "tx_bytes": 5}, 7, 5),
    ("erdma_0", {"hw_rx_bytes_cnt": 7, "hw_tx_bytes_cnt": 5}, 7, 5),
    ("erdma_0", {"hw_tx_bytes_cnt": 5}, None, 5),
    ("bnxt_re0", {"rx_bytes": 7, "tx_bytes": 5, "recoverable_errors": 0}, 7, 5),
    ("rocep9s0", {"rx_rdma_ucast_bytes": 3, "rx_rdma_mcast_bytes": 4, "tx_rdma_ucast_bytes": 5,
                  "tx_rdma_mcast_bytes": "N/A"}, 7, None),
    ("irdma0", {"ip4InOctets": 3, "ip6InOctets": 4, "ip4OutOctets": 5, "ip6OutOctets": 0}, 7, 5),
    ("rxe0", {"sent_pkts": 5, "rcvd_pkts": 7}, None, None),
])
def test_without_standard_counters_bytes_come_from_the_driver(sysfs, metrics, device, counters, rx, tx):
    sysfs.add_device(device).add_port().hw_counters(**counters)
    found = metrics()
    assert found.value("rdma_port_receive_bytes_total", device=device, port=1) == rx
    assert found.value("rdma_port_transmit_bytes_total", device=device, port=1) == tx


@pytest.mark.parametrize("rate", ["25 Gb/sec (1X EDR)", "100 Gb/sec (2X HDR)", "400 Gb/sec (4X NDR)"])
def test_data_words_become_bytes_once_at_any_width_and_nothing_else_is_scaled(sysfs, metrics, rate):
    names = ("port_rcv_data", "port_xmit_data", "port_xmit_packets", "port_xmit_wait")
    sysfs.add_mlx5("mlx5_0", rate=rate).port().counters(**dict.fromkeys(names, 1000))
    found = metrics()
    assert found.value("rdma_port_receive_bytes_total") == 4000
    assert found.value("rdma_port_transmit_bytes_total") == 4000
    assert [found.value(f"rdma_{name}_total") for name in names] == [1000] * 4


def test_large_counts_stay_exact_and_bytes_do_not_overflow(sysfs, metrics):
    sysfs.add_mlx5("mlx5_0").port().counters(port_rcv_data=2**53 + 1, port_xmit_data=2**63)
    found = metrics()
    assert found.value("rdma_port_receive_bytes_total") == 4 * (2**53 + 1)
    assert found.value("rdma_port_transmit_bytes_total") == 2**65


@pytest.mark.parametrize("text, bytes_per_second, lanes", [
    ("400 Gb/sec (4X NDR)", 50e9, 4),
    ("2.5 Gb/sec (1X SDR)", 312.5e6, 1),
    ("10 Gb/sec (4X)", 1.25e9, 4),
    ("0 GB/sec", 0, None),
    ("3200 Gb/sec (8X ZDR)", 400e9, 8),
    ("unknown", None, None),
])
def test_every_spelling_of_the_rate_is_read(sysfs, metrics, text, bytes_per_second, lanes):
    sysfs.add_mlx5("mlx5_0", rate=text)
    found = metrics()
    assert found.value("rdma_port_rate_bytes_per_second") == bytes_per_second
    assert found.value("rdma_port_link_width_lanes") == lanes
    assert found.one("rdma_port_info").labels["link_speed"] == text
    assert found.select("rdma_port_xmit_data_total")


def test_a_port_with_no_cable_has_a_state_and_no_rate(sysfs, metrics):
    sysfs.add_mlx5("mlx5_0", state="1: DOWN", phys_state="2: Polling").port().refuse("rate")
    found = metrics()
    assert (found.value("rdma_port_state_id"), found.value("rdma_port_physical_state_id")) == (1, 2)
    assert not found.select("rdma_port_rate_bytes_per_second")


def test_each_port_has_its_own_rate_and_link_layer(sysfs, metrics):
    device = sysfs.add_device("mlx4_0")
    device.add_port(1, rate="56 Gb/sec (4X FDR)")
    device.add_port(2, rate="40 Gb/sec (4X QDR)", link_layer="Ethernet")
    found = metrics()
    assert found.by("port", "rdma_port_rate_bytes_per_second") == {"1": 7e9, "2": 5e9}
    assert found.one("rdma_port_info", link_layer="Ethernet").labels["port"] == "2"


def test_odd_and_unknown_counter_names_become_valid_ones(sysfs, metrics):
    device = sysfs.add_device("hfi1_0").write({"hw_counters/SDMAInt10,32": 1, "hw_counters/lifespan": 10})
    device.add_port().hw_counters(**{"RcResend": 2, "never_seen_before": 3, "  Tx 9 \udcff": 4})
    found = metrics()
    assert found.value("rdma_sdmaint10_32_total", device="hfi1_0", port=None) == 1
    assert found.value("rdma_rcresend_total") == 2
    assert found.value("rdma_never_seen_before_total") == 3
    assert found.value("rdma___tx_9___total") == 4
    found.check_with_promtool()


def test_names_that_clean_to_the_same_stay_apart_on_every_device(sysfs, metrics):
    sysfs.add_device("first").add_port().hw_counters(**{"a-b": 1, "a_b": 2})
    sysfs.add_device("second").add_port().hw_counters(**{"a_b": 2, "a-b": 1})
    samples = [sample for sample in metrics() if sample.name.startswith("rdma_a_b")]
    assert len(samples) == 4
    assert len({(sample.name, sample.value) for sample in samples}) == 2


def test_a_driver_name_cannot_pass_for_one_of_the_exporters_own(sysfs, metrics):
    sysfs.add_mlx5("mlx5_0").port().counters(port_rcv_data=1).hw_counters(port_receive_bytes=9)
    assert metrics().value("rdma_port_receive_bytes_total") == 4


@pytest.mark.parametrize("flags, value", [([], 1), (["--no-collector.ports"], 2),
                                          (["--no-collector.hw_counters"], 1)])
def test_a_counter_that_two_collectors_give_appears_once(sysfs, metrics, flags, value):
    sysfs.add_device("both").add_port().counters(link_downed=1).hw_counters(link_downed=2)
    sysfs.add_device("rxe0").add_port().hw_counters(link_downed=3)
    assert metrics(*flags).value("rdma_link_downed_total", device="both") == value


def test_values_that_can_fall_are_gauges_and_optional_traffic_is_named_apart(sysfs, metrics):
    sysfs.add_device("bnxt_re0").add_port().hw_counters(active_qps=4, recoverable_errors=1)
    sysfs.add_mlx5("mlx5_0").port().hw_counters(rdma_rx_bytes=6)
    found = metrics()
    assert (found.types["rdma_active_qps"], found.value("rdma_active_qps")) == ("gauge", 4)
    assert found.value("rdma_optional_rx_bytes_total") == 6


def test_any_bytes_in_a_name_or_a_version_stay_text(sysfs, metrics):
    sysfs.add_mlx5('a"\\\n\udcffz').write({"fw_ver": b'1"2\\3\n4\xff', "board_id": b"x\x00y"})
    found = metrics()
    labels = found.one("rdma_device_info").labels
    assert (labels["device"], labels["firmware_version"]) == ('a"\\\n\\xffz', '1"2\\3\n4\\xff')
    found.check_with_promtool()


def test_names_that_differ_only_in_invalid_bytes_do_not_repeat_a_series(sysfs, metrics):
    sysfs.add_mlx5("a\udcfe")
    sysfs.add_mlx5("a\udcff")
    assert len(metrics().select("rdma_port_state_id")) == 2


def test_adapters_with_one_description_are_told_apart_by_guid_and_address(sysfs, metrics):
    for name in ("mlx5_0", "mlx5_1"):
        sysfs.add_mlx5(name).write({"node_desc": "MT4129 ConnectX7"})
    found = [
        (info.labels["node_guid"], info.labels["pci_addr"]) for info in metrics().select("rdma_device_info")]
    assert found == [("0x020000fffe000001", "0000:01:00.0"), ("0x020000fffe000002", "0000:02:00.0")]
