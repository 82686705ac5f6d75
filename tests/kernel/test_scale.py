"""Loads at which the kernel's dumps misbehave."""

from harness.exporter import eager

ERRORS = "rdma_qp_send_err_total"


def test_a_set_too_large_to_dump_hides_no_other_and_counts_as_unattributed(guest, start):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("type,pid")
    exporter = start(config=eager("qp_counters", "hw_counters", "resources"))
    exporter.scrape()
    rxe.hold("-c", "before", "-q", 1000)
    huge = rxe.hold("-c", "huge", "-q", 3000)
    rxe.hold("-c", "after", "-q", 10)
    exporter.fresh("qp_counters")
    for counter_set, amount in zip(rxe.sets(), (1, 20, 300), strict=True):
        rxe.add("send_err", amount, counter_set.id)

    def counted(metrics):
        return {comm: value for comm, value in metrics.by("comm", ERRORS).items() if value}

    metrics = exporter.until(lambda metrics: counted(metrics) == {"before": 1, None: 20, "after": 300})
    assert metrics.value("rdma_qp_unreadable_sets") == 1
    assert metrics.value("rdma_send_err_total") == 321
    assert exporter.fresh("resources").value("rdma_workload_resources", comm="huge", kind="qp") == 3000

    huge.kill()
    metrics = exporter.until(lambda metrics: metrics.value("rdma_qp_unreadable_sets") == 0)
    assert counted(metrics) == {"before": 1, None: 20, "after": 300}


def test_8_devices_with_200_sets_and_16000_qps_answer_within_the_scrape_timeout(guest, start):
    devices = [guest.add_rxe(f"rxe{number}") for number in range(8)]
    for rxe in devices:
        rxe.set_auto_mode("type,pid")
        for number in range(5):
            rxe.hold("-c", f"job{number}", "-j", 5, "-q", 80)
    exporter = start()
    exporter.until(lambda metrics: len(metrics.select(ERRORS, qp_type="RC")) == 40)
    for rxe in devices:
        for counter_set in rxe.sets():
            rxe.add("send_err", 1, counter_set.id)

    def complete(metrics):
        qps = [sample.value for sample in metrics.select("rdma_workload_resources", kind="qp")]
        errors = [sample.value for sample in metrics.select(ERRORS, qp_type="RC")]
        return errors == [5] * 40 and sum(qps) == 16008

    exporter.until(complete)
    for _ in range(5):
        response = exporter.get("/metrics", {"X-Prometheus-Scrape-Timeout-Seconds": "10"}, timeout=10)
        assert response.status == 200
