"""What the daemon tells systemd, as a Type=notify service."""

import socket
import time

import pytest


@pytest.fixture(params=["path", "abstract"])
def manager(request, tmp_path):
    """systemd's end of the socket, and the environment that names it."""
    name = str(tmp_path / "notify") if request.param == "path" else f"@{tmp_path}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(name.replace("@", "\0"))
        listener.settimeout(60)
        yield listener, {"NOTIFY_SOCKET": name}


def test_start_reloads_and_stop_are_announced(serve, manager):
    listener, environment = manager

    def message():
        return dict(line.split("=", 1) for line in listener.recv(4096).decode().splitlines())

    exporter = serve(env=environment)
    assert message() == {"READY": "1", "STATUS": "Serving"}

    before = time.monotonic()
    exporter.reload()
    reloading = message()
    assert reloading["RELOADING"] == "1"
    assert before <= int(reloading["MONOTONIC_USEC"]) / 1e6 <= time.monotonic()
    assert message() == {"READY": "1", "STATUS": "Serving"}

    exporter.reload("nonsense: 1")
    assert "RELOADING" in message()
    ready = message()
    assert ready["READY"] == "1" and "refused" in ready["STATUS"]

    exporter.stop()
    assert message() == {"STOPPING": "1"}
