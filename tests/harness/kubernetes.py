"""The chart, a real API server to judge it, and as much of a kubelet as runs its containers' commands."""

import json
import re
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import yaml

from harness import ROOT
from harness.exporter import BINARY, Exporter, ThisMachine
from harness.loopback import free_port
from harness.waiting import eventually

CHART = ROOT / "deploy" / "helm"


@cache
def _tool(name):
    environment = subprocess.check_output([ROOT / "scripts/conda-env", "kubernetes"], text=True).strip()
    return Path(environment, "bin", name)


class Refused(Exception):
    pass


def run_tool(name, *arguments, text=""):
    result = subprocess.run([_tool(name), *arguments], input=text, capture_output=True, text=True,
                            timeout=120)
    if result.returncode != 0:
        raise Refused(result.stdout + result.stderr)
    return result.stdout


class Manifests(list):
    def of_kind(self, kind):
        return [manifest for manifest in self if manifest["kind"] == kind]

    def one(self, kind):
        [manifest] = self.of_kind(kind)
        return manifest


def render(values=None, chart=CHART, release="test", kubernetes="1.34.0"):
    text = run_tool("helm", "template", release, chart, "--kube-version", kubernetes, "--values=-",
                    text=json.dumps(values or {}))
    return Manifests(filter(None, yaml.safe_load_all(text)))


@contextmanager
def api_server(directory):
    """Gives a kubeconfig file. There are no controllers, so no pod is ever made."""
    def start(name, *arguments):
        process = ThisMachine().spawn([_tool(name), *arguments], directory / f"{name}.log")
        running.callback(process.wait)
        running.callback(process.kill)

    def is_ready():
        return subprocess.run([_tool("kubectl"), "--kubeconfig", kubeconfig, "get", "namespace", "default"],
                              capture_output=True).returncode == 0

    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    token, key, kubeconfig = secrets.token_hex(), directory / "accounts.key", directory / "kubeconfig"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True)
    (directory / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    kubeconfig.touch(0o600)
    kubeconfig.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "clusters": [{"name": "test", "cluster": {"server": f"https://127.0.0.1:{port}",
                                                  "certificate-authority": "apiserver.crt"}}]}))
    with ExitStack() as running:
        start("etcd", f"--data-dir={directory}/etcd", f"--listen-client-urls={store}",
              f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}",
              f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        start("kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1",
              f"--secure-port={port}", "--service-account-issuer=test",
              "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--cert-dir={directory}",
              f"--token-auth-file={directory}/tokens.csv", "--allow-privileged",
              f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}")
        eventually(is_ready, timeout=180, pause=1)
        yield kubeconfig


class Container(Exporter):
    """The rendered container of a DaemonSet or StatefulSet. Its mounts are folders under `directory`.

    `sources` gives the folder behind each host path and each Secret, and `fields` the downward API's values.
    `seen_at` is where the caller will copy the folder `root`, if anywhere.
    """

    def __init__(self, directory, manifests, kind, sources, fields, address=None, prefix=(), seen_at=None,
                 **options):
        super().__init__(directory, **options)
        self.pod = manifests.one(kind)["spec"]["template"]["spec"]
        [self.spec] = self.pod["containers"]
        self.root = directory / "root"
        self._seen_at = seen_at or self.root
        for mount in self.spec["volumeMounts"]:
            self._mount(mount, manifests, sources)
        variables = {entry["name"]: fields[entry["valueFrom"]["fieldRef"]["fieldPath"]]
                     for entry in self.spec["env"]}
        self.arguments = [self._moved(re.sub(r"\$\((\w+)\)", lambda name: variables[name[1]], argument))
                          for argument in self.spec["args"]]
        self.address = address or f"127.0.0.1:{self.spec['ports'][0]['containerPort']}"
        self._command = [str(word) for word in (*prefix, BINARY, *self.arguments)]

    def _moved(self, text):
        return re.sub(r"(?<=[= ])(?=/etc/|/host)", str(self._seen_at), text)

    def _mount(self, mount, manifests, sources):
        [volume] = [volume for volume in self.pod["volumes"] if volume["name"] == mount["name"]]
        target = self.root / mount["mountPath"].lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        if "configMap" not in volume:
            source = volume["secret"]["secretName"] if "secret" in volume else volume["hostPath"]["path"]
            target.symlink_to(sources[source])
            return
        [files] = [manifest["data"] for manifest in manifests.of_kind("ConfigMap")
                   if manifest["metadata"]["name"] == volume["configMap"]["name"]]
        target.mkdir()
        for name, text in files.items():
            (target / name).write_text(self._moved(text))


def privileges_of(workload):
    """A command prefix that leaves a process as a runtime does: with no ambient or inheritable capability."""
    pod = workload["spec"]["template"]["spec"]
    user, container = pod["securityContext"], pod["containers"][0]["securityContext"]
    assert container["capabilities"]["drop"] == ["ALL"] and not container["allowPrivilegeEscalation"]
    added = "".join(f",+{name.lower()}" for name in container["capabilities"].get("add", []))
    return ["setpriv", f"--reuid={user['runAsUser']}", f"--regid={user['runAsGroup']}", "--clear-groups",
            f"--bounding-set=-all{added}", "--inh-caps=-all", "--no-new-privs"]
