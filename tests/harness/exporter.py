"""The real binary: build/rdma-exporter, or the one that $RDMA_EXPORTER names."""

import json
import logging
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import ROOT
from harness.loopback import answers, free_port, request
from harness.measure import cpu_seconds
from harness.metrics import Metrics
from harness.waiting import eventually

BINARY = Path(os.environ.get("RDMA_EXPORTER", ROOT / "build" / "rdma-exporter")).resolve()
_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


def _check_for_sanitizer_report(log):
    assert not _SANITIZER_REPORT.search(log), log


class ThisMachine:
    """Where an exporter runs. The other such place is harness.guest.Guest."""

    def new_address(self):
        """The address to listen on, and the one at which the tests reach it."""
        return (f"127.0.0.1:{free_port()}",) * 2

    def cpu_seconds(self, pid):
        return cpu_seconds(pid)

    def spawn(self, command, log, env=None):
        with open(log, "ab") as output:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                    env={**os.environ, **(env or {})})


def run(*arguments, prefix=(), env=None, timeout=120):
    """Runs the binary to its end, as for `once` or `check-config`, and returns the CompletedProcess."""
    result = subprocess.run([*map(str, prefix), BINARY, *map(str, arguments)], capture_output=True,
                            encoding="utf-8", timeout=timeout, env={**os.environ, **(env or {})})
    _check_for_sanitizer_report(result.stderr)
    assert result.returncode >= 0, f"killed by signal {-result.returncode}: {result.stderr}"
    return result


def write_config(path, config):
    """`config` is YAML as text or bytes, or a dictionary."""
    text = json.dumps(config, indent=2) if isinstance(config, dict) else config
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


class Exporter:
    """A daemon that keeps its files in `directory`. As a context manager it starts, and must end cleanly.

    `prefix` is a command that execs the binary, such as ["setpriv", ...]. `env` is added to the environment.
    """

    def __init__(self, directory, *arguments, config=None, prefix=(), env=None, machine=ThisMachine()):
        directory.mkdir(parents=True, exist_ok=True)
        self.config_file, self._log_file = directory / "config.yaml", directory / "exporter.log"
        self._machine, self._env, self.process = machine, env, None
        listen_address, self.address = machine.new_address()
        write_config(self.config_file, config or "")
        self._command = [str(word) for word in (*prefix, BINARY, "--web.listen-address", listen_address,
                                                "--config.file", self.config_file, *arguments)]

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        logging.info("%s:\n%s", self._log_file, self.log())  # pytest shows it on a failure
        if self.process:
            self.stop()

    def start(self, is_up=None):
        """Waits for /healthz, or for `is_up()`."""
        is_up = is_up or (lambda: answers(self.address, "/healthz"))
        self.process = self._machine.spawn(self._command, self._log_file, self._env)
        try:
            eventually(lambda: self.process.poll() is not None or is_up(), pause=0.03)
            assert self.process.poll() is None, f"exited with {self.process.poll()}: {self.log()}"
        except BaseException:
            self.process.kill()
            raise
        return self

    def stop(self, how=signal.SIGTERM):
        process, self.process = self.process, None
        process.send_signal(how)
        try:
            eventually(lambda: process.poll() is not None, pause=0.02)
        finally:
            process.kill()
        _check_for_sanitizer_report(self.log())
        assert process.poll() == 0, f"exited with {process.poll()}: {self.log()}"

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def paused(self):
        """Whatever happens meanwhile falls between two polls."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def reload(self, config=None):
        """Sends SIGHUP, and returns the line in which the daemon says how the reload went."""
        if config is not None:
            write_config(self.config_file, config)
        before = len(self.log_lines("reload"))
        self.process.send_signal(signal.SIGHUP)
        return eventually(lambda: self.log_lines("reload")[before:])[-1]

    def get(self, path, headers=None, **options):
        return request(self.address, path, headers, **options)

    def scrape(self, *collectors, timeout=20):
        """Scrapes as Prometheus does with that scrape timeout. Within `min_interval` the values are old."""
        query = "&".join(f"collect[]={name}" for name in collectors)
        response = self.get("/metrics" + (query and f"?{query}"),
                            {"X-Prometheus-Scrape-Timeout-Seconds": str(timeout)})
        assert response.status == 200, response.body
        return Metrics(response.body)

    def fresh(self, *collectors):
        """A scrape in which the named collectors, or all, have succeeded in a poll begun after this call."""
        def finished(metrics):
            return metrics.by("collector", "rdma_scrape_collector_last_success_timestamp_seconds")

        metrics = self.scrape(*collectors)
        for _ in range(2):  # the first to finish may have begun before the call
            old = finished(metrics)
            metrics = self.until(
                lambda new: all(finished(new).get(name) != old.get(name) for name in collectors or old),
                *collectors)
        return metrics

    def until(self, check, *collectors, timeout=60, wait=20):
        """Scrapes, with the scrape timeout `wait`, until `check(metrics)` is true. Returns those metrics."""
        metrics = None

        def attempt():
            nonlocal metrics
            try:
                metrics = self.scrape(*collectors, timeout=wait)
            except AssertionError as error:
                raise RuntimeError("a bad scrape is not retried") from error
            return check(metrics)

        try:
            eventually(attempt, timeout)
        except AssertionError:
            print("-- the last scrape", re.sub(r"(?m)^#.*\n", "", metrics.text)[:20000], sep="\n")
            raise
        return metrics

    def log(self):
        return self._log_file.read_text(errors="replace")

    def log_lines(self, pattern):
        return [line for line in self.log().splitlines() if re.search(pattern, line, re.IGNORECASE)]

    def threads(self):
        return len(os.listdir(f"/proc/{self.process.pid}/task"))


def eager(*collectors, **settings):
    """A configuration under which each scrape polls these collectors, so that a test need not wait."""
    return {"collectors": {name: {"min_interval": "0s"} for name in collectors}, **settings}
