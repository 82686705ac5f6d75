"""What `links` sets in the kernel, as confirmed by iproute2."""

import pytest

from harness.exporter import BINARY, eager, write_config
from harness.rxe import Driver
from harness.waiting import eventually

CE, RX_CNP, TX_CNP = "cc_rx_ce_pkts", "cc_rx_cnp_pkts", "cc_tx_cnp_pkts"
WITHOUT_NET_ADMIN = ["setpriv", "--bounding-set=-net_admin", "--inh-caps=-net_admin"]


def links(*rules):
    return eager("hw_counters", "qp_counters", links=list(rules))


def rule(match="*", auto_mode=None, **optional_counters):
    return {"match": match, "auto_mode": auto_mode, "optional_counters": optional_counters or None}


def settled(exporter):
    """A scrape after the settings have been applied and the other collectors have read them back."""
    if exporter.scrape().select(collector="links"):
        exporter.fresh("links")
    exporter.fresh("qp_counters", "hw_counters")
    return exporter.scrape()


def ones(metrics, label, name, **labels):
    return {key for key, value in metrics.by(label, name, **labels).items() if value == 1}


def not_applied(metrics):
    return {(sample.labels["device"], sample.labels["setting"])
            for sample in metrics.select("rdma_link_setting_applied") if sample.value == 0}


@pytest.mark.parametrize("criteria", [["type"], ["pid"], ["type", "pid"]], ids="_".join)
def test_auto_mode_is_set_and_read_back(guest, start, criteria):
    rxe = guest.add_rxe()
    metrics = settled(start(config=links(rule("rxe0/1", criteria))))
    assert rxe.auto_mode() == set(criteria) == ones(metrics, "criteria", "rdma_qp_auto_mask")
    assert ones(metrics, "mode", "rdma_qp_bind_mode") == {"auto"}
    assert metrics.by("setting", "rdma_link_setting_applied") == {"auto_mode": 1}
    process = rxe.hold()
    assert [counter_set.thread for counter_set in rxe.sets()] == [process.pid]


def test_the_first_rule_that_matches_wins_and_the_rest_is_left_alone(guest, start):
    devices = [guest.add_rxe(name) for name in ("rxe0", "rxe1", "rxe2", "rxe3", "other")]
    for rxe in devices[1:3]:
        rxe.set_auto_mode("pid")
    settled(start(config={**links(rule("rxe0", ["type"]), rule("rxe1/1", "off"), rule("rxe2"),
                                  rule("rxe*/*", ["type", "pid"])), "devices": {"exclude": ["rxe3"]}}))
    assert [rxe.auto_mode() for rxe in devices] == [{"type"}, set(), {"pid"}, set(), set()]


def test_a_hot_plugged_device_is_set_up_with_no_scrape(guest, start):
    exporter = start(config={"links": [rule("*", ["type", "pid"], enable=[CE])]})
    exporter.scrape()
    for _ in ("new", "made again"):
        rxe = guest.add_rxe()
        eventually(lambda: rxe.auto_mode() == {"type", "pid"} and rxe.optional_counters() == {CE})
        rxe.remove()


def test_a_reload_applies_new_settings_and_an_exit_undoes_nothing(guest, start):
    rxe = guest.add_rxe()
    exporter = start(config=links(rule("*", ["type"], enable=[CE])))
    eventually(lambda: rxe.auto_mode() == {"type"})
    exporter.reload(links(rule("*", ["pid"], enable=[TX_CNP], disable=[CE])))
    eventually(lambda: rxe.auto_mode() == {"pid"} and rxe.optional_counters() == {TX_CNP})
    exporter.stop()
    assert (rxe.auto_mode(), rxe.optional_counters()) == ({"pid"}, {TX_CNP})


def test_links_are_applied_with_the_qp_counters_collector_off(guest, start):
    rxe = guest.add_rxe()
    start("--no-collector.qp_counters", config=links(rule("*", ["pid"], enable=[CE])))
    eventually(lambda: rxe.auto_mode() == {"pid"} and rxe.optional_counters() == {CE})


def test_an_optional_counter_that_someone_else_enabled_stays_on_and_keeps_its_count(guest, start):
    rxe = guest.add_rxe()
    guest.run(f"rdma statistic set link rxe0/1 optional-counters {RX_CNP}")
    rxe.add(RX_CNP, 7)
    exporter = start(config=links(rule(enable=[CE])))
    eventually(lambda: rxe.optional_counters() == {CE, RX_CNP})
    rxe.add(CE, 5)
    exporter.reload()
    metrics = settled(exporter)
    assert metrics.by("counter", "rdma_optional_enabled") == {CE: 1, RX_CNP: 1, TX_CNP: 0}
    assert [metrics.value(f"rdma_{name}_total") for name in (CE, RX_CNP, TX_CNP)] == [5, 7, None]


def test_disabling_everything_spares_what_enable_names(guest, start):
    rxe = guest.add_rxe()
    guest.run(f"rdma statistic set link rxe0/1 optional-counters {RX_CNP},{TX_CNP}")
    start(config=links(rule(enable=[CE, TX_CNP], disable=["*"])))
    eventually(lambda: rxe.optional_counters() == {CE, TX_CNP})


def test_per_qp_traffic_counters_do_not_keep_an_older_kernel_from_auto_mode(guest, start):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    exporter = start(config=links(rule("*", ["pid"], enable=["rdma_rx_bytes", "rdma_tx_bytes"])))
    eventually(lambda: rxe.auto_mode() == {"pid"})
    rxe.hold()
    rxe.add("rdma_rx_bytes", 3)
    metrics = settled(exporter)
    assert metrics.value("rdma_optional_rx_bytes_total") == 3
    assert not metrics.select("rdma_qp_rx_bytes_total", qp_type="any")  # this kernel's sets do not count them


def test_with_no_links_nothing_is_written_and_no_privilege_is_missed(guest, start):
    untouched, busy = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    busy.set_auto_mode("pid")
    busy.hold("-c", "job")
    exporter = start(config=links(), prefix=WITHOUT_NET_ADMIN)
    assert settled(exporter).select("rdma_qp_send_err_total", comm="job")
    assert not exporter.log_lines("level=(warn|error)")
    settled(start(config=links()))
    assert (untouched.auto_mode(), untouched.optional_counters(), busy.auto_mode()) == (set(), set(), {"pid"})


@pytest.mark.parametrize("command", ["once", "check-config"])
def test_one_shot_commands_set_nothing(guest, command):
    rxe = guest.add_rxe()
    config = write_config(guest.new_path("config"), links(rule("*", ["pid"], enable=[CE])))
    guest.run([BINARY, command, "--config.file", config])
    assert (rxe.auto_mode(), rxe.optional_counters()) == (set(), set())


def test_without_cap_net_admin_it_says_so_once_and_keeps_serving(guest, start):
    rxe = guest.add_rxe()
    exporter = start(config=links(rule("*", ["pid"])), prefix=WITHOUT_NET_ADMIN)
    metrics = settled(exporter)
    assert rxe.auto_mode() == set() and ones(metrics, "mode", "rdma_qp_bind_mode") == {"none"}
    assert not_applied(metrics) == {("rxe0", "auto_mode")} and metrics.select("rdma_sent_pkts_total")
    assert len(exporter.log_lines("CAP_NET_ADMIN")) == 1


def test_a_busy_mode_is_not_forced_and_is_set_when_its_sets_have_ended(guest, start):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("type")
    job = rxe.hold()
    exporter = start(config=links(rule("*", ["type", "pid"])))
    metrics = settled(exporter)
    assert rxe.auto_mode() == {"type"} == ones(metrics, "criteria", "rdma_qp_auto_mask")
    assert not_applied(metrics) == {("rxe0", "auto_mode")}
    assert len(exporter.log_lines("level=(warn|error).*rxe0")) == 1
    job.kill()
    exporter.until(lambda metrics: not not_applied(metrics))
    assert rxe.auto_mode() == {"type", "pid"}


def test_an_unknown_optional_counter_is_named_and_the_others_are_enabled(guest, start):
    rxe = guest.add_rxe()
    exporter = start(config=links(rule(enable=["cc_rx_ce_pkt", TX_CNP])))
    assert not_applied(settled(exporter)) == {("rxe0", "optional_counters")}
    assert rxe.optional_counters() == {TX_CNP}
    [line] = exporter.log_lines(r"cc_rx_ce_pkt\b")
    assert CE in line


def test_a_driver_that_cannot_bind_is_named_once(guest, start):
    rxe = guest.add_rxe(driver=Driver.PLAIN)
    exporter = start(config=links(rule("*", ["pid"])))
    eventually(lambda: rxe.auto_mode() == {"pid"})
    rxe.hold()
    assert not settled(exporter).select(comm="hold_qps", port=1)
    assert len(eventually(lambda: exporter.log_lines("bind.*rxe0"))) == 1


def test_a_pattern_that_matches_nothing_is_named_once(guest, start):
    guest.add_rxe()
    exporter = start(config=links(rule("mlx5_*/*", ["pid"])))
    settled(exporter)
    assert len(exporter.log_lines(r"mlx5_\*/\*")) == 1
