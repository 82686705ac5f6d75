"""The resources collector against `rdma resource`."""

import signal
from collections import Counter

from harness.exporter import eager
from harness.rxe import Driver

EAGER = eager("resources")
PAGE = 4096


def owned(metrics, kind, **labels):
    return metrics.by("comm", "rdma_workload_resources", kind=kind, **labels)


def test_the_summary_and_each_owners_objects_equal_iproute2s(guest, start):
    devices = [guest.add_rxe(name, Driver.PLAIN) for name in ("rxe0", "rxe1")]
    devices[0].hold("-c", "a", "-q", 5, "-m", 3)
    devices[0].hold("-c", "b", "-q", 2, "-t", "ud")
    devices[1].hold("-c", "a", "-q", 7, "-m", 1)
    metrics = start(config=EAGER).fresh("resources")

    for summary in guest.rdma("resource"):
        device, _ = summary.pop("ifname"), summary.pop("ifindex")
        assert metrics.by("kind", "rdma_resources", device=device) == summary
    for kind in ("qp", "cq", "mr", "pd", "ctx"):
        truth = Counter((entry["ifname"], entry["comm"] if "pid" in entry else "[kernel]")
                        for entry in guest.rdma(f"resource show {kind}"))
        assert truth == {(sample.labels["device"], sample.labels["comm"]): sample.value
                         for sample in metrics.select("rdma_workload_resources", kind=kind)
                         if sample.value}, kind
    assert metrics.by("device", "rdma_workload_mr_bytes", comm="a") == {"rxe0": 3 * PAGE, "rxe1": PAGE}
    metrics.check_with_promtool()


def test_maxima_equal_ibv_devinfos_and_leave_no_context_behind(guest, start):
    guest.add_rxe(driver=Driver.PLAIN)
    metrics = start(config=EAGER).fresh("resources")
    limits = dict(line.split() for line in guest.run("ibv_devinfo -v | grep -E 'max_(qp|cq|mr|pd|srq):'")
                  .stdout.splitlines())
    expected = {name[len("max_"):-1]: int(value) for name, value in limits.items()}
    assert metrics.by("kind", "rdma_resources_max") == expected
    assert metrics.value("rdma_resources", kind="ctx") == 0


def test_a_maximum_that_makes_no_sense_is_absent(guest, start):
    guest.add_rxe().claim_max_srq(-1)
    metrics = start(config=EAGER).fresh("resources")
    assert set(metrics.by("kind", "rdma_resources_max")) == {"pd", "cq", "qp", "mr"}


def test_without_the_verbs_device_only_the_maxima_are_missing(guest, start):
    guest.add_rxe().hold("-c", "job")
    no_device = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /dev/infiniband && exec "$0" "$@"']
    metrics = start(config=EAGER, prefix=no_device).fresh("resources")
    assert not metrics.select("rdma_resources_max")
    assert owned(metrics, "qp") == {"job": 1, "[kernel]": 1}


def test_a_device_that_hangs_and_then_fails_to_open_costs_no_other_its_maxima(guest, start):
    def with_maxima(metrics):
        return set(metrics.by("device", "rdma_resources_max", kind="qp"))

    stuck, _ = guest.add_rxe("rxe0"), guest.add_rxe("rxe1")
    stuck.hang("context")
    stuck.fail("context")
    exporter = start(config=EAGER)
    exporter.until(lambda metrics: with_maxima(metrics) == {"rxe1"}, wait=2)
    stuck.delay("context", 0)
    assert with_maxima(exporter.until(lambda m: m.select("rdma_resources", device="rxe0"))) == {"rxe1"}
    stuck.fail("context", False)
    exporter.until(lambda metrics: with_maxima(metrics) == {"rxe0", "rxe1"})


def test_a_leak_of_qps_or_of_regions_alone_shows_under_its_owner_and_ends_with_it(guest, start):
    rxe = guest.add_rxe()
    leaks = rxe.hold("-c", "qp_leak", "-q", 10), rxe.hold("-c", "mr_leak", "-q", 0, "-m", 4)
    exporter = start(config=EAGER)
    for batches in (2, 3):
        for process in leaks:
            process.send_signal(signal.SIGUSR1)
            process.wait_for_output("ready", batches)
        metrics = exporter.fresh("resources")
        assert owned(metrics, "qp")["qp_leak"] == 10 * batches
        assert owned(metrics, "mr")["mr_leak"] == 4 * batches
        assert metrics.value("rdma_workload_mr_bytes", comm="mr_leak") == 4 * batches * PAGE
    leaks[0].kill()
    assert not any(sample.value for sample in exporter.fresh("resources").select(comm="qp_leak"))


def test_usual_polls_ask_the_firmware_about_no_qp(guest, start):
    rxe = guest.add_rxe()
    rxe.hold("-c", "job", "-q", 50)
    exporter = start(config=EAGER)
    exporter.fresh("resources")
    before = rxe.queries()["qp"]
    rxe.fail("qp")
    rxe.hold("-c", "later", "-q", 20)
    assert owned(exporter.fresh("resources"), "qp") == {"job": 50, "later": 20, "[kernel]": 1}
    assert rxe.queries()["qp"] == before
