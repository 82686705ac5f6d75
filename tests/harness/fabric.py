"""A simulated InfiniBand fabric (tests/lab/fabric), and the standard tools as witnesses on it."""

import os
import re
import signal
import struct
import subprocess
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

from harness import ROOT
from harness.exporter import BINARY

LAB = ROOT / "tests" / "lab"
MAD_DELAY = BINARY.parent / "tests" / "libmad_delay.so"

Mads = namedtuple("Mads", "discovery identity gets sets")
CableEnd = namedtuple("CableEnd", "name port lid link far_name far_port far_lid")


class Fabric:
    """A context manager. `size` is small, medium, large or a topology file; see tests/lab/fat_tree.

    A command that follows `prefix` runs on host1. The simulator takes ten such commands at a time.
    """

    def __init__(self, size="small", keep_sm=False):
        self._command = [LAB / "fabric", *(["--keep-sm"] if keep_sm else []), size,
                         "sh", "-c", "env -u LD_PRELOAD; echo READY; read -r _ || true"]

    def __enter__(self):
        self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                         text=True)
        self._env = {}
        for line in self._process.stdout:
            if line == "READY\n":
                break
            name, _, value = line.rstrip("\n").partition("=")
            if name.startswith(("FABRIC", "SIM_", "IBSIM_", "UMAD2SIM", "ASAN_", "TSAN_")):
                self._env[name] = value
        else:
            raise RuntimeError(f"the fabric did not start: status {self._process.wait()}")
        self.directory = Path(self._env["FABRIC_DIR"])
        return self

    def __exit__(self, *exception):
        self._process.communicate()

    @property
    def prefix(self):
        return self._prefix([self._env["UMAD2SIM"]])

    def measuring_prefix(self, count_file, round_trip_us=0):
        """As `prefix`, with a delay, and with the MADs counted for `read_mads(count_file)`."""
        assert MAD_DELAY.exists(), "build the target mad_delay"
        return self._prefix([MAD_DELAY, self._env["UMAD2SIM"]], f"MAD_COUNT_FILE={count_file}",
                            f"MAD_RTT_US={round_trip_us}")

    def _prefix(self, preload, *settings):
        return ["env", "-C", str(self.directory), f"LD_PRELOAD={':'.join(map(str, preload))}",
                f"PATH={os.environ['PATH']}:/usr/sbin", *map("=".join, self._env.items()), *settings]

    def _lab(self, *arguments):
        return subprocess.run([LAB / "fabric", *arguments], env={**os.environ, **self._env}, check=True,
                              stdout=subprocess.PIPE, text=True).stdout

    def console(self, *lines):
        return self._lab("--console", *lines)

    @contextmanager
    def frozen(self):
        """Meanwhile nothing comes back, not even a timeout. The replies come afterwards."""
        simulator = int(self._env["SIM_PID"])
        os.kill(simulator, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(simulator, signal.SIGCONT)

    def forget_clients(self):
        """Frees the places, all but the first, that commands keep if they end without their destructors."""
        self.console(*(f"X {place}" for place in range(1, 10)))

    def sweep(self):
        """One sweep of the subnet manager, as a link needs before it carries traffic."""
        self._lab("--sweep")

    def make_busy(self):
        """Sets PortXmitWait to 1 everywhere, so that ibqueryerrors skips no switch."""
        self._lab("--busy")

    def set_counter(self, node, port, field, value):
        answer = self.console(f'PerformanceSet "{node}"[{port}] {field}={value}')
        assert "has been set" in answer, answer

    def run(self, *command):
        return subprocess.run([*self.prefix, *map(str, command)], check=True, capture_output=True, text=True,
                              timeout=120).stdout

    def cable_ends(self):
        """What ibnetdiscover finds."""
        end = r"\w\w +(\d+) +(\d+) 0x\w+"
        pattern = rf"(?m)^{end} (\w+) (\w+) - {end} \( '(.*)' - '(.*)' \)$"
        return {CableEnd(name, port, lid, width + speed, far_name, far_port, far_lid)
                for lid, port, width, speed, far_lid, far_port, name, far_name
                in re.findall(pattern, self.run("ibnetdiscover", "--ports"))}

    def perfquery(self, lid, port, *options):
        return {name: int(value) for name, value
                in re.findall(r"(?m)^(\w+):\.+(\d+)$", self.run("perfquery", *options, lid, port))}


def read_mads(count_file):
    return Mads(*struct.unpack("4Q", Path(count_file).read_bytes()))


def guid(name):
    """Of a node of the small fabric."""
    kind, number = re.fullmatch(r"(\D+)(\d+)", name).groups()
    base, lid_before = {"host": (0x100000, 0), "leaf": (0x200000, 24), "spine": (0x200000, 30)}[kind]
    return f"0x02{base + 16 * (lid_before + int(number)):014x}"


def port_counter(metrics, node, port, name):
    kind = "hca" if node.startswith("host") else "switch"
    return metrics.value(f"infiniband_{kind}_port_{name}_total", guid=guid(node), port=port)


def exported_cable_ends(metrics):
    """In the form of Fabric.cable_ends."""
    ends = set()
    for kind in ("switch", "hca"):
        lids = {node["guid"]: node.get("lid") for _, node, _ in metrics.select(f"infiniband_{kind}_info")}
        links = {(port["guid"], port["port"]): port.get("width", "") + port.get("speed", "")
                 for _, port, _ in metrics.select(f"infiniband_{kind}_port_info")}
        for _, end, _ in metrics.select(f"infiniband_{kind}_uplink_info"):
            ends.add(CableEnd(end[kind], end["port"], lids[end["guid"]], links[end["guid"], end["port"]],
                              end["uplink"], end["uplink_port"], end.get("uplink_lid")))
    return ends
