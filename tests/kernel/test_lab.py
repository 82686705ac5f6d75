"""The lab itself, by iproute2's account: the other tests take their truth from it."""

from harness.rxe import Driver


def test_sets_start_from_zero_and_reuse_ids_that_run_out(guest):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("type,pid")
    rxe.limit_sets(2)
    first, second, _ = rxe.hold(), rxe.hold("-t", "ud"), rxe.hold()
    assert rxe.sets() == [(1, first.pid, "RC"), (2, second.pid, "UD")]
    rxe.add("send_err", 5, set_id=1)
    rxe.add("send_err", 7, set_id=2)
    first.kill()
    fourth = rxe.hold()

    shown = {(entry["cntn"], entry["pid"]): entry["send_err"] for entry in guest.rdma("statistic qp show")}
    assert shown == {(1, fourth.pid): 0, (2, second.pid): 7}
    assert rxe.statistics()["send_err"] == 12


def test_each_part_of_an_mlx5_counter_wraps_by_itself(guest):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.set_auto_mode("pid")
    rxe.hold("-j", 2, "-x", "-m", 3)
    rxe.add("out_of_buffer", 2**32 + 1)
    rxe.add("out_of_buffer", 2**32 - 1, set_id=2)
    assert rxe.statistics()["out_of_buffer"] == 2**32


def test_queries_are_counted_and_can_fail(guest):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("pid")
    rxe.hold()
    before = rxe.queries()
    counters = len(rxe.statistics())
    after = rxe.queries()
    assert (after["port"] - before["port"], after["set"] - before["set"]) == (1, counters)
    rxe.fail("port")
    assert guest.run("rdma statistic show link rxe0/1", check=False).returncode != 0


def test_traffic_is_real(guest):
    rxe = guest.add_rxe(driver=Driver.PLAIN)
    rxe.send_traffic(messages=100)
    assert rxe.statistics()["sent_pkts"] >= 100
