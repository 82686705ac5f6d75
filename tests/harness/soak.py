"""A long run: several scrapers check every reply while a test keeps changing the world."""

import itertools
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SECONDS = float(os.environ.get("SOAK_SECONDS", 15))
_FEWEST_ROUNDS = 6


class Soak:
    """No counter among those that `is_followed(sample)` may fall. Each scrape must pass `check(metrics)`.

    `read` reads a file of the machine on which the exporter runs.
    """

    def __init__(self, exporter, is_followed, check, read=lambda path: Path(path).read_text()):
        self._exporter, self._is_followed, self._check, self._read = exporter, is_followed, check, read
        self._ended = threading.Event()

    def run(self, change):
        """Calls `change(round)` for $SOAK_SECONDS. Each round must leave the world the same size."""
        usage, deadline = [], time.monotonic() + SECONDS
        with ThreadPoolExecutor() as pool:
            scrapers = [pool.submit(self._scrape, pause) for pause in (0.1, 0.3, 1)]
            try:
                for number in itertools.count():
                    change(number)
                    usage.append(self._usage())
                    is_over = time.monotonic() > deadline and len(usage) >= _FEWEST_ROUNDS
                    if is_over or any(scraper.done() for scraper in scrapers):
                        break
            finally:
                self._ended.set()
        scrapes = [scraper.result() for scraper in scrapers]
        print(f"{len(usage)} rounds, scrapes {scrapes}; from {usage[len(usage) // 3]} to {usage[-1]}")
        assert min(scrapes) > 1
        self._check_flat(usage)

    def _scrape(self, pause):
        last = {}
        for count in itertools.count():
            if self._ended.wait(pause):
                return count
            metrics = self._exporter.scrape()
            self._check(metrics)
            for sample in metrics:
                if metrics.types.get(sample.name) == "counter" and self._is_followed(sample):
                    series = (sample.name, *sample.labels.items())
                    assert sample.value >= last.get(series, 0), f"{series} fell"
                    last[series] = sample.value

    def _usage(self):
        status = self._read(f"/proc/{self._exporter.process.pid}/status")
        found = {name: int(re.search(rf"{name}:\s*(\d+)", status)[1]) for name in ("RssAnon", "Threads")}
        metrics = self._exporter.scrape()
        self._check(metrics)  # it may be the only scrape to see a series' last value
        return {**found, "descriptors": metrics.value("process_open_fds")}

    def _check_flat(self, usage):
        """A leak raises the floor, which passing peaks do not. The first third is the warm-up."""
        third = len(usage) // 3
        allowances = {"Threads": 1, "descriptors": 4}
        if not re.search("lib[at]san", self._read(f"/proc/{self._exporter.process.pid}/maps")):
            # In KiB: glibc's caches of freed blocks, one a thread, fill slowly. A sanitizer holds on to more.
            allowances["RssAnon"] = 512
        for name, allowance in allowances.items():
            middle, end = ([entry[name] for entry in part] for part in (usage[third:-third], usage[-third:]))
            assert min(end) <= max(middle[:1 + third // 4]) + allowance, f"{name} grows: {middle + end}"
