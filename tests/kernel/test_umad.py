"""Opening a real umad device. Soft-RoCE has one, and like a virtual function it has no queue pair 0.

Only the port's description is made up, so that the exporter takes it for InfiniBand.
"""

from harness.guest import UNPRIVILEGED
from harness.waiting import eventually

PORT = {"link_layer": "InfiniBand", "state": "4: ACTIVE", "lid": "0x1", "sm_lid": "0x1", "pkeys/0": "0xffff"}
FILES = {"infiniband_mad/abi_version": "5", "infiniband/rxe0/device/physfn/vendor": "0x15b3",
         **{f"infiniband/rxe0/ports/1/{name}": text for name, text in PORT.items()}}


def test_each_obstacle_is_named_and_passed_without_a_restart(guest, start):
    sysfs = guest.new_path("sys")
    for name, text in FILES.items():
        (sysfs / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (sysfs / "class" / name).write_text(text)
    guest.add_rxe("rxe0")
    guest.run("modprobe ib_umad; cd /dev/infiniband; chmod 0 umad0; mv umad0 away")
    exporter = start("--collector.disable-defaults", "--collector.fabric", "--path.sysfs", sysfs,
                     config={"collectors": {"fabric": {"interval": "200ms"}}}, prefix=UNPRIVILEGED)

    eventually(lambda: exporter.log_lines("No such file or directory; .* give a container /dev/infiniband"))
    guest.run("mv /dev/infiniband/away /dev/infiniband/umad0")
    eventually(lambda: exporter.log_lines("umad device of rxe0/1: Permission denied; run as root"))
    guest.run("chmod 666 /dev/infiniband/umad0")
    eventually(lambda: exporter.log_lines("rxe0/1 may not send .* it is a virtual function"))
