"""dump_sets.py INDEX...: prints the CPU seconds that the kernel takes to dump these devices' counter sets.

The replies are not parsed, so this is the least that any reader of the sets can cost.
"""

import socket
import struct
import sys
import time

NETLINK_RDMA, STAT_GET, REQUEST_DUMP, DONE = 20, 5 << 10 | 17, 0x301, 3
DEV_INDEX, PORT_INDEX, STAT_RES, RES_QP = 1, 3, 75, 19


def dump(connection, device):
    attributes = b"".join(struct.pack("HHI", 8, name, value)
                          for name, value in ((DEV_INDEX, device), (PORT_INDEX, 1), (STAT_RES, RES_QP)))
    connection.send(struct.pack("IHHII", 16 + len(attributes), STAT_GET, REQUEST_DUMP, 0, 0) + attributes)
    while struct.unpack_from("H", reply := connection.recv(32768), 4)[0] != DONE:
        assert struct.unpack_from("H", reply, 4)[0] == STAT_GET, reply
    assert struct.unpack_from("i", reply, 16)[0] == 0, reply


with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_RDMA) as rdma:
    devices = list(map(int, sys.argv[1:]))
    dump(rdma, devices[0])  # the kernel learns the buffer's size from the first read
    began = time.process_time()
    for index in devices:
        dump(rdma, index)
    print(time.process_time() - began)
