"""Free ports and HTTP on this machine's loopback interface."""

import http.client
import random
import socket
from dataclasses import dataclass

_claims = []


def free_port():
    """A port that no other test run will take, from below the range that the kernel gives to clients."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0rdma-exporter-tests-{port}")
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
            continue
        _claims.append(claim)
        return port


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def request(address, path, headers=None, method="GET", timeout=60):
    connection = http.client.HTTPConnection(address, timeout=timeout)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())
    finally:
        connection.close()


def answers(address, path):
    try:
        return request(address, path, timeout=2).status == 200
    except (OSError, http.client.HTTPException):
        return False
