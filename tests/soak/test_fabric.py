"""Nodes of a simulated fabric come and go, among reloads and pauses."""

import time

from harness.fabric import Fabric, guid, port_counter
from harness.soak import Soak

HOSTS = [f"host{number}" for number in range(2, 8)]
CONFIG = {"collectors": {"fabric": {"enabled": True, "interval": "1s", "min_interval": "100ms",
                                    "discovery_min_interval": "100ms"}}}


def test_no_counter_falls_or_goes_to_another_node_and_nothing_leaks(start):
    truth = dict.fromkeys(HOSTS, 0)

    def errors(metrics, host):
        return port_counter(metrics, host, 1, "symbol_error")

    def check(metrics):
        for host, ceiling in truth.items():
            assert (errors(metrics, host) or 0) <= ceiling, host

    def change(number):
        host = HOSTS[number % len(HOSTS)]
        fabric.console(f'Unlink "{host}"')
        exporter.until(lambda metrics: metrics.value("infiniband_hca_up", guid=guid(host)) == 0)
        exporter.reload()
        fabric.console(f'ReLink "{host}"')
        fabric.sweep()
        truth[host] += 1 + HOSTS.index(host)
        with exporter.paused():
            fabric.set_counter(host, 1, "PortCounters.SymbolErrorCounter", truth[host])
            time.sleep(0.2)
        exporter.until(lambda metrics: errors(metrics, host) == truth[host])

    with Fabric() as fabric:
        exporter = start("--collector.disable-defaults", config=CONFIG, prefix=fabric.prefix)
        exporter.until(lambda metrics: metrics.value("infiniband_fabric_ports_read"))
        Soak(exporter, lambda sample: sample.name.startswith("infiniband_"), check).run(change)
        exporter.stop()
