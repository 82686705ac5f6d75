"""The chart and the plain manifests on a real kube-apiserver."""

import json

import pytest

from harness import ROOT
from harness.kubernetes import CHART, Refused, api_server, render, run_tool

SCHEDULING = {
    "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
        "nodeSelectorTerms": [{"matchExpressions": [{"key": "rdma", "operator": "Exists"}]}]}}},
    "nodeSelector": {"subnet": "a"}, "tolerations": [{"key": "gpu", "operator": "Exists"}],
    "priorityClassName": "system-node-critical", "podLabels": {"team": "hpc"}, "podAnnotations": {"a": "1"},
    "extraArgs": ["--log.format=json"], "deviceResource": "rdma/hca"}
EVERYTHING = SCHEDULING | {
    "image": {"repository": "registry.example/rdma-exporter", "tag": "1", "pullSecrets": ["pull"]},
    "workloadCounters": True, "config": {"devices": {"other_namespaces": True}},
    "fabric": SCHEDULING | {"enabled": True, "shards": 4, "nodeNameMap": '0x1 "a"\n', "mKeySecret": "key"},
    "web": {"secret": "web", "tls": True, "clientCertificates": True},
    "podMonitor": {"enabled": True, "labels": {"release": "monitoring"}, "endpoint": {"tlsConfig": {}}},
    "prometheusRule": {"enabled": True, "compatibility": ["node_exporter", "renamed"]},
    "dashboards": {"enabled": True, "annotations": {"grafana_folder": "RDMA"}}}


def operator_kind(kind):
    """Stands in for a definition of the Prometheus operator's, and so checks only the metadata."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.monitoring.coreos.com"},
            "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced",
                     "names": {"kind": kind, "plural": plural},
                     "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """cluster(TOOL, ARGUMENT..., given=OBJECT) runs kubectl or helm."""
    with api_server(tmp_path_factory.mktemp("cluster")) as kubeconfig:
        def use(tool, *arguments, given=None):
            return run_tool(tool, "--kubeconfig", kubeconfig, *arguments, text=json.dumps(given))

        for kind in ("PodMonitor", "PrometheusRule"):
            use("kubectl", "create", "-f-", given=operator_kind(kind))
        use("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield use


def try_out(cluster, manifests):
    cluster("kubectl", "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f-",
            given={"apiVersion": "v1", "kind": "List", "items": manifests})


@pytest.mark.parametrize("values", [
    {}, {"fabric": {"enabled": True, "privileged": True, "nodeSelector": {"subnet": "a"}}}, EVERYTHING,
], ids=["defaults", "privileged fabric", "everything"])
def test_the_server_accepts_the_chart(cluster, values):
    try_out(cluster, render(values, release="a-release-name-of-the-greatest-length-that-helm-takes"))


def test_the_server_would_notice_a_mistake(cluster):
    with pytest.raises(Refused, match="operater"):
        try_out(cluster, render({"tolerations": [{"operater": "Exists"}]}))


def test_the_plain_manifests_apply(cluster):
    for name in ("rdma-exporter", "podmonitor"):
        cluster("kubectl", "apply", "--warnings-as-errors", "-f", ROOT / f"deploy/kubernetes/{name}.yaml")
    made = cluster("kubectl", "get", "-n", "rdma-exporter", "daemonset,podmonitor", "-oname")
    assert len(made.split()) == 2


def test_a_changed_configuration_rolls_only_its_own_pods(cluster):
    def generations(values):
        cluster("helm", "upgrade", "--install", "roll", CHART, "--values=-", given=values)
        return cluster("kubectl", "get", "daemonset,statefulset", "-ojsonpath={..generation}").split()

    fabric = {"enabled": True, "privileged": True, "nodeSelector": {"subnet": "a"}}
    config = {"devices": {"exclude": ["mlx5_1"]}}
    assert generations({"fabric": fabric}) == ["1", "1"]
    assert generations({"fabric": fabric, "dashboards": {"enabled": True}}) == ["1", "1"]
    assert generations({"fabric": fabric, "config": config}) == ["2", "1"]
    assert generations({"fabric": fabric | {"nodeNameMap": '0x1 "a"'}, "config": config}) == ["2", "2"]
