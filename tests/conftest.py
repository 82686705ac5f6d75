"""Fixtures for every test of the real binary. Whatever they start is stopped, and checked, after the test."""

import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness.exporter import Exporter  # noqa: E402
from harness.prometheus import Prometheus  # noqa: E402
from harness.sysfs import Sysfs  # noqa: E402


@pytest.fixture
def sysfs(tmp_path):
    return Sysfs(tmp_path / "sys")


@pytest.fixture
def start(tmp_path):
    """start(ARGUMENT..., config=...) gives a running Exporter."""
    numbers = itertools.count()
    with ExitStack() as running:
        yield lambda *arguments, **options: running.enter_context(
            Exporter(tmp_path / f"exporter-{next(numbers)}", *arguments, **options))


@pytest.fixture
def serve(start, sysfs):
    """As `start`, but the exporter sees the `sysfs` fixture, and none of this machine's devices."""
    return lambda *arguments, config=None, **options: start(*sysfs.flags(), *arguments,
                                                            config=sysfs.config(config), **options)


@pytest.fixture
def start_prometheus(tmp_path):
    """start_prometheus(job(...), ...) gives a running Prometheus."""
    numbers = itertools.count()
    with ExitStack() as running:
        yield lambda *jobs, **settings: running.enter_context(
            Prometheus(tmp_path / f"prometheus-{next(numbers)}", *jobs, **settings))


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden files")
