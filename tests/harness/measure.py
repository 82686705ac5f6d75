"""What the benchmarks measure with, and how they report."""

import ctypes
import re
import resource
import time
from pathlib import Path


def cpu_seconds(pid):
    """The CPU time of a process of this machine, to the nanosecond and with its ended threads.

    For 0, that of all the commands that have ended.
    """
    if pid == 0:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


def resident_mib(pid, peak=False):
    field = "VmHWM" if peak else "VmRSS"
    return int(re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def print_table(method, header, rows):
    print(f"{method}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
