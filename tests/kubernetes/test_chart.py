"""What the chart renders, and what it refuses."""

import json
import subprocess

import pytest
import yaml

from harness import ROOT
from harness.exporter import run
from harness.kubernetes import CHART, Refused, render, run_tool

FABRIC = {"enabled": True, "privileged": True, "nodeSelector": {"subnet": "a"}}


def pod_of(values, kind="DaemonSet"):
    return render(values).one(kind)["spec"]["template"]["spec"]


def test_the_linter_is_content():
    run_tool("helm", "lint", "--strict", CHART)


def test_the_chart_has_the_binarys_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert run("--version").stdout.split()[1] == chart["appVersion"]


def test_the_plain_manifests_are_up_to_date(tmp_path):
    subprocess.run([ROOT / "scripts/render-manifests", tmp_path], check=True)
    assert subprocess.run(["diff", "-ru", ROOT / "deploy/kubernetes", tmp_path]).returncode == 0


@pytest.mark.parametrize("values, capabilities", [
    ({}, []),
    ({"fabric": FABRIC}, []),
    ({"workloadCounters": True}, ["NET_ADMIN"]),
    ({"config": {"links": [{"match": "*", "optional_counters": {"enable": ["cc_*"]}}]}}, ["NET_ADMIN"]),
    ({"config": {"devices": {"other_namespaces": True}}}, ["SYS_ADMIN", "SYS_PTRACE"]),
])
def test_the_daemonset_gets_only_what_its_values_need(values, capabilities):
    pod = pod_of(values)
    [container] = pod["containers"]
    security = container["securityContext"]
    assert security["capabilities"].get("add", []) == capabilities
    assert security["readOnlyRootFilesystem"] and "privileged" not in security
    assert pod["securityContext"]["runAsNonRoot"] == (not capabilities)
    assert all(mount["readOnly"] for mount in container["volumeMounts"])
    assert {volume["hostPath"]["path"] for volume in pod["volumes"] if "hostPath" in volume} == {
        "/var/log/containers"}
    assert "--collector.fabric" not in container["args"]


def test_workload_counters_join_the_users_rules():
    rules = [{"match": "mlx5_0", "auto_mode": False},
             {"match": "mlx5_*", "optional_counters": {"enable": ["a"]}}]
    manifests = render({"workloadCounters": True, "config": {"links": rules}})
    config = manifests.one("ConfigMap")["data"]["config.yaml"]
    mode = {"auto_mode": ["type", "pid"]}
    assert yaml.safe_load(config)["links"] == [rules[0], rules[1] | mode, {"match": "*"} | mode]


def test_a_device_plugin_takes_the_place_of_privilege():
    values = {"fabric": {"enabled": True, "deviceResource": "rdma/hca"}}
    [container] = pod_of(values, "StatefulSet")["containers"]
    assert container["resources"]["limits"]["rdma/hca"] == 1 and "memory" in container["resources"]["limits"]
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert "rdma/hca" not in json.dumps(pod_of(values))


def test_probes_follow_the_web_configuration():
    def probe(**web):
        return pod_of({"web": {"secret": "web", **web}})["containers"][0]["readinessProbe"]

    assert probe()["httpGet"]["scheme"] == "HTTP"
    assert probe(tls=True)["httpGet"]["scheme"] == "HTTPS"
    assert "tcpSocket" in probe(tls=True, clientCertificates=True)


def test_a_packaged_chart_carries_the_rules_and_dashboards_unchanged(tmp_path):
    run_tool("helm", "package", CHART, "--destination", tmp_path)
    manifests = render({"dashboards": {"enabled": True},
                        "prometheusRule": {"enabled": True, "compatibility": ["node_exporter", "renamed"]}},
                       chart=next(tmp_path.glob("*.tgz")))
    files = ["recording", "alerts", "compatibility/node_exporter", "compatibility/renamed"]
    assert [rule["spec"] for rule in manifests.of_kind("PrometheusRule")] == [
        yaml.safe_load((ROOT / f"deploy/prometheus/{name}.yaml").read_text()) for name in files]
    boards = [text for config in manifests.of_kind("ConfigMap") for text in config["data"].values()
              if config["metadata"]["labels"].get("grafana_dashboard") == "1"]
    assert len(boards) == 4
    assert set(boards) == {path.read_text() for path in ROOT.glob("deploy/grafana/dashboards/*.json")}


@pytest.mark.parametrize("values, cause", [
    ({"workloadCounter": True}, "workloadCounter"),
    ({"workloadCounters": "false"}, "boolean"),
    ({"config": {"link": []}}, "link"),
    ({"config": {"collectors": {"fabric": {"enabled": True}}}}, "fabric"),
    ({"extraArgs": ["--collector.fabric"]}, "extraArgs"),
    ({"port": 80}, "port"),
    ({"fabric": {"enabled": True, "privileged": True}}, "fabric.nodeSelector"),
    ({"config": {"devices": {"exclud": ["a"]}}}, "exclud"),
    ({"fabric": {"enabled": True}}, "either fabric.deviceResource or fabric.privileged"),
    ({"fabric": FABRIC | {"shards": 0}}, "shards"),
    ({"fabric": FABRIC | {"config": {"shard": "0/2"}}}, "shard"),
    ({"fabric": FABRIC | {"port": 9879}}, "must differ"),
    ({"web": {"tls": True}}, "secret"),
    ({"web": {"secret": "web", "clientCertificates": True}}, "tls"),
    ({"podMonitor": {"endpoint": {"honorLabels": False}}}, "honorLabels"),
])
def test_mistakes_are_refused(values, cause):
    with pytest.raises(Refused, match=cause):
        render(values)


@pytest.mark.parametrize("values, too_old, enough", [
    ({"fabric": FABRIC}, "1.27.16", "1.28"),
    ({"config": {"devices": {"other_namespaces": True}}}, "1.29.9", "1.30"),
])
def test_a_cluster_that_is_too_old_for_a_value_is_told_so(values, too_old, enough):
    with pytest.raises(Refused, match=f"needs Kubernetes {enough} or later, not v{too_old}"):
        render(values, kubernetes=too_old)
    assert render(kubernetes=too_old).one("DaemonSet")
    assert render(values, kubernetes=f"{enough}.0-eks-a737599").one("DaemonSet")
