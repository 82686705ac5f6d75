"""The fabric's summary on the status page."""

from harness.browser import Page


def test_the_page_sums_up_the_fabric(fabric, watch):
    fabric.set_counter("leaf1", 1, "PortCounters.SymbolErrorCounter", 65535)
    exporter = watch()
    metrics = exporter.fresh("fabric")
    nodes, ports = metrics.by("type", "infiniband_fabric_nodes"), len(fabric.cable_ends())
    [row] = Page(exporter.get("/").body.decode()).rows("fabric")
    assert row.items() >= {"Switches": str(nodes["switch"]), "Adapters": str(nodes["hca"]),
                           "Ports read": f"{ports} of {ports}", "Silent nodes": "0", "Degraded ports": "0",
                           "Saturated counters": "1"}.items()
