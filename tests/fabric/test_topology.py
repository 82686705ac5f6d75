import os
import pty
import subprocess

from harness.exporter import BINARY, run, write_config
from harness.fabric import Fabric, exported_cable_ends, guid, port_counter
from harness.metrics import Metrics

ONCE = ("once", "--collector.disable-defaults", "--collector.fabric")


def until_cables_agree(exporter, fabric, count):
    expected = fabric.cable_ends()
    assert len(expected) == count
    return exporter.until(lambda metrics: exported_cable_ends(metrics) == expected
                          and metrics.value("infiniband_fabric_ports_read") == count)


def test_once_finds_the_cables_of_ibnetdiscover_on_a_medium_fabric():
    with Fabric("medium") as fabric:
        result = run(*ONCE, prefix=fabric.prefix)
        assert result.returncode == 0, result.stderr
        metrics = Metrics(result.stdout)
        assert exported_cable_ends(metrics) == fabric.cable_ends()
    assert metrics.value("infiniband_fabric_ports_read") == 2000
    assert {sample.value for sample in metrics.select("infiniband_switch_port_degraded")} == {0}
    assert {sample.value for sample in metrics.select("infiniband_hca_port_rate_bytes_per_second")} == {25e9}


def test_once_shows_progress_on_a_terminal(fabric, tmp_path):
    screen, terminal = pty.openpty()
    slow = fabric.measuring_prefix(tmp_path / "mads", round_trip_us=20_000)
    result = subprocess.run([*slow, BINARY, *ONCE], stdout=subprocess.PIPE, stderr=terminal, check=True,
                            timeout=120)
    assert b"discovering the fabric" in os.read(screen, 65536)
    assert Metrics(result.stdout).value("infiniband_fabric_ports_read") == 96
    os.close(screen)
    os.close(terminal)


def test_the_output_passes_promtool(fabric, watch):
    fabric.set_counter("leaf1", 1, "PortCounters.SymbolErrorCounter", 65535)
    fabric.set_counter("leaf1", 2, "PortCounters.SymbolErrorCounter", 5)
    exporter = watch(error_details=True)
    fabric.set_counter("leaf1", 2, "PortCounters.SymbolErrorCounter", 0)
    exporter.fresh("fabric").check_with_promtool()


def test_cables_follow_unlink_and_relink(fabric, watch):
    exporter = watch()
    until_cables_agree(exporter, fabric, 96)

    fabric.console('Unlink "host6"')
    metrics = until_cables_agree(exporter, fabric, 94)
    assert metrics.value("infiniband_hca_up", hca="host6") == 0
    assert metrics.value("infiniband_switch_port_state", switch="leaf2", port=2) == 0
    assert port_counter(metrics, "host6", 1, "symbol_error") is None

    fabric.console('ReLink "host6"')
    fabric.sweep()
    assert until_cables_agree(exporter, fabric, 96).value("infiniband_hca_up", hca="host6") == 1


def test_a_node_that_stays_away_is_forgotten(fabric, watch):
    exporter = watch(forget_after="1s", discovery_interval="1s")
    fabric.console('Unlink "host6"')
    exporter.until(lambda metrics: not metrics.select(guid=guid("host6")))


def test_loss_takes_no_cable_away_and_changes_no_value(fabric, watch):
    fabric.set_counter("leaf3", 2, "PortCounters.SymbolErrorCounter", 77)
    exporter = watch()
    cables = fabric.cable_ends()
    fabric.console('Error "leaf3" 30')

    def has_suffered(metrics):
        errors = port_counter(metrics, "leaf3", 2, "symbol_error")
        if exported_cable_ends(metrics) != cables or errors not in (77, None):
            raise RuntimeError(metrics.text)
        return metrics.value("infiniband_fabric_topology_complete") == 0 and \
            metrics.value("infiniband_fabric_discoveries_total") > 5

    exporter.until(has_suffered)
    fabric.console('Error "leaf3" 0')
    until_cables_agree(exporter, fabric, 96)


def test_swapped_lids_never_put_counts_on_the_wrong_port(fabric, watch):
    errors = {"host10": 10, "host11": 11}
    for host, count in errors.items():
        fabric.set_counter(host, 1, "PortCounters.SymbolErrorCounter", count)
    exporter = watch(interval="1h")
    fabric.console('Baselid "host10"[1] 11', 'Baselid "host11"[1] 10')
    (fabric.directory / "guid2lid").unlink()
    fabric.sweep()
    assert fabric.perfquery(10, 1)["SymbolErrorCounter"] == 11

    def both_are_back(metrics):
        shown = {host: port_counter(metrics, host, 1, "symbol_error") for host in errors}
        if any(shown[host] not in (count, None) for host, count in errors.items()):
            raise RuntimeError(shown)
        return shown == errors and metrics.one("infiniband_hca_info", hca="host10").labels["lid"] == "11"

    assert exporter.until(both_are_back).value("infiniband_fabric_lid_mismatches_total") == 2
    until_cables_agree(exporter, fabric, 96)


def test_a_replaced_adapter_gets_series_of_its_own(fabric, watch):
    exporter = watch()
    fabric.console('Guid "host13" 0x1234')
    fabric.set_counter("host13", 1, "PortCountersExtended.PortRcvData", 0)
    metrics = exporter.until(lambda new: new.value("infiniband_hca_up", guid="0x0000000000001234") == 1)
    assert metrics.value("infiniband_hca_up", guid=guid("host13")) == 0
    assert port_counter(metrics, "host13", 1, "receive_data_bytes") is None


def test_shards_together_serve_each_series_once(watch):
    def series(exporter):
        return [(name, sorted(labels.items())) for name, labels, _ in exporter.scrape() if "guid" in labels]

    shards = [series(watch("--collector.fabric.shard", f"{index}/3")) for index in range(3)]
    assert sorted(sum(shards, [])) == sorted(series(watch()))


def test_names_come_from_the_map_and_follow_a_reload(watch, tmp_path):
    names = tmp_path / "names"
    names.write_bytes(f'# Rack 1\r\n{guid("leaf1")} "rack 1 \\ '.encode() + b'\xff"\r\n')
    exporter = watch(node_name_map=str(names))
    cable = exporter.scrape().one("infiniband_hca_uplink_info", hca="host2")
    assert cable.labels["uplink"].startswith("rack 1 \\ ")
    names.write_text(f'{guid("leaf1")} "rack 2"\n')
    exporter.reload()
    exporter.until(lambda metrics: metrics.value("infiniband_switch_up", switch="rack 2") == 1)


def test_check_config_names_the_bad_line_of_a_name_map(tmp_path):
    (tmp_path / "names").write_text('0x10 "fine"\n\nleaf1 "swapped"\n')
    config = write_config(tmp_path / "config", f"collectors: {{fabric: {{node_name_map: {tmp_path}/names}}}}")
    result = run("check-config", "--config.file", config)
    assert result.returncode == 2
    assert f"{tmp_path}/names:3: expected a GUID" in result.stderr
