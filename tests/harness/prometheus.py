"""A real Prometheus on loopback."""

import json
from urllib.parse import urlencode

from harness.exporter import ThisMachine, write_config
from harness.loopback import answers, request
from harness.metrics import Sample
from harness.waiting import eventually


def job(name, *addresses, interval="1s", **settings):
    """One entry of scrape_configs."""
    return {"job_name": name, "scrape_interval": interval, "scrape_timeout": interval,
            "static_configs": [{"targets": list(addresses)}], **settings}


class Prometheus:
    """A context manager. `settings` are further top-level keys of its configuration, such as rule_files."""

    def __init__(self, directory, *jobs, **settings):
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory
        self.address, _ = ThisMachine().new_address()
        write_config(directory / "prometheus.yaml",
                     {"global": {"evaluation_interval": "1s"}, "scrape_configs": jobs, **settings})

    def __enter__(self):
        log = self._directory / "prometheus.log"
        self._process = ThisMachine().spawn(
            ["prometheus", f"--config.file={self._directory}/prometheus.yaml",
             f"--storage.tsdb.path={self._directory}/data", f"--web.listen-address={self.address}",
             "--scrape.discovery-reload-interval=100ms"], log)
        try:
            eventually(lambda: self._process.poll() is not None or answers(self.address, "/-/ready"))
            assert self._process.poll() is None, log.read_text()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def api(self, path, **parameters):
        reply = json.loads(request(self.address, f"/api/v1/{path}?{urlencode(parameters)}").body)
        if reply["status"] != "success":
            raise RuntimeError(f"{path} {parameters}: {reply}")
        return reply["data"]

    def query(self, expression, **parameters):
        """The Samples of an instant vector."""
        return [Sample(series["metric"].pop("__name__", ""), series["metric"], float(series["value"][1]))
                for series in self.api("query", query=expression, **parameters)["result"]]

    def value(self, expression, **parameters):
        """The value of the one series in the answer, or None if it is empty."""
        samples = self.query(expression, **parameters)
        assert len(samples) <= 1, samples
        return samples[0].value if samples else None

    def history(self, selector, window="1h"):
        """The (time, value) pairs that are stored for one series."""
        result = self.api("query", query=f"{selector}[{window}]")["result"]
        assert len(result) <= 1, result
        return [(time, float(value)) for series in result for time, value in series["values"]]

    def wait_for_scrapes(self, count=1):
        """Waits until every target has had that many more good scrapes."""
        def total():
            return self.value("min(sum_over_time(up[1h]))") or 0

        before = total()
        eventually(lambda: total() >= before + count, timeout=60 + 15 * count, pause=0.25)
