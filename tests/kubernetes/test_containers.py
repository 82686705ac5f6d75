"""The rendered arguments, configuration and privileges, through the real binary."""

import re

import pytest

from harness.exporter import run, write_config
from harness.fabric import Fabric
from harness.guest import Guest
from harness.kubernetes import Container, privileges_of, render
from harness.loopback import free_port
from harness.pod_network import moved_into_a_pod
from harness.prometheus import job
from harness.waiting import eventually
from harness.web import hashed

LOOPBACK = {"status.hostIP": "127.0.0.1"}
INDEX = "metadata.labels['apps.kubernetes.io/pod-index']"


@pytest.fixture
def on_fixture_host(sysfs, tmp_path):
    """on_fixture_host(VALUES, SECRET=FOLDER...) gives the DaemonSet's container and the manifests."""
    def make(values, **secrets):
        sysfs.add_mlx5("mlx5_0")
        manifests = render(values | {"port": free_port(), "config": sysfs.config(values.get("config")),
                                     "extraArgs": [str(flag) for flag in sysfs.flags()]})
        sources = {"/var/log/containers": tmp_path, **secrets}
        return Container(tmp_path / "pod", manifests, "DaemonSet", sources, LOOPBACK), manifests

    return make


def test_the_probes_pass_and_the_secret_guards_the_rest(on_fixture_host, tmp_path):
    write_config(tmp_path / "web-config.yaml", {"basic_auth_users": {"prometheus": hashed("secret")}})
    container, _ = on_fixture_host({"web": {"secret": "web"}}, web=tmp_path)
    with container:
        for probe in ("livenessProbe", "readinessProbe"):
            eventually(lambda: container.get(container.spec[probe]["httpGet"]["path"]).status == 200)
        assert container.get("/metrics").status == 401


def test_numbers_and_words_survive_helms_yaml(on_fixture_host):
    container, _ = on_fixture_host({"config": {"links": [{"match": "*", "auto_mode": "off"}],
                                               "collectors": {"resources": {"max_objects": 2000000}}}})
    result = run("check-config", *container.arguments)
    assert result.returncode == 0, result.stderr


def test_the_pod_monitor_labels_series_by_node_alone(on_fixture_host, start_prometheus):
    container, manifests = on_fixture_host({"podMonitor": {"enabled": True}})
    [endpoint] = manifests.one("PodMonitor")["spec"]["podMetricsEndpoints"]
    assert endpoint["port"] == container.spec["ports"][0]["name"] and endpoint["honorLabels"]
    scraping = job("pods", container.address, relabel_configs=[
        {re.sub("L", "_l", key): value for key, value in rule.items()} for rule in endpoint["relabelings"]])
    scraping["static_configs"][0]["labels"] = {  # as discovery and the operator leave them
        "__meta_kubernetes_pod_node_name": "node-7", "namespace": "a", "pod": "b", "container": "c"}
    with container:
        prometheus = start_prometheus(scraping)
        [series] = eventually(lambda: prometheus.query("rdma_port_state_id"))
    assert series.labels == {"job": "pods", "instance": "node-7", "device": "mlx5_0", "port": "1"}


def test_the_fabric_pods_share_the_subnet(tmp_path):
    def switches(index):
        sources = {"/dev/infiniband": tmp_path, "key": tmp_path}
        with Container(tmp_path / f"pod-{index}", manifests, "StatefulSet", sources,
                       LOOPBACK | {INDEX: str(index)}, prefix=fabric.prefix) as container:
            metrics = container.until(lambda metrics: metrics.value("infiniband_fabric_ports_read"))
        assert set(metrics.by("collector", "rdma_scrape_collector_success")) == {"fabric"}
        return [sample.labels["switch"] for sample in metrics.select("infiniband_switch_info")]

    (tmp_path / "m_key").write_text("0x0\n")
    with Fabric() as fabric:
        manifests = render({"fabric": {
            "nodeSelector": {"subnet": "a"},
            "enabled": True, "privileged": True, "shards": 2, "port": free_port(), "mKeySecret": "key",
            "nodeNameMap": '0x0200000000200190 "renamed"\n', "config": {"min_interval": "0s"}}})
        names = [name for index in range(manifests.one("StatefulSet")["spec"]["replicas"])
                 for name in switches(index)]
    assert len(names) == len(set(names)) == 10 and "renamed" in names


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Guest(tmp_path_factory.mktemp("node")) as guest:
        guest.run("rdma system set netns exclusive; mkdir /var/log/containers")
        yield guest


@pytest.fixture
def on_kernel(node):
    """on_kernel(VALUES) gives the DaemonSet's container on a real kernel, with its user and capabilities."""
    def make(values):
        inside, outside = node.new_address()
        manifests = render(values | {"port": int(inside[1:])})
        container = Container(node.new_path("pod"), manifests, "DaemonSet",
                              {"/var/log/containers": "/var/log/containers"},
                              {"status.hostIP": "10.0.2.15"}, address=outside, machine=node,
                              prefix=privileges_of(manifests.one("DaemonSet")), seen_at="/run/pod")
        node.run(f"rm -rf /run/pod; cp -a {container.root} /run/pod")  # only root can enter the test's folder
        return container

    yield make
    node.reset()


def hold_in_a_pod(node, rxe):
    container_id = "ab" * 32
    node.run(["ln", "-sf", "/var/log/pods/none", f"/var/log/containers/trainer_ml_main-{container_id}.log"])
    rxe.hold("-q", 2, prefix=["setpriv", "--reuid=1000"],
             cgroup=f"/kubepods/burstable/pod0f3c5a1e-7b2d-4c68-9a41-d2e6b8f07c35/{container_id}")


def test_the_default_pod_names_workloads_and_sets_nothing(node, on_kernel):
    rxe = node.add_rxe()
    hold_in_a_pod(node, rxe)
    with on_kernel({}) as container:
        container.until(lambda seen: seen.value("rdma_workload_resources", kind="qp", pod="trainer") == 2)
    assert rxe.auto_mode() == set()


def test_one_value_gives_counters_by_pod(node, on_kernel):
    rxe = node.add_rxe()
    with on_kernel({"workloadCounters": True}) as container:
        eventually(lambda: rxe.auto_mode() == {"type", "pid"})
        hold_in_a_pod(node, rxe)
        rxe.add("send_err", 7, rxe.sets()[0].id)
        container.until(lambda metrics: metrics.value("rdma_qp_send_err_total", pod="trainer") == 7)


def test_other_namespaces_shows_a_device_inside_a_pod(node, on_kernel):
    node.add_rxe().add("send_err", 5)
    values = {"config": {"devices": {"other_namespaces": True}}}
    with moved_into_a_pod(node, "rxe0"), on_kernel(values) as container:
        container.until(lambda metrics: metrics.value("rdma_send_err_total") == 5
                        and metrics.value("rdma_port_rate_bytes_per_second"))
