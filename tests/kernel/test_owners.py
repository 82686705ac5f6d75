"""From a QP to its process, pod and job."""

import pytest

from harness.exporter import eager
from harness.waiting import eventually

ERRORS = "rdma_qp_send_err_total"
UID = "0f3c5a1e-7b2d-4c68-9a41-d2e6b8f07c35"
OWN_PID_NAMESPACE = ["unshare", "--pid", "--fork"]


@pytest.fixture
def rxe(guest):
    rxe = guest.add_rxe()
    rxe.set_auto_mode("type,pid")
    guest.run("rm -rf /var/log/containers; mkdir /var/log/containers")
    return rxe


def watch(start, *arguments, qp_counters=(), **options):
    config = eager("qp_counters", "resources")
    config["collectors"]["qp_counters"].update(qp_counters)
    exporter = start(*arguments, config=config, **options)
    exporter.scrape()
    return exporter


def container(guest, number, pod, namespace="ml", name="main"):
    """Registers a container as the kubelet does, and gives its id."""
    container_id = f"{number:02x}" * 32
    link = f"/var/log/containers/{pod}_{namespace}_{name}-{container_id}.log"
    guest.run(["ln", "-s", "/var/log/pods/none", link])
    return container_id


def systemd_cgroup(container_id):
    return (f"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{UID.replace('-', '_')}.slice/"
            f"cri-containerd-{container_id}.scope")


def hold_and_count(rxe, amount, *options, **where):
    """Starts a process, and adds `amount` to each set that it makes."""
    before = set(rxe.sets())
    process = rxe.hold(*options, **where)
    for counter_set in set(rxe.sets()) - before:
        rxe.add("send_err", amount, counter_set.id)
    return process


def by_owner(metrics, name=ERRORS, **labels):
    def owner(sample):
        return " ".join(f"{label}={value}" for label, value in sorted(sample.labels.items())
                        if label not in ("device", "port", "qp_type", "kind"))

    return {owner(sample): sample.value for sample in metrics.select(name, **labels) if owner(sample)}


def settled(exporter):
    exporter.fresh("qp_counters", "resources")
    return exporter.scrape()


def test_pods_and_jobs_that_share_a_port_get_their_own_series_through_churn(guest, rxe, start):
    exporter = watch(start)
    first, second = container(guest, 1, "llm-0"), container(guest, 2, "etl-7", "data", "worker")
    in_llm = {"prefix": OWN_PID_NAMESPACE, "cgroup": systemd_cgroup(first)}
    in_etl = {"prefix": OWN_PID_NAMESPACE, "cgroup": f"/kubepods/besteffort/pod{UID}/{second}"}
    ranks = [hold_and_count(rxe, 10, "-c", "python", "-j", 3, "-q", 2, **in_llm) for _ in range(2)]
    hold_and_count(rxe, 7, "-c", "python", **in_etl)
    hold_and_count(rxe, 1, "-c", "mpi", "-j", 2,
                   cgroup="/system.slice/slurmstepd.scope/job_123/step_0/user/task_0")
    hold_and_count(rxe, 5, "-c", "bare")

    llm = "comm=python container=main namespace=ml pod=llm-0"
    etl = "comm=python container=worker namespace=data pod=etl-7"
    expected = {llm: 60, etl: 7, "comm=mpi hpc_job=123": 2, "comm=bare": 5}
    metrics = settled(exporter)
    assert by_owner(metrics) == expected
    assert by_owner(metrics, "rdma_workload_resources", kind="qp") == {
        llm: 12, etl: 1, "comm=mpi hpc_job=123": 2, "comm=bare": 1, "comm=[kernel]": 1}

    for _ in range(3):
        ranks.pop(0).kill()
        ranks.append(hold_and_count(rxe, 100, "-c", "python", "-j", 2, **in_llm))
        expected[llm] += 200
        assert by_owner(settled(exporter)) == expected


def test_slurms_newer_cgroups_name_the_job(guest, rxe, start):
    exporter = watch(start)
    scope = "/system.slice/slurmstepd.scope"
    guest.spawn(["bash", "-c", 'echo ready; exec -a "slurmstepd: [3385.0]" cat /dev/kmsg >/dev/null'],
                cgroup=f"{scope}/s5K1KKYAYG5D00/step_0/slurm").wait_for_output("ready")
    hold_and_count(rxe, 1, "-c", "a", cgroup=f"{scope}/s5K1KKYAYG5D00/step_0/user/task_0")
    hold_and_count(rxe, 2, "-c", "b", cgroup=f"{scope}/s5K1KKYAYG5D01/step_0/user/task_0")
    hold_and_count(rxe, 3, "-c", "c", cgroup="/system.slice/n1_slurmstepd.scope/job_7/step_batch/user/task_0")
    assert by_owner(settled(exporter)) == {
        "comm=a hpc_job=3385": 1, "comm=b hpc_job=s5K1KKYAYG5D01": 2, "comm=c hpc_job=7": 3}


def test_a_missing_source_of_pod_names_costs_only_those_labels(guest, rxe, start):
    guest.run("rmdir /var/log/containers")
    exporter = watch(start)
    hold_and_count(rxe, 4, "-c", "python", cgroup=systemd_cgroup("ab" * 32))
    metrics = settled(exporter)
    assert metrics.value(ERRORS, comm="python", pod=None) == 4
    assert set(metrics.by("collector", "rdma_scrape_collector_success").values()) == {1}
    assert len(exporter.log_lines("/var/log/containers")) == 1


def test_the_objects_of_threads_that_have_exited_still_belong_to_their_process(rxe, start):
    exporter = watch(start)
    hold_and_count(rxe, 3, "-c", "job", "-j", 2, "-x", "-m", 1)
    metrics = settled(exporter)
    assert by_owner(metrics) == {"comm=job": 6}
    assert [metrics.value("rdma_workload_resources", comm="job", kind=kind)
            for kind in ("qp", "mr")] == [2, 2]


def test_a_reused_pid_and_set_id_do_not_inherit_an_owner(guest, rxe, start):
    exporter = watch(start)
    first = hold_and_count(rxe, 5, "-c", "first")
    assert by_owner(settled(exporter)) == {"comm=first": 5}
    with exporter.paused():
        first.kill()
        guest.write("/proc/sys/kernel/ns_last_pid", first.pid - 1)
        assert hold_and_count(rxe, 8, "-c", "second").pid == first.pid
    metrics = settled(exporter)
    assert by_owner(metrics) == {"comm=first": 5, "comm=second": 8}
    assert set(by_owner(metrics, "rdma_workload_resources", kind="qp")) == {"comm=second", "comm=[kernel]"}


def test_outside_the_hosts_pid_namespace_owners_are_unknown_and_nothing_is_lost(rxe, start):
    exporter = watch(start, prefix=["unshare", "--pid", "--fork", "--mount-proc"])
    hold_and_count(rxe, 5, "-c", "job")
    metrics = settled(exporter)
    assert by_owner(metrics) == {"comm=[unknown]": 5}
    assert metrics.value("rdma_workload_resources", kind="qp", comm="[unknown]") == 1
    eventually(lambda: exporter.log_lines("pid namespace"))


def test_owners_past_the_limit_share_a_catch_all(rxe, start):
    exporter = watch(start, qp_counters={"max_owners": 2})
    for number in range(4):
        hold_and_count(rxe, 10**number, "-c", f"job{number}")
        exporter.fresh("qp_counters")
    assert by_owner(settled(exporter)) == {"comm=job0": 1, "comm=job1": 10, "comm=[other]": 1100}


def test_any_process_name_stays_text_and_nothing_private_is_exported(rxe, start):
    exporter = watch(start)
    for amount, name in enumerate(('a"b\\c\n) d', "x\udcfe", "x\udcff", "[kernel]"), 1):
        hold_and_count(rxe, amount, "-c", name, "-m", 1, prefix=["env", "TOKEN=hunter2"])
    metrics = settled(exporter)
    assert metrics.value(ERRORS, comm='a"b\\c\n) d') == 1
    assert sum(by_owner(metrics).values()) == 10
    assert "hunter2" not in metrics.text and "hold_qps" not in metrics.text
    assert not {"pid", "lqpn", "rkey", "lkey"} & {label for sample in metrics for label in sample.labels}
    metrics.check_with_promtool()
