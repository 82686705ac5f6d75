"""The tarball's one binary runs on an old glibc, and does all that the usual build does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT
from harness.fabric import Fabric
from harness.metrics import Metrics
from harness.packages import output

pytestmark = pytest.mark.tarball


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
