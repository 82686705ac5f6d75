"""The real binary on a simulated fabric. hostN has LID N, leafN 24 + N and spineN 30 + N."""

import pytest

from harness.fabric import Fabric

EAGER = {"enabled": True, "min_interval": "0s", "discovery_min_interval": "0s"}


@pytest.fixture
def fabric():
    with Fabric() as running:
        yield running


@pytest.fixture
def watch(fabric, start):
    """watch(FLAG..., KEY=VALUE...) gives an exporter that has read the fabric, with those fabric settings."""
    def watch(*flags, prefix=None, **settings):
        exporter = start("--collector.disable-defaults", "--collector.fabric", *flags,
                         config={"collectors": {"fabric": {**EAGER, **settings}}},
                         prefix=prefix or fabric.prefix)
        exporter.until(lambda metrics: metrics.value("infiniband_fabric_ports_read"))
        return exporter

    return watch
