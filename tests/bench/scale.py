"""A fresh scrape of a host with many virtual functions, under the usual limit of 1,024 descriptors."""

import gzip
import os
import statistics
import tempfile
import time
from pathlib import Path

from harness.exporter import Exporter
from harness.measure import cpu_seconds, print_table, resident_mib
from harness.metrics import Metrics
from harness.sysfs import Sysfs

LIMIT, FUNCTIONS_EACH, WARM_UP, SCRAPES = 1024, 16, 3, 8
HEADERS = {"Accept-Encoding": "gzip", "X-Prometheus-Scrape-Timeout-Seconds": "10"}
PROBE = "rdma_port_rcv_packets_total"


def build_host(path, adapters):
    sysfs = Sysfs(path)
    for adapter in range(adapters):
        addresses = [f"0000:{adapter:02x}:{number // 8:02x}.{number % 8}"
                     for number in range(FUNCTIONS_EACH + 1)]
        for number, pci in enumerate(addresses):
            name, netdev = f"mlx5_{adapter}_{number}", f"bench{adapter}v{number}"
            roce = {"link_layer": "Ethernet", "gid_attrs/ndevs/0": netdev}
            sysfs.add_netdev(netdev, pci)
            if number == 0:
                sysfs.add_mlx5(name, pci, **roce)
            else:
                sysfs.add_virtual_function(name, pci, addresses[0], **roce)
    return sysfs


def measure(directory, adapters):
    sysfs, devices = build_host(directory / "sys", adapters), adapters * (FUNCTIONS_EACH + 1)
    probed = f"mlx5_{adapters - 1}_{FUNCTIONS_EACH}"
    costs, waits, descriptors = [], [], 0
    with Exporter(directory, *sysfs.flags(), "--no-collector.ethtool", config=sysfs.config(),
                  prefix=["prlimit", f"--nofile={LIMIT}"]) as exporter:
        pid = exporter.process.pid
        exporter.fresh()
        for count in range(WARM_UP + SCRAPES):
            sysfs.device(probed).port().counters(port_rcv_packets=10**12 + count)
            cpu_before = cpu_seconds(pid)
            time.sleep(max(1.1, 6 * max(waits, default=0.5)))  # a collector works a fifth of the time
            began = time.monotonic()
            body = exporter.get("/metrics", HEADERS).body
            waits.append(time.monotonic() - began)
            costs.append(cpu_seconds(pid) - cpu_before)
            descriptors = max(descriptors, len(os.listdir(f"/proc/{pid}/fd")))

            metrics = Metrics(gzip.decompress(body))
            assert metrics.value(PROBE, device=probed) == 10**12 + count, "an old value was served"
            for name in (PROBE, "rdma_out_of_buffer_total", "rdma_port_state_changes_total"):
                assert len(metrics.select(name)) == devices, name
            assert not metrics.select("rdma_port_unreadable")
            assert not metrics.select("rdma_scrape_device_stale")
        cost = 1000 * statistics.median(costs[WARM_UP:])
        return [f"{adapters} + {devices - adapters}", len(metrics), f"{cost:.1f}", f"{cost / devices:.3f}",
                f"{1000 * statistics.median(waits[WARM_UP:]):.0f}", f"{resident_mib(pid):.1f}", descriptors]


def main():
    rows = []
    for adapters in (8, 80):
        with tempfile.TemporaryDirectory() as directory:
            rows.append(measure(Path(directory), adapters))
    print_table(
        f"Sysfs trees of RoCE adapters under a limit of {LIMIT} descriptors, without ethtool, which a tree "
        f"cannot answer. The median of {SCRAPES} gzip scrapes, each checked to be fresh and complete.",
        ["Adapters + virtual functions", "Series", "CPU a scrape (ms)", "CPU a device (ms)",
         "Time to answer (ms)", "Resident (MiB)", "Open descriptors"], rows)


main()
