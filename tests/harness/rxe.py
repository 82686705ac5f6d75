"""A soft-RoCE device in the guest, and the controls that tests/lab/counters gives it."""

import enum
from collections import namedtuple

from harness.waiting import eventually

CounterSet = namedtuple("CounterSet", "id thread qp_type")
_QP_TYPES = {"2": "RC", "3": "UC", "4": "UD"}


class Driver(enum.Enum):
    PLAIN = 0  # rxe as it is: it cannot bind, and has none of the controls below
    WITH_SETS = 1  # plus per-QP sets and the optional cc_* counters
    LIKE_MLX5 = 2  # plus mlx5's counters, of which most have 32 bits


class Rxe:
    def __init__(self, guest, name):
        self._guest, self.name = guest, name

    def netdev(self):
        return self._guest.read(f"/sys/class/infiniband/{self.name}/parent").strip()

    def remove(self):
        self._guest.run(["ip", "link", "delete", self.netdev()])
        eventually(lambda: self.name not in self._guest.call("listdir", "/sys/class/infiniband"))

    def rename(self, name):
        self._guest.run(["rdma", "dev", "set", self.name, "name", name])
        self.name = name

    def statistics(self):
        """The port's counters, according to iproute2."""
        [link] = self._guest.rdma(f"statistic show link {self.name}/1")
        return {name: value for name, value in link.items() if name not in ("ifindex", "ifname", "port")}

    def set_auto_mode(self, criteria):
        """`criteria` is "type,pid", "type", "pid" or "off"."""
        words = ["off"] if criteria == "off" else [criteria, "on"]
        self._guest.run(["rdma", "statistic", "qp", "set", "link", f"{self.name}/1", "auto", *words])

    def auto_mode(self):
        """The criteria that are on, according to iproute2."""
        [link] = self._guest.rdma(f"statistic qp mode link {self.name}/1")
        return {criterion for criterion in ("type", "pid") if criterion in link["mode"]}

    def optional_counters(self):
        """Those that are on, according to iproute2."""
        shown = self._guest.rdma(f"statistic mode link {self.name}/1")
        return {name for link in shown for name in link.get("optional-counters", [])}

    def hold(self, *options, prefix=(), cgroup=None):
        """Starts tests/lab/hold_qps.c on this device, and waits until it has made its objects."""
        command = [*prefix, "hold_qps", *options, self.name]
        return self._guest.spawn(command, cgroup=cgroup).wait_for_output("ready")

    def send_traffic(self, messages=200):
        """Real RDMA writes from this device to itself."""
        command = ["ib_write_bw", "-d", self.name, "-x", 1, "-F", "-s", 4096, "-n", messages]
        server = self._guest.spawn(command)
        eventually(lambda: f":{18515:04X} 00000000:0000 0A" in self._guest.read("/proc/net/tcp"))
        self._guest.run([*command, "127.0.0.1"])
        assert server.wait() == 0

    def _command(self, *words):
        self._guest.write("/proc/lab_counters", " ".join(map(str, (self.name, *words))))

    def _state(self, kind):
        lines = map(str.split, self._guest.read("/proc/lab_counters").splitlines())
        return [words[2:] for words in lines if words[:2] == [self.name, kind]]

    def sets(self):
        """The live CounterSets, each with the thread that bound its first QP."""
        return [CounterSet(int(id), int(thread), _QP_TYPES[type]) for id, thread, type in self._state("set")]

    def add(self, counter, amount, set_id=0):
        """Changes a counter of a set, or the port's own. Each starts from 0."""
        self._command("add", set_id, counter, amount)

    def flow(self, counter, per_second, set_id=0):
        """Makes a counter rise steadily with the guest's clock."""
        self._command("flow", set_id, counter, per_second)

    def limit_sets(self, count):
        self._command("max_sets", count)

    def claim_max_srq(self, number):
        self._command("max_srq", number)

    def queries(self):
        """How often the driver has been asked, by query: "port", "set", "qp", "link" and "context"."""
        return {query: int(count) for query, count in self._state("queries")}

    def fail(self, query, failing=True):
        self._command("fail", query, int(failing))

    def delay(self, query, seconds):
        self._command("delay", query, round(seconds * 1000))

    def hang(self, query):
        """Blocks such queries, uninterruptibly, until delay(query, 0)."""
        self._command("delay", query, -1)
