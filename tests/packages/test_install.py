"""Each way to install gives a daemon that does its main job, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT
from harness.fabric import Fabric
from harness.metrics import Metrics
from harness.packages import AS_ROOT, BUILD_OPTION, output, release

ENABLED = "/etc/systemd/system/multi-user.target.wants/rdma-exporter.service"


def shell(prefix, script):
    """Fails with the first command that does."""
    output(*prefix, "sh", "-exc", script)


def test_from_a_clone(tmp_path, check_main_job):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    output("git", "clone", "--quiet", f"file://{ROOT}", clone)
    output("scripts/build", BUILD_OPTION, cwd=clone)
    output("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    shutil.rmtree(clone)
    check_main_job([prefix / "bin/rdma-exporter"])


def test_the_deb_installs_upgrades_and_purges(buildah, tmp_path, check_main_job):
    deb = release("deb", BUILD_OPTION)
    inside = buildah.prefix(buildah("from", "--pull-never", "localhost/debian"), deb.parent, tmp_path)
    shell(inside, f"""
        apt-get -qq update
        apt-get -qq install --no-install-recommends {deb}
        test -L {ENABLED}
        test ! -e /usr/lib/x86_64-linux-gnu/libibverbs.so.1""")
    check_main_job([*inside, "setpriv", "--reuid=rdma-exporter", "rdma-exporter"])
    shell(inside, f"""
        echo '# mine' >/etc/rdma-exporter/config.yaml
        rm {ENABLED}
        dpkg --install {deb}
        grep -q mine /etc/rdma-exporter/config.yaml
        test ! -L {ENABLED}
        dpkg --purge rdma-exporter
        test -z "$(find /etc /usr /var/lib -name 'rdma-exporter*')" """)


def test_the_image(buildah, tmp_path, check_main_job):
    cache = output("ccache", "--get-config", "cache_dir")
    buildah("build", "--pull-never", "--build-arg=BASE=localhost/debian",
            f"--build-arg=CMAKE_OPTIONS={BUILD_OPTION}", "--tag=localhost/rdma-exporter",
            f"--volume={cache}:/root/.cache/ccache", ROOT)
    output(*AS_ROOT, "chown", "--recursive", f"--reference={cache}", cache)
    config = json.loads(buildah("inspect", "localhost/rdma-exporter"))["OCIv1"]["config"]
    inside = buildah.prefix(buildah("from", "--pull-never", "localhost/rdma-exporter"), tmp_path)
    shell(inside, "test $(id -u) = 59879; test -f /etc/libibverbs.d/mlx5.driver; test ! -e /usr/bin/g++")
    check_main_job([*inside, *config["Entrypoint"]])


@pytest.fixture
def portable(tarball, tmp_path):
    output("tar", "--extract", "--file", tarball, "--strip-components=1", "--directory", tmp_path)
    return tmp_path / "bin/rdma-exporter"


def test_the_tarball_needs_only_glibc_2_28(portable):
    headers = output("objdump", "--private-headers", portable)
    assert set(re.findall(r"NEEDED +(\S+)", headers)) <= {
        "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "ld-linux-x86-64.so.2"}
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    assert "RPATH" not in headers and "RUNPATH" not in headers


def test_the_tarball_runs_with_nothing_but_that_glibc(portable, buildah, tmp_path, check_main_job):
    sysroot = Path(output(ROOT / "scripts/conda-env", "portable"), "x86_64-conda-linux-gnu/sysroot")
    assert (sysroot / "lib64/libc.so.6").resolve().name == "libc-2.28.so"
    container = buildah("from", "scratch")
    buildah("copy", container, sysroot / "lib64", "/lib64")
    check_main_job([*buildah.prefix(container, tmp_path), portable])


def test_the_tarball_passes_the_tests_of_tls_and_of_the_whole_output(portable):
    subprocess.run([sys.executable, "-m", "pytest", "tests/e2e/web", "tests/e2e/test_golden.py"], cwd=ROOT,
                   env={**os.environ, "RDMA_EXPORTER": str(portable)}, check=True)


def test_the_tarball_reads_a_fabric(portable):
    with Fabric() as fabric:
        text = output(*fabric.prefix, portable, "once", "--collector.disable-defaults", "--collector.fabric")
    assert Metrics(f"{text}\n".encode()).value("infiniband_fabric_ports_read") == 96
