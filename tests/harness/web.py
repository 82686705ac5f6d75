"""Certificates, password hashes and an exporter with a --web.config.file."""

import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import bcrypt

from harness.exporter import Exporter, write_config


@dataclass
class Identity:
    cert: Path
    key: Path

    @classmethod
    def make(cls, path, issuer=None, names="IP:127.0.0.1", is_authority=False, key_type="ec"):
        """Writes `path`.crt and `path`.key. With no issuer it signs itself."""
        made = cls(path.with_suffix(".crt"), path.with_suffix(".key"))
        subprocess.run(
            ["openssl", "req", "-x509", "-noenc", "-days", "2", "-subj", f"/CN={path.name}",
             "-newkey", key_type, *(["-pkeyopt", "ec_paramgen_curve:P-256"] if key_type == "ec" else []),
             "-addext", f"basicConstraints=CA:{str(is_authority).lower()}",
             *(["-addext", f"subjectAltName={names}"] if names else []),
             *(["-CA", issuer.cert, "-CAkey", issuer.key] if issuer else []),
             "-out", made.cert, "-keyout", made.key], check=True, capture_output=True)
        return made

    def for_curl(self):
        return ["--cert", self.cert, "--key", self.key]


def hashed(password, cost=4, prefix=b"2b"):
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(cost, prefix)).decode()


def replace(path, config):
    """Changes a file in one step, as Kubernetes and configuration managers do."""
    os.replace(write_config(path.with_suffix(".new"), config), path)


class SecuredExporter(Exporter):
    def __init__(self, directory, web_config_file, *arguments, **options):
        super().__init__(directory, "--web.config.file", web_config_file, *arguments, **options)

    def start(self):
        return super().start(is_up=lambda: self.log_lines("listening"))

    def connect(self):
        host, port = self.address.split(":")
        return socket.create_connection((host, port), timeout=60)
