"""The tests of --web.config.file. Their files lie in tmp_path, which is not the exporter's working folder."""

import subprocess
from contextlib import ExitStack

import pytest

from harness.exporter import write_config
from harness.web import Identity, SecuredExporter


@pytest.fixture
def authority(tmp_path):
    return Identity.make(tmp_path / "ca", is_authority=True)


@pytest.fixture
def tls(tmp_path, authority):
    """tls(KEY=VALUE...) gives a web configuration with TLS."""
    Identity.make(tmp_path / "server", authority)
    return lambda **more: {"tls_server_config": {"cert_file": "server.crt", "key_file": "server.key", **more}}


@pytest.fixture
def web_file(tmp_path):
    return tmp_path / "web.yaml"


@pytest.fixture
def secure(tmp_path, sysfs, web_file):
    """secure(WEB_CONFIG) gives a running exporter with one adapter."""
    sysfs.add_mlx5("mlx5_0")
    with ExitStack() as running:
        yield lambda web_config: running.enter_context(SecuredExporter(
            tmp_path / "exporter", write_config(web_file, web_config), *sysfs.flags(), config=sysfs.config()))


@pytest.fixture
def curl(authority):
    """curl(EXPORTER, OPTION...) gives the status of a GET, or None if there was no answer."""
    def get(exporter, *options, scheme="https", path="/metrics"):
        result = subprocess.run(
            ["curl", "--silent", "--noproxy", "*", "--max-time", "60", "--cacert", authority.cert,
             "--write-out", "%{stderr}%{http_code}", *options, f"{scheme}://{exporter.address}{path}"],
            capture_output=True, text=True)
        status = int(result.stderr) or None
        assert ("rdma_port_state_id{" in result.stdout) == (status == 200 and path == "/metrics"), result
        return status

    return get
