"""Trees laid out as the kernel lays out sysfs, for --path.sysfs."""

import os
import shutil
from pathlib import Path

STANDARD_TRAFFIC = """port_xmit_data port_rcv_data port_xmit_packets port_rcv_packets unicast_xmit_packets
    unicast_rcv_packets multicast_xmit_packets multicast_rcv_packets port_xmit_wait""".split()
STANDARD_ERRORS = """symbol_error link_error_recovery link_downed port_rcv_errors VL15_dropped
    port_rcv_remote_physical_errors port_rcv_switch_relay_errors port_xmit_discards
    port_xmit_constraint_errors port_rcv_constraint_errors local_link_integrity_errors
    excessive_buffer_overrun_errors""".split()
MLX5_COUNTERS = """rx_write_requests rx_read_requests rx_atomic_requests rx_dct_connect out_of_buffer
    out_of_sequence duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err
    local_ack_timeout_err resp_local_length_error resp_cqe_error req_cqe_error req_remote_invalid_request
    req_remote_access_errors resp_remote_access_errors resp_cqe_flush_error req_cqe_flush_error
    roce_adp_retrans roce_adp_retrans_to roce_slow_restart roce_slow_restart_cnps roce_slow_restart_trans
    rx_icrc_encapsulated""".split()


class Folder:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Sets {relative path: value}; None removes the file.

        As in sysfs, a reader that keeps a file open sees the new value, and never an empty file.
        """
        for name, value in files.items():
            path = self.path / name
            if value is None:
                path.unlink(missing_ok=True)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            text = (value if isinstance(value, bytes) else os.fsencode(str(value))) + b"\n"
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o644), "wb", buffering=0) as file:
                file.write(text.ljust(os.path.getsize(path), b"\n"))
                file.truncate(len(text))
        return self

    def block(self, name):
        """Makes a file whose reader waits for ever, as on stuck firmware."""
        os.mkfifo(self.path / ".new")
        (self.path / ".new").rename(self.path / name)

    def unblock(self, name, value):
        """Answers the reader that waits, and makes the file an ordinary one again."""
        with open(os.open(self.path / name, os.O_WRONLY | os.O_NONBLOCK), "w") as pipe:
            self.write({".new": value})
            (self.path / ".new").rename(self.path / name)
            print(value, file=pipe)

    def refuse(self, name):
        """Makes a file that opens, but whose read fails with EINVAL, as when firmware refuses a query."""
        (self.path / name).unlink(missing_ok=True)
        (self.path / name).symlink_to("/proc/self/ns/uts")


class Port(Folder):
    def counters(self, **values):
        return self.write({f"counters/{name}": value for name, value in values.items()})

    def hw_counters(self, **values):
        return self.write({f"hw_counters/{name}": value for name, value in values.items()})


class Device(Folder):
    def add_port(self, number=1, **files):
        return self.port(number).write({"state": "4: ACTIVE", "phys_state": "5: LinkUp",
                                        "rate": "100 Gb/sec (4X EDR)", "link_layer": "InfiniBand", **files})

    def port(self, number=1):
        return Port(self.path / "ports" / str(number))


class Sysfs(Folder):
    def __init__(self, path):
        super().__init__(path)
        self._made = 0

    def flags(self):
        return ["--path.sysfs", self.path]

    @staticmethod
    def config(settings=None):
        """`settings`, with netlink off so that this machine's own devices stay out."""
        settings = settings or {}
        return {**settings, "devices": {"netlink": False, **settings.get("devices", {})}}

    def _link(self, name):
        return self.path / "class" / "infiniband" / name

    def device(self, name):
        return Device(self._link(name).resolve(strict=True))

    def add_device(self, name, pci=None, fill=lambda device: None, **files):
        """A device with no ports, on the PCI function `pci` or virtual. It appears after `fill(device)`."""
        self._made += 1
        parent = self.path / "devices" / (f"pci0000:00/{pci}" if pci else "virtual")
        device = Device(parent / "infiniband" / name)
        (device.path / "ports").mkdir()
        if pci:
            (device.path / "device").symlink_to(f"../../../{pci}")
            Folder(parent).write({"current_link_speed": "32.0 GT/s PCIe", "max_link_speed": "32.0 GT/s PCIe",
                                  "current_link_width": 16, "max_link_width": 16, "numa_node": 0})
            (parent / "subsystem").unlink(missing_ok=True)
            (parent / "subsystem").symlink_to(os.path.relpath(Folder(self.path / "bus/pci").path, parent))
        guid = f"0200:00ff:fe00:{self._made:04x}"
        device.write({"node_type": "1: CA", "node_guid": guid, "sys_image_guid": guid, "fw_ver": "1.2.3",
                      "node_desc": f"host {name}", **files})
        fill(device)
        self._publish(name, device.path)
        return device

    def _publish(self, name, path):
        self._link(name).parent.mkdir(parents=True, exist_ok=True)
        self._link(name).symlink_to(os.path.relpath(path, self._link(name).parent))

    def remove_device(self, name):
        path = self.device(name).path
        self._link(name).unlink()
        shutil.rmtree(path)

    def rename_device(self, name, new_name):
        path = self.device(name).path
        self._link(name).unlink()
        self._publish(new_name, path.rename(path.with_name(new_name)))

    def add_mlx5(self, name, pci=None, **port_files):
        """A ConnectX-7 with one port. Its counters differ from each other, and from other adapters'."""
        number = self._made + 1

        def fill(device):
            port = device.add_port(**{"rate": "400 Gb/sec (4X NDR)", "lid": hex(number), "sm_lid": "0x1",
                                      **port_files})
            port.counters(**{counter: 7 ** (17 - i) + number for i, counter in enumerate(STANDARD_TRAFFIC)})
            port.counters(**{counter: (i + number) % 14 for i, counter in enumerate(STANDARD_ERRORS)})
            port.hw_counters(lifespan=10, **{counter: 1000 * i + number
                                             for i, counter in enumerate(MLX5_COUNTERS)})

        return self.add_device(name, pci or f"0000:{number:02x}:00.0", fill, hca_type="MT4129",
                               board_id="MT_0000000001", fw_ver="28.40.1000")

    def function(self, pci):
        return Folder(self.path / "devices/pci0000:00" / pci)

    def add_virtual_function(self, name, pci, physical_pci, **port_files):
        (self.function(pci).path / "physfn").symlink_to(f"../{physical_pci}")
        return self.add_mlx5(name, pci, **port_files)

    def add_netdev(self, name, pci=None, members=(), **files):
        """A network interface on the PCI function `pci`, or a bond of `members`."""
        netdev = Folder((self.function(pci).path if pci else self.path / "devices/virtual") / "net" / name)
        netdev.write({"carrier_changes": 0, "dev_port": 0, **files})
        links = Folder(self.path / "class/net").path
        if pci:
            (netdev.path / "device").symlink_to(f"../../../{pci}")
        for member in members:
            netdev.write({"bonding/mode": "802.3ad 4"})
            (netdev.path / f"lower_{member}").symlink_to(links / member)
            (links / member / "master").symlink_to(netdev.path)
        (links / name).symlink_to(netdev.path)
        return netdev

    def add_gpu_host(self):
        """Eight InfiniBand rails and one bonded Ethernet adapter."""
        for rail in range(8):
            self.add_mlx5(f"mlx5_{rail}")
        self.add_mlx5("mlx5_bond_0", rate="200 Gb/sec (2X NDR)", link_layer="Ethernet", lid="0x0",
                      sm_lid="0x0")
        return self
