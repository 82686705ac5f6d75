"""The compatibility rules against node_exporter itself."""

from harness.exporter import ThisMachine
from harness.prometheus import job
from harness.waiting import eventually
from monitoring.shipped import RULES
from monitoring.troubled_site import LEGACY


def test_the_rules_give_every_series_of_node_exporter_with_its_value(sysfs, serve, start_prometheus, tmp_path,
                                                                     request):
    port = sysfs.add_mlx5("mlx5_0").port().counters(port_rcv_discards=77)
    port.write({f"counters_ext/{name}": 100 + number for number, name in enumerate(LEGACY)})
    address, _ = ThisMachine().new_address()
    peer = ThisMachine().spawn(["prometheus-node-exporter", f"--web.listen-address={address}", *sysfs.flags(),
                                "--collector.disable-defaults", "--collector.infiniband"],
                               tmp_path / "peer.log")
    request.addfinalizer(lambda: (peer.kill(), peer.wait()))
    prometheus = start_prometheus(job("ours", serve().address), job("theirs", address),
                                  rule_files=[str(RULES / "compatibility" / "node_exporter.yaml")])

    def series(source):
        return {(name, *sorted(item for item in labels.items() if item[0] not in ("job", "instance"))): value
                for name, labels,
                value in prometheus.query(f'{{__name__=~"node_infiniband_.+", job="{source}"}}')}

    def agree():
        theirs, ours = series("theirs"), series("ours")
        assert len(theirs) >= 34 and {key: ours.get(key) for key in theirs} == theirs
        return True

    eventually(agree, timeout=30, pause=0.5)
