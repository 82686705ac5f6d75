"""The ports and hw_counters collectors on a real kernel, against iproute2."""

import pytest

from harness.exporter import BINARY, eager
from harness.metrics import Metrics
from harness.prometheus import job
from harness.rxe import Driver
from harness.waiting import eventually

EAGER = eager("ports", "hw_counters")
WITHOUT_SYSFS = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /sys && exec "$0" "$@"']
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def exported(metrics, rxe, names):
    return {name: metrics.value(f"rdma_{name}_total", device=rxe.name, port=1) for name in names}


def devices(metrics):
    return set(metrics.by("device", "rdma_sent_pkts_total"))


@pytest.mark.parametrize("options",
                         [{}, {"prefix": WITHOUT_SYSFS}, {"config": {"devices": {"netlink": False}}}],
                         ids=["usual", "without_sysfs", "without_netlink"])
def test_every_counter_equals_iproute2s_after_real_traffic(guest, start, options):
    busy, idle = guest.add_rxe("rxe0", Driver.PLAIN), guest.add_rxe("rxe1", Driver.PLAIN)
    busy.send_traffic()
    metrics = start(**options).scrape()
    truth = busy.statistics()
    assert len(truth) == 15 and truth["sent_pkts"] >= 200
    assert exported(metrics, busy, truth) == truth
    assert exported(metrics, idle, truth) == idle.statistics() != truth
    metrics.check_with_promtool()


@pytest.mark.parametrize("prefix", [[], WITHOUT_SYSFS], ids=["usual", "without_sysfs"])
def test_identity_and_state_equal_iproute2s(guest, start, prefix):
    rxe = guest.add_rxe(driver=Driver.PLAIN)
    exporter = start(config=EAGER, prefix=prefix)
    metrics = exporter.scrape()
    [device], [link] = guest.rdma("dev"), guest.rdma("link")
    assert metrics.one("rdma_device_info").labels["node_guid"] == "0x" + device["node_guid"].replace(":", "")
    assert metrics.select("rdma_port_info", state=link["state"], netdev=link["netdev"], link_layer="Ethernet")
    assert (metrics.value("rdma_port_state_id"), metrics.value("rdma_port_physical_state_id")) == (4, 5)

    guest.run(["ip", "link", "set", rxe.netdev(), "down"])
    metrics = exporter.fresh("ports", "hw_counters")
    assert (metrics.value("rdma_port_state_id"), metrics.value("rdma_link_downed_total")) == (1, 1)


def test_prometheus_sees_the_rise_of_real_traffic(guest, start, start_prometheus):
    rxe = guest.add_rxe(driver=Driver.PLAIN)
    prometheus = start_prometheus(job("rdma", start().address, interval="2s"))
    eventually(lambda: prometheus.value("rdma_sent_pkts_total") == 0)
    rxe.send_traffic()
    sent = rxe.statistics()["sent_pkts"]
    eventually(lambda: prometheus.value('rdma_sent_pkts_total{device="rxe0",port="1"}') == sent > 0)


def test_once_needs_no_privilege_and_no_other_program(guest):
    guest.add_rxe(driver=Driver.PLAIN)
    guest.run(["cp", BINARY, "/run/rdma-exporter"])  # the checkout may be closed to other users
    metrics = Metrics(guest.run([*NOBODY, "env", "PATH=", "/run/rdma-exporter", "once"]).stdout)
    assert devices(metrics) == {"rxe0"}
    assert set(metrics.by("collector", "rdma_scrape_collector_success").values()) == {1}


def test_the_default_address_serves_ipv4_and_ipv6(guest):
    guest.spawn([BINARY])
    for host in ("127.0.0.1", "[::1]"):
        curl = ["curl", "-fsS", f"http://{host}:9879/metrics"]
        eventually(lambda: "rdma_devices 0" in guest.run(curl, check=False).stdout)


def test_devices_come_go_and_are_renamed(guest, start):
    exporter = start(config=EAGER)
    assert exporter.scrape().value("rdma_devices") == 0
    first, second = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    second.add("send_err", 9)
    assert devices(exporter.fresh("hw_counters")) == {"rxe0", "rxe1"}
    second.rename("renamed")
    assert exporter.fresh("hw_counters").by("device", "rdma_send_err_total") == {"rxe0": 0, "renamed": 9}
    first.remove()
    assert {sample.labels["device"] for sample in exporter.fresh("ports", "hw_counters").select(port=1)} == {
        "renamed"}


def test_a_device_that_is_removed_in_the_middle_of_a_poll_is_no_fault(guest, start):
    rxe, _ = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    links = [{"match": "*", "auto_mode": ["pid"], "optional_counters": {"enable": ["cc_*"]}}]
    exporter = start(config=eager("ports", "hw_counters", "qp_counters", "resources", "ethtool", links=links))
    exporter.fresh()
    earlier = exporter.log_lines("level=(warn|error)")
    rxe.hang("port")  # the removal waits for this read, behind which the device's others queue up
    exporter.until(lambda metrics: metrics.select("rdma_scrape_device_stale", collector="resources"), wait=1)
    removal = guest.spawn(["ip", "link", "delete", rxe.netdev()])
    eventually(lambda: len(guest.rdma("dev")) == 1)
    exporter.scrape(timeout=1)  # sysfs still shows the device
    rxe.delay("port", 0)
    assert removal.wait() == 0
    assert exporter.fresh().value("rdma_devices") == 1
    assert exporter.log_lines("level=(warn|error)") == earlier


def test_a_device_made_again_starts_from_its_new_value_at_once(guest, start):
    rxe = guest.add_rxe()
    rxe.add("send_err", 1000)
    exporter = start(config={"collectors": {"hw_counters": {"interval": "1h", "min_interval": "0s"}}})
    assert exporter.scrape().value("rdma_send_err_total") == 1000
    rxe.remove()
    guest.add_rxe().add("send_err", 3)
    metrics = exporter.until(lambda metrics: metrics.value("rdma_send_err_total") != 1000)
    assert metrics.value("rdma_send_err_total") == 3


def test_a_total_that_lacks_a_failing_set_is_not_shown(guest, start):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("pid")
    rxe.hold()
    rxe.add("send_err", 10)
    rxe.add("send_err", 90, set_id=1)
    exporter = start("--collector.disable-defaults", "--collector.hw_counters", config=EAGER)
    assert exporter.scrape().value("rdma_send_err_total") == 100
    rxe.fail("set")
    assert rxe.statistics()["send_err"] == 10
    metrics = exporter.until(lambda metrics: metrics.value("rdma_send_err_total") != 100)
    assert metrics.value("rdma_send_err_total") is None
    rxe.fail("set", False)
    metrics = exporter.until(lambda metrics: metrics.select("rdma_send_err_total"))
    assert metrics.value("rdma_send_err_total") == 100


def test_parts_that_wrap_separately_give_one_32_bit_counter(guest, start):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.set_auto_mode("pid")
    rxe.hold()
    rxe.add("out_of_buffer", 2**32 - 10)
    rxe.add("out_of_buffer", 2**32 - 20, set_id=1)
    rxe.add("np_cnp_sent", 2**40)
    exporter = start(config=EAGER)
    assert exporter.scrape().value("rdma_out_of_buffer_total") == 2**32 - 30
    rxe.add("out_of_buffer", 15)
    metrics = exporter.until(lambda metrics: metrics.value("rdma_out_of_buffer_total") != 2**32 - 30)
    assert metrics.value("rdma_out_of_buffer_total") == 2**32 - 15
    assert metrics.value("rdma_np_cnp_sent_total") == 2**40


def test_an_excluded_device_is_never_asked_anything(guest, start):
    wanted, excluded = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    for rxe in (wanted, excluded):
        rxe.set_auto_mode("pid")
        rxe.hold()
    before = excluded.queries()
    exporter = start(config={**EAGER, "devices": {"exclude": ["rxe1"]}})
    exporter.fresh("ports", "hw_counters")
    metrics = exporter.scrape()
    assert devices(metrics) == {"rxe0"} and not metrics.select(device="rxe1")
    assert excluded.queries() == before


def test_a_device_that_refuses_from_the_start_is_left_alone_and_named_once(guest, start):
    guest.add_rxe("rxe0")
    refusing = guest.add_rxe("rxe1")
    refusing.fail("port")
    exporter = start(config=EAGER)
    exporter.fresh("ports", "hw_counters")
    asked = refusing.queries()["port"]
    for _ in range(5):
        metrics = exporter.fresh("ports", "hw_counters")
    assert refusing.queries()["port"] == asked
    assert devices(metrics) == {"rxe0"} and metrics.select("rdma_port_unreadable", device="rxe1")
    assert len(exporter.log_lines("rxe1.*unreadable|unreadable.*rxe1")) == 1


def test_without_sysfs_a_device_that_refuses_from_the_start_is_named(guest, start):
    guest.add_rxe().fail("port")
    assert start(prefix=WITHOUT_SYSFS).scrape().value("rdma_port_unreadable", name="hw_counters") == 1


def test_counters_go_while_a_device_refuses_and_then_return(guest, start):
    rxe = guest.add_rxe()
    rxe.add("send_err", 5)
    exporter = start(config=EAGER)
    exporter.scrape()
    rxe.fail("port")
    assert exporter.until(lambda metrics: not devices(metrics)).select("rdma_port_unreadable")
    rxe.fail("port", False)
    assert exporter.until(devices).value("rdma_send_err_total") == 5


@pytest.mark.parametrize("query", ["port", "link"])
def test_stuck_firmware_costs_only_its_device(guest, start, query):
    stuck, healthy = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    stuck.hang(query)
    exporter = start(config=EAGER)
    healthy.add("send_err", 4)
    exporter.until(lambda metrics: metrics.value("rdma_send_err_total", device="rxe1") == 4, wait=2)
    exporter.reload()
    assert exporter.scrape(timeout=3600).value("rdma_port_state_id", device="rxe1") == 4
    stuck.delay(query, 0)
    exporter.until(lambda metrics: devices(metrics) == {"rxe0", "rxe1"})


def test_in_a_pods_network_namespace_netlink_gives_the_counters_and_the_log_the_gap(guest):
    guest.add_rxe().add("send_err", 6)
    in_pod = ["unshare", "--net", "--mount", "sh", "-c", 'mount -t sysfs none /sys && exec "$0" "$@"']
    result = guest.run([*in_pod, BINARY, "once"])
    assert Metrics(result.stdout).value("rdma_send_err_total") == 6
    assert "network namespace" in result.stderr


def test_a_port_that_fails_from_the_start_is_read_soon_after_it_recovers(guest, start):
    rxe = guest.add_rxe()
    for query in ("link", "port"):
        rxe.fail(query)
    exporter = start(config=EAGER)
    assert exporter.scrape().value("rdma_port_state_id") is None
    for query in ("link", "port"):
        rxe.fail(query, False)
    exporter.until(lambda metrics: metrics.value("rdma_port_state_id") == 4 and devices(metrics) == {"rxe0"})
