"""The release packages, and containers to install them in. buildah needs root here, but no daemon."""

import os
import subprocess
from pathlib import Path

from harness import ROOT
from harness.exporter import Exporter

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rdma-exporter"
# As scripts/test builds, so that ccache has every object.
BUILD_OPTION = "-DWARNINGS_AS_ERRORS=ON"
AS_ROOT = ["sudo"] if os.geteuid() else []


def output(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True,
                          stdin=subprocess.DEVNULL, timeout=1800, **options).stdout.strip()


def release(kind, *options):
    return Path(output(ROOT / "scripts/release", kind, *options))


def minimal_debian():
    """A tar file that stands in for debian:12-slim."""
    archive = CACHE / "bookworm.tar"
    if not archive.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        output(*AS_ROOT, "mmdebstrap", "--quiet", "--variant=minbase", "--format=tar", "bookworm",
               f"{archive}.part")
        Path(f"{archive}.part").rename(archive)
    return archive


class Buildah:
    """Keeps its images and containers in `directory`."""

    def __init__(self, directory):
        self._command = [*AS_ROOT, "env", "BUILDAH_ISOLATION=chroot", "buildah", "--storage-driver=vfs",
                         f"--root={directory}/root", f"--runroot={directory}/run"]

    def __call__(self, *arguments):
        return output(*self._command, *arguments)

    def prefix(self, container, *folders):
        """For a command in the container, which sees `folders` read-only under their own names."""
        volumes = [f"--volume={folder}:{folder}:ro" for folder in folders]
        return [*self._command, "run", *volumes, container, "--"]


class InstalledExporter(Exporter):
    """A daemon that `command` starts, in place of the built one."""

    def __init__(self, directory, command, *arguments, **options):
        super().__init__(directory, *arguments, **options)
        self._command[:1] = map(str, command)

    def stop(self):
        """Signals the daemon itself, as buildah would answer SIGTERM by killing it."""
        pid = self.process.pid
        while children := "".join(map(Path.read_text, Path(f"/proc/{pid}/task").glob("*/children"))):
            pid = int(children.split()[0])
        output(*AS_ROOT, "sh", "-c", f"kill {pid}")
        self.process.wait(timeout=60)
        super().stop()
