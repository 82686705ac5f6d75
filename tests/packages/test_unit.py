"""The tarball's service, with its user and sandbox, under a real systemd on a real kernel."""

import pytest

from harness import ROOT
from harness.guest import Guest
from harness.loopback import request
from harness.metrics import Metrics
from harness.pod_network import moved_into_a_pod
from harness.waiting import eventually

pytestmark = pytest.mark.tarball

DATA = "/usr/local/share/rdma-exporter"
CONFIG = "/etc/rdma-exporter/config.yaml"
DROP_INS = "/etc/systemd/system/rdma-exporter.service.d"


class Host:
    """A guest in which tests/lab/systemd runs."""

    def __init__(self, guest, tarball):
        self.guest = guest
        self.listen_address, self._address = guest.new_address()
        first = guest.spawn(["unshare", "--pid", "--fork", "--mount-proc", "--cgroup",
                             ROOT / "tests/lab/systemd", tarball], cgroup="/lab")
        pid = eventually(lambda: guest.read(f"/proc/{first.pid}/task/{first.pid}/children").strip())
        self.prefix = ["nsenter", f"--target={pid}", "--pid", "--mount", "--cgroup"]
        eventually(lambda: first.poll() is not None
                   or guest.run("test -S /run/systemd/private", check=False).returncode == 0,
                   timeout=180, pause=0.5)
        assert first.poll() is None, first.log.read_text()

    def run(self, line, check=True):
        return self.guest.run([*self.prefix, "sh", "-ec", line], check)

    def start(self, config="", drop_in=None):
        self.run(f"rm -rf {DROP_INS}; echo '{config}' >{CONFIG}")
        if drop_in:
            self.run(f"install -D -m 644 -t {DROP_INS} {DATA}/systemd/{drop_in}")
        self.run("systemctl daemon-reload; systemctl start rdma-exporter")

    def show(self, name):
        return self.run(f"systemctl show --value --property={name} rdma-exporter").stdout.strip()

    def value(self, name, **labels):
        return Metrics(request(self._address, "/metrics").body).value(name, **labels)


@pytest.fixture(scope="module")
def booted(tmp_path_factory, tarball):
    with Guest(tmp_path_factory.mktemp("guest")) as guest:
        guest.run("modprobe ib_uverbs; rdma system set netns exclusive")
        host = Host(guest, tarball)
        host.run(f"install -D -m 644 {DATA}/example.yaml {CONFIG}; systemd-sysusers rdma-exporter.conf;"
                 f"echo 'ARGS=\"--web.listen-address {host.listen_address}\"' >/etc/default/rdma-exporter")
        yield host


@pytest.fixture
def host(booted):
    yield booted
    booted.run("systemctl stop rdma-exporter")
    print(booted.run("cat /run/services.log; : >/run/services.log", check=False).stdout)
    assert booted.show("Result") == "success"


@pytest.fixture
def rxe(host):
    rxe = host.guest.add_rxe()
    yield rxe
    rxe.remove()


def test_it_is_ready_once_started_and_reads_with_no_privilege(host, rxe):
    rxe.add("send_err", 3)
    holder = rxe.hold("-q", 2, "-c", "trainer", prefix=host.prefix)
    host.start()
    assert host.value("rdma_exporter_build_info") == 1
    status = host.run(f"cat /proc/{host.show('MainPID')}/status").stdout
    assert "CapBnd:\t0000000000000000" in status and "Seccomp:\t2" in status and "Uid:\t0" not in status
    eventually(lambda: host.value("rdma_send_err_total") == 3)
    eventually(lambda: host.value("rdma_workload_resources", kind="qp", comm="trainer") == 2)
    eventually(lambda: host.value("rdma_resources_max", kind="qp"))  # through libibverbs and /dev/infiniband
    holder.kill()


def test_reload_applies_links_and_fails_on_a_bad_file(host, rxe):
    host.start(drop_in="links.conf")
    pid = host.show("MainPID")
    host.run(f"echo 'links: [{{match: rxe0, auto_mode: [type, pid]}}]' >{CONFIG}")
    host.run("systemctl reload rdma-exporter")
    eventually(lambda: rxe.auto_mode() == {"type", "pid"})

    assert host.run(f"echo nonsense >{CONFIG}; systemctl reload rdma-exporter", check=False).returncode != 0
    assert (host.show("ActiveState"), host.show("MainPID")) == ("active", pid)


def test_its_drop_in_lets_it_read_a_device_inside_a_pod(host, rxe):
    rxe.add("send_err", 5)
    with moved_into_a_pod(host.guest, rxe.name, host.prefix):
        host.start("devices: {other_namespaces: true}", drop_in="other-namespaces.conf")
        eventually(lambda: host.value("rdma_send_err_total") == 5)
        eventually(lambda: host.value("rdma_port_rate_bytes_per_second"))


def test_the_debs_scripts_start_restart_and_stop_it(host):
    def script(words):
        host.run(f"DPKG_MAINTSCRIPT_PACKAGE=rdma-exporter /run/debian/{words}")

    host.guest.run(["cp", "-r", ROOT / "deploy/debian", "/run"])
    # Debian's helpers look for the unit here. The guest must not inherit the policy-rc.d of the shared root.
    host.run(f": >{CONFIG}; cp /usr/local/lib/systemd/system/* /etc/systemd/system;"
             "mount -t tmpfs none /var/lib/systemd;"
             "test ! -e /usr/sbin/policy-rc.d || mount --bind /dev/null /usr/sbin/policy-rc.d")
    script("postinst configure")
    assert (host.show("UnitFileState"), host.show("ActiveState")) == ("enabled", "active")
    pid = host.show("MainPID")
    script("prerm upgrade")
    script("postinst configure")
    assert host.show("MainPID") not in (pid, "0")
    script("prerm remove")
    assert host.show("ActiveState") == "inactive"


def test_the_udev_rule_opens_the_fabric_to_the_service(host, rxe):
    can_open = ("setpriv --reuid=rdma-exporter --regid=rdma-exporter --clear-groups "
                "sh -c ': <>/dev/infiniband/umad0'")
    host.guest.run("modprobe ib_umad")
    assert host.run(can_open, check=False).returncode != 0
    host.run(f"cp {DATA}/systemd/*.rules /etc/udev/rules.d; udevadm test /sys/class/infiniband_mad/umad0")
    host.run(can_open)
