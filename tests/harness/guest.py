"""A real kernel with soft-RoCE in QEMU (tests/lab/guest), driven from this machine."""

import itertools
import json
import os
import re
import select
import signal
import subprocess
import threading

from harness import ROOT
from harness.loopback import free_port
from harness.rxe import Driver, Rxe
from harness.waiting import eventually

# A command's prefix. It runs as this user, since without capabilities even root cannot read the test's files.
UNPRIVILEGED = ["setpriv", f"--reuid={os.getuid()}", "--bounding-set=-all", "--inh-caps=-all"]
_FIRST_PORT, _PORTS = 9879, 4


class GuestProcess:
    """As much of subprocess.Popen as the tests need. Signals go to the process's group."""

    def __init__(self, guest, pid, log):
        self._guest, self.pid, self.log = guest, pid, log

    def poll(self):
        return self._guest.call("poll", self.pid)

    def send_signal(self, number):
        self._guest.call("send_signal", self.pid, number)

    def wait(self):
        eventually(lambda: self.poll() is not None, timeout=120, pause=0.03)
        return self.poll()

    def kill(self):
        self.send_signal(signal.SIGKILL)
        self.wait()

    def wait_for_output(self, text, count=1):
        def seen():
            return self.log.read_text(errors="replace").count(text) >= count

        eventually(lambda: seen() or self.poll() is not None, timeout=300, pause=0.03)
        assert seen(), self.log.read_text(errors="replace")
        return self


class Guest:
    """A context manager that boots. The guest can write only to `directory` and its own /run and /var/log.

    This machine's other files are cached there, so whatever a test changes belongs in `directory`.
    """

    def __init__(self, directory, *options):
        directory.mkdir(parents=True, exist_ok=True)
        self.directory, self._options = directory, options
        self._forwards = {_FIRST_PORT + i: free_port() for i in range(_PORTS)}
        self._next_forward = itertools.cycle(self._forwards.items())
        self._numbers, self._hosts = itertools.count(1), itertools.cycle(range(1, 255))
        self._processes, self._lock = [], threading.Lock()

    def __enter__(self):
        forwards = [word for inside, outside in self._forwards.items()
                    for word in ("--forward", f"{outside}:{inside}")]
        self._qemu = subprocess.Popen(
            [ROOT / "tests/lab/guest", *forwards, "--share", self.directory, *self._options,
             "/usr/bin/python3", "-IS", ROOT / "tests/lab/agent.py"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        try:
            self.run('modprobe ib_core && insmod "$LAB_IMAGE/lab_counters.ko"')
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._qemu.terminate()
        self._qemu.communicate()
        console = (self.directory / "console.log").read_text(errors="replace")
        assert not re.search(r"BUG:|Oops|Kernel panic", console), console

    def call(self, function, *arguments):
        """Calls a function of tests/lab/agent.py."""
        with self._lock:
            print(json.dumps([function, *arguments], default=str), file=self._qemu.stdin, flush=True)
            ready, _, _ = select.select([self._qemu.stdout], [], [], 900)
            line = self._qemu.stdout.readline() if ready else ""
        reply = json.loads(line) if line.startswith("{") else {"error": f"the guest stopped: {line}"}
        if "error" in reply:
            raise RuntimeError(f"{function} {arguments}: {reply['error']}")
        return reply["result"]

    def run(self, command, check=True, timeout=180):
        """Runs a list of words, or a line of shell, and returns the CompletedProcess."""
        words = ["sh", "-ec", command] if isinstance(command, str) else [str(word) for word in command]
        result = subprocess.CompletedProcess(words, *self.call("run", words, timeout))
        assert not check or result.returncode == 0, result
        return result

    def rdma(self, words):
        """What iproute2's `rdma -j WORDS` says."""
        return json.loads(self.run(["rdma", "-j", *words.split()]).stdout or "[]")

    def cpu_seconds(self, pid):
        return self.call("cpu_seconds", pid)

    def read(self, path):
        return self.call("read", path)

    def write(self, path, text):
        self.call("write", path, str(text))

    def new_path(self, name):
        return self.directory / f"{name}-{next(self._numbers)}"

    def new_address(self):
        """The address to listen on in the guest, and the one at which the tests reach it."""
        inside, outside = next(self._next_forward)
        return f":{inside}", f"127.0.0.1:{outside}"

    def spawn(self, command, log=None, env=None, cgroup=None):
        """Starts a process, in the cgroup of that path if one is given."""
        if cgroup:
            self.call("makedirs", f"/sys/fs/cgroup{cgroup}", 0o755, True)
            command = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', f"/sys/fs/cgroup{cgroup}/cgroup.procs",
                       *command]
        log = log or self.new_path("log")
        pid = self.call("spawn", [str(word) for word in command], log, env or {})
        self._processes.append(GuestProcess(self, pid, log))
        return self._processes[-1]

    def add_rxe(self, name="rxe0", driver=Driver.WITH_SETS):
        address = f"192.0.2.{next(self._hosts)}"
        self.write("/sys/module/lab_counters/parameters/driver", driver.value)
        self.run(["add_rxe", name, address])
        return Rxe(self, name)

    def reset(self):
        """Ends what a test started and removes its devices, ready for the next."""
        devices = [Rxe(self, name) for name in self.call("listdir", "/sys/class/infiniband")]
        for name, query in re.findall(r"(\S+) queries (\S+)", self.read("/proc/lab_counters")):
            Rxe(self, name).delay(query, 0)
        for process in self._processes:
            process.send_signal(signal.SIGKILL)
        while self._processes:
            self._processes.pop().wait()
        for device in devices:
            device.remove()
