"""A device in a pod's network namespace. The guest must be in netns exclusive mode."""

from contextlib import contextmanager

from harness.waiting import eventually


@contextmanager
def moved_into_a_pod(guest, device, prefix=()):
    """The pod has a user and a sysfs of its own. `prefix` goes before its command."""
    guest.run([*prefix, "sh", "-ec", f"ip netns add pod; rdma dev set {device} netns pod"])
    process = guest.spawn([*prefix, "ip", "netns", "exec", "pod", "setpriv", "--reuid=1000",
                           "sh", "-c", "echo ready; exec sleep 1000"]).wait_for_output("ready")
    guest.run([*prefix, "ip", "netns", "delete", "pod"])  # only the process leads to it now
    try:
        yield
    finally:
        process.kill()
        eventually(lambda: device in guest.call("listdir", "/sys/class/infiniband"))
