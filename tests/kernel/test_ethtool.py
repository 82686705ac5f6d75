"""The real ethtool call, and the flaps of RoCE ports."""

import pytest

from harness.exporter import eager
from harness.guest import UNPRIVILEGED
from harness.netdev import PARAMETERS, Netdev
from harness.rxe import Rxe
from harness.waiting import eventually

FRAMES, RAW = "rdma_roce_pfc_pause_frames_total", "rdma_netdev_statistic_total"
HUGE = 2**60 + 1


def watch(start, *arguments, statistics=None, **options):
    config = eager("ports", "hw_counters", "ethtool")
    if statistics:
        config["collectors"]["ethtool"]["statistics"] = statistics
    return start(*arguments, config=config, **options)


@pytest.fixture
def netdev(guest):
    return Netdev(guest, guest.add_rxe().netdev())


@pytest.fixture
def add_rxe_on(guest):
    """Runs `ip` commands, and puts a device on the interface `name` that they make."""
    before = set(guest.call("listdir", "/sys/class/net"))

    def add_rxe_on(name, *commands):
        guest.run("modprobe -a rdma_rxe dummy veth macvlan crc32_generic; modprobe bonding max_bonds=0")
        for command in commands:
            guest.run(f"ip link {command}")
        guest.run(f"ip link set {name} up; rdma link add on-{name} type rxe netdev {name}")
        return Rxe(guest, f"on-{name}")

    yield add_rxe_on
    for name in guest.call("listdir", "/sys/class/infiniband"):
        guest.run(["rdma", "link", "delete", name])
    for name in set(guest.call("listdir", "/sys/class/net")) - before:
        guest.run(["ip", "link", "delete", name], check=False)


def test_two_interfaces_with_different_lists_are_both_right_without_any_capability(guest, start, netdev):
    netdev.add("rx_prio3_pause", HUGE).add("tx_prio3_pause_duration", 7)
    Netdev(guest, guest.add_rxe("rxe1").netdev()).add("rx_bits", 5).add("tx_pfc_ena_frames_pri4", 9)
    metrics = watch(start, prefix=UNPRIVILEGED).fresh("ethtool")
    assert [(labels, value) for _, labels, value in metrics.select(FRAMES)] == [
        ({"device": "rxe0", "port": "1", "netdev": "net-rxe0", "direction": "rx", "priority": "3"}, HUGE),
        ({"device": "rxe1", "port": "1", "netdev": "net-rxe1", "direction": "tx", "priority": "4"}, 9)]
    assert metrics.by("device", "rdma_roce_pfc_pause_duration_total") == {"rxe0": 7}
    assert metrics.by("device", "rdma_phy_received_total") == {"rxe1": 5}
    metrics.check_with_promtool()


def test_per_queue_statistics_stay_out_until_a_pattern_asks(start, netdev):
    for queue in range(64):
        netdev.add(f"rx{queue}_packets", queue)
    exporter = watch(start)
    assert not exporter.fresh("ethtool").select(netdev="net-rxe0")
    exporter.reload({"collectors": {"ethtool": {"min_interval": "0s", "statistics": ["rx6?_packets"]}}})
    assert exporter.fresh("ethtool").by("name", RAW) == {f"rx{n}_packets": n for n in range(60, 64)}


def test_odd_names_keep_their_own_series(start, netdev):
    names = {"     err": 1, "a-b": 2, "a_b": 3, 'q"\\': 4, "x" * 31: 5}
    for name, value in names.items():
        netdev.add(name, value)
    metrics = watch(start, statistics=["*"]).fresh("ethtool")
    assert metrics.by("name", RAW) == names
    metrics.check_with_promtool()


def test_a_changed_list_is_followed(start, netdev):
    netdev.add("rx_prio3_pause", 30).add("rx_prio5_pause", 50)
    exporter = watch(start)
    assert exporter.fresh("ethtool").by("priority", FRAMES) == {"3": 30, "5": 50}
    netdev.drop("rx_prio3_pause").add("rx_prio4_pause", 40)
    assert exporter.fresh("ethtool").by("priority", FRAMES) == {"4": 40, "5": 50}


def test_an_interface_without_statistics_is_no_failure(guest, start):
    guest.add_rxe()
    exporter = watch(start)
    assert not exporter.fresh("ethtool").select("rdma_port_unreadable")
    assert len(exporter.log_lines("has no pause or PHY statistics")) == 1


def test_a_renamed_interface_is_found_again(guest, start, netdev):
    netdev.add("rx_prio3_pause", 30)
    exporter = watch(start)
    exporter.fresh("ethtool")
    guest.run("ip link set net-rxe0 name uplink0")
    exporter.until(lambda metrics: metrics.by("netdev", FRAMES) == {"uplink0": 30}
                   and list(metrics.by("netdev", "rdma_port_state_changes_total")) == ["uplink0"])


def test_a_real_drivers_statistics_are_read(start, guest, add_rxe_on):
    add_rxe_on("veth0", "add veth0 type veth peer name veth1")
    metrics = watch(start, statistics=["peer_ifindex"]).fresh("ethtool")
    assert metrics.by("name", RAW) == {"peer_ifindex": int(guest.read("/sys/class/net/veth1/ifindex"))}


def test_a_bond_under_two_devices_gives_each_member_once(guest, start, add_rxe_on):
    add_rxe_on("bond0", "add bond0 type bond", "add left master bond0 type dummy",
               "add right master bond0 type dummy")
    add_rxe_on("upper", "add link bond0 name upper type macvlan")
    Netdev(guest, "left").add("rx_prio3_pause", 1)
    Netdev(guest, "right").add("rx_prio3_pause", 2)
    before = int(guest.read(f"{PARAMETERS}/reads"))
    exporter = start(config={"collectors": {"ethtool": {"interval": "1h", "min_interval": "1h"}}})
    metrics = exporter.until(lambda metrics: metrics.select(FRAMES))
    assert metrics.by("netdev", FRAMES) == {"left": 1, "right": 2}
    assert int(guest.read(f"{PARAMETERS}/reads")) - before == 2


def test_a_call_that_blocks_with_rtnl_held_costs_no_rdma_counter(guest, start, netdev):
    netdev.add("rx_prio3_pause", 30)
    exporter = watch(start)
    exporter.fresh("ethtool")
    guest.write(f"{PARAMETERS}/hang", 1)
    try:
        # On soft-RoCE, unlike on mlx5, a port's state waits for that lock.
        exporter.until(lambda m: set(m.by("collector", "rdma_scrape_device_stale")) == {"ethtool", "ports"},
                       wait=1)
        reads = guest.read(f"{PARAMETERS}/reads")
        for count in range(1, 6):
            Rxe(guest, "rxe0").add("send_err", 1)
            exporter.until(lambda metrics: metrics.value("rdma_send_err_total") == count, wait=1)
        states = f"cat /proc/{exporter.process.pid}/task/*/status"
        eventually(lambda: guest.run(states).stdout.count("(disk sleep)") == 2)  # the hang wakes now and then
        assert guest.read(f"{PARAMETERS}/reads") == reads
    finally:
        guest.write(f"{PARAMETERS}/hang", 0)
    exporter.until(lambda m: m.value(FRAMES) == 30 and not m.select("rdma_scrape_device_stale"), timeout=180)


def test_a_flap_between_two_scrapes_raises_a_counter(start, netdev):
    exporter = watch(start)
    before = exporter.fresh("ports").value("rdma_port_state_changes_total", device="rxe0", port=1)
    with exporter.paused():
        netdev.flap()
    assert exporter.fresh("ports").value("rdma_port_state_changes_total", device="rxe0", port=1) == before + 2
