"""Flaps, PCIe, and adapters that vanish."""

import pytest

from harness.exporter import eager
from harness.metrics import Metrics

PRESENT, CHANGES = "rdma_device_present", "rdma_port_state_changes_total"
FIRST, SECOND = "0000:3b:00.0", "0000:3b:00.1"


def roce(netdev):
    return {"link_layer": "Ethernet", "gid_attrs/ndevs/0": netdev}


def pci_series(result):
    return {name: value for name, _, value in Metrics(result.stdout)
            if name.startswith(("rdma_pcie", "rdma_device_numa"))}


def presence(exporter, polls=4):
    for _ in range(polls):
        metrics = exporter.fresh("ports")
    return {(labels["device"], labels["pci_addr"]): value for _, labels, value in metrics.select(PRESENT)}


@pytest.fixture
def exporter(sysfs, serve):
    sysfs.add_mlx5("mlx5_0", FIRST)
    sysfs.add_mlx5("mlx5_1", SECOND)
    exporter = serve(config=eager("ports"))
    assert presence(exporter, 1) == {("mlx5_0", FIRST): 1, ("mlx5_1", SECOND): 1}
    return exporter


def test_a_link_that_trained_down_shows_beside_its_maximum(sysfs, run_once):
    sysfs.add_mlx5("mlx5_0", FIRST)
    sysfs.function(FIRST).write({"current_link_width": 8, "current_link_speed": "2.5 GT/s", "numa_node": 3})
    assert pci_series(run_once()) == {
        "rdma_pcie_link_width_lanes": 8, "rdma_pcie_link_max_width_lanes": 16,
        "rdma_pcie_link_transfers_per_second": 2_500_000_000,
        "rdma_pcie_link_max_transfers_per_second": 32_000_000_000, "rdma_device_numa_node": 3}


@pytest.mark.parametrize("width, speed",
                         [(0, "Unknown"), (63, "Unknown speed"), (255, "nan GT/s"), (None, None)])
def test_an_unknown_pcie_link_or_numa_node_has_no_series(sysfs, run_once, width, speed):
    sysfs.add_mlx5("mlx5_0", FIRST)
    sysfs.function(FIRST).write({"current_link_width": width, "current_link_speed": speed, "numa_node": -1})
    assert pci_series(run_once()).keys() == {
        "rdma_pcie_link_max_width_lanes", "rdma_pcie_link_max_transfers_per_second"}


def test_a_virtual_function_names_its_physical_one_and_has_no_link_of_its_own(sysfs, run_once):
    sysfs.add_mlx5("mlx5_0", FIRST)
    sysfs.add_virtual_function("mlx5_2", "0000:3b:00.2", FIRST)
    metrics = Metrics(run_once().stdout)
    assert metrics.value("rdma_port_info", device="mlx5_2", is_vf="true", pf_device="mlx5_0") == 1
    assert metrics.by("device", "rdma_pcie_link_width_lanes") == {"mlx5_0": 16}


def test_a_virtual_machines_function_is_virtual_and_is_still_followed(sysfs, run_once):
    sysfs.add_mlx5("mlx5_0", FIRST)
    sysfs.function(FIRST).write({"vendor": "0x15b3", "device": "0x101e"})
    metrics = Metrics(run_once().stdout)
    assert metrics.value("rdma_port_info", is_vf="true") == metrics.value(PRESENT) == 1


def test_each_member_of_a_bond_counts_its_own_flaps(sysfs, serve):
    sysfs.add_mlx5("mlx5_bond_0", FIRST, **roce("bond0"))
    sysfs.add_netdev("eth0", FIRST, carrier_changes=2)
    member = sysfs.add_netdev("eth1", SECOND, carrier_changes=40)
    sysfs.add_netdev("bond0", members=["eth0", "eth1"], carrier_changes=1)
    exporter = serve("--no-collector.ethtool", config=eager("ports"))
    assert exporter.fresh("ports").by("netdev", CHANGES, device="mlx5_bond_0") == {"eth0": 2, "eth1": 40}

    member.write({"carrier_changes": 42})
    sysfs.device("mlx5_bond_0").port().write(roce("eth1"))  # the port may name the active member
    assert exporter.fresh("ports").by("netdev", CHANGES, device="mlx5_bond_0") == {"eth0": 2, "eth1": 42}


def test_a_vanished_adapter_stays_at_0_until_it_returns_under_any_name(sysfs, exporter):
    sysfs.remove_device("mlx5_1")
    assert presence(exporter) == {("mlx5_0", FIRST): 1, ("mlx5_1", SECOND): 0}
    assert len(exporter.log_lines(f"the adapter at {SECOND} has vanished")) == 1

    sysfs.add_mlx5("mlx5_7", SECOND)
    assert presence(exporter, 1) == {("mlx5_0", FIRST): 1, ("mlx5_7", SECOND): 1}


def test_an_adapter_has_vanished_at_the_third_listing_without_it(sysfs, serve):
    sysfs.add_mlx5("mlx5_0", FIRST)
    exporter = serve("--collector.disable-defaults", "--collector.ports",
                     config={"collectors": {"ports": {"interval": "1h", "min_interval": "1h"}}})
    exporter.until(lambda metrics: metrics.value(PRESENT))
    sysfs.remove_device("mlx5_0")

    def poll():
        last = "rdma_scrape_collector_last_success_timestamp_seconds"
        before = exporter.scrape().value(last)
        exporter.reload()
        return exporter.until(lambda metrics: metrics.value(last) != before).value(PRESENT)

    assert [poll() for _ in range(4)] == [1, 1, 0, 0]


def test_a_renamed_adapter_has_not_vanished(sysfs, exporter):
    sysfs.rename_device("mlx5_1", "rail1")
    assert presence(exporter) == {("mlx5_0", FIRST): 1, ("rail1", SECOND): 1}


def test_an_adapter_that_is_no_longer_selected_has_not_vanished(sysfs, exporter):
    sysfs.rename_device("mlx5_1", "storage0")
    exporter.reload(sysfs.config(eager("ports", devices={"exclude": ["storage*", "mlx5_0"]})))
    assert presence(exporter) == {}
    assert not exporter.log_lines("vanished")


def test_a_listing_that_fails_is_no_vanishing(sysfs, exporter):
    folder = sysfs.path / "class/infiniband"
    with exporter.paused():
        moved = folder.rename(folder.with_name("moved"))
        folder.symlink_to(folder)
    for _ in range(5):
        metrics = exporter.until(lambda m: m.value("rdma_scrape_collector_success", collector="ports") == 0)
        assert not metrics.select(PRESENT)
    folder.unlink()
    moved.rename(folder)
    assert presence(exporter, 1) == {("mlx5_0", FIRST): 1, ("mlx5_1", SECOND): 1}
    assert not exporter.log_lines("vanished")


def test_a_removed_virtual_function_has_not_vanished(sysfs, exporter):
    sysfs.add_virtual_function("mlx5_2", "0000:3b:00.2", FIRST)
    assert exporter.fresh("ports").select("rdma_device_info", device="mlx5_2")
    sysfs.remove_device("mlx5_2")
    assert presence(exporter) == {("mlx5_0", FIRST): 1, ("mlx5_1", SECOND): 1}


def test_a_function_whose_device_a_bond_took_over_has_not_vanished(sysfs, exporter):
    sysfs.add_netdev("eth0", FIRST)
    sysfs.add_netdev("eth1", SECOND)
    sysfs.add_netdev("bond0", members=["eth0", "eth1"])
    sysfs.rename_device("mlx5_0", "mlx5_bond_0")
    sysfs.remove_device("mlx5_1")
    assert presence(exporter) == {("mlx5_bond_0", FIRST): 1}
