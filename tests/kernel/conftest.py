"""Each pytest worker boots one guest, which its tests use in turn."""

from contextlib import ExitStack

import pytest

from harness.exporter import Exporter
from harness.guest import Guest


@pytest.fixture(scope="session")
def booted_guest(tmp_path_factory):
    with Guest(tmp_path_factory.mktemp("guest")) as guest:
        yield guest


@pytest.fixture
def guest(booted_guest):
    """A guest with no RDMA device. Processes and devices are removed after the test; undo anything else."""
    yield booted_guest
    booted_guest.reset()


@pytest.fixture
def start(guest):
    """start(ARGUMENT..., config=...) gives an Exporter that runs in the guest."""
    with ExitStack() as running:
        yield lambda *arguments, **options: running.enter_context(
            Exporter(guest.new_path("exporter"), *arguments, machine=guest, **options))
