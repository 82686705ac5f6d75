"""Each host collector through every interface, on a small host, a usual one and one ten times that."""

import tempfile
from pathlib import Path

from harness.guest import Guest
from harness.interfaces import Interfaces
from harness.measure import print_table
from harness.netdev import Netdev
from harness.rxe import Driver
from harness.sysfs import Sysfs

ADAPTERS, TREE_RUNS = (1, 12, 120), 5
DEVICES, PROCESSES, QPS, STATISTICS, KERNEL_RUNS = (1, 4, 40), 2, 20, 300, 3
LINKS = {"links": [{"match": "*", "auto_mode": ["type", "pid"]}]}
COLLECTORS = ("ports", "hw_counters", "qp_counters", "resources", "ethtool", "links")


def on_sysfs_trees(directory):
    costs = {}
    for adapters in ADAPTERS:
        sysfs = Sysfs(directory / f"sys-{adapters}")
        for number in range(adapters):
            sysfs.add_mlx5(f"mlx5_{number}")
        costs[adapters] = Interfaces(directory / str(adapters), ["ports", "hw_counters"], *sysfs.flags(),
                                     config=sysfs.config(), runs=TREE_RUNS).measure()
    print_table(f"ports and hw_counters on sysfs trees; wall / CPU milliseconds, the median of {TREE_RUNS}.",
                ["Adapters", *costs[ADAPTERS[0]]],
                [[adapters, *(f"{wall:.1f} / {cpu:.1f}" for wall, cpu in row.values())]
                 for adapters, row in costs.items()])


def add_device(guest, number):
    rxe = guest.add_rxe(f"rxe{number}", Driver.LIKE_MLX5)
    rxe.set_auto_mode("type,pid")
    for process in range(PROCESSES):
        rxe.hold("-c", f"job{process}", "-q", QPS, "-m", 1)
    netdev = Netdev(guest, rxe.netdev())
    names = [f"{way}_prio{priority}_{what}" for way in ("rx", "tx") for priority in range(8)
             for what in ("pause", "pause_duration", "bytes", "packets")]
    for name in [*names, *(f"rx{queue}_packets" for queue in range(STATISTICS - len(names)))]:
        netdev.add(name, 1)


def on_a_kernel(guest):
    costs = {}
    for before, devices in zip((0, *DEVICES), DEVICES):
        for number in range(before, devices):
            add_device(guest, number)
        for name in COLLECTORS:
            collectors, config = ([], LINKS) if name == "links" else ([name], {})
            costs[name, devices] = Interfaces(guest.new_path(name), collectors, config=config,
                                              runs=KERNEL_RUNS, machine=guest).measure()
    print_table(
        f"Soft-RoCE devices, each with mlx5's counters, {PROCESSES} processes of {QPS} QPs and {STATISTICS} "
        f"ethtool statistics. Millions of instructions, the kernel's included; the median of {KERNEL_RUNS}.",
        ["Collector", "Devices", *costs[COLLECTORS[0], DEVICES[0]]],
        [[f"`{name}`", devices, *(f"{cost.cpu:.1f}" for cost in costs[name, devices].values())]
         for name in COLLECTORS for devices in DEVICES])


with tempfile.TemporaryDirectory() as directory:
    on_sysfs_trees(Path(directory))
    with Guest(Path(directory) / "guest", "--count-instructions") as booted:
        on_a_kernel(booted)
