"""rate() on a real Prometheus against a flow that the kernel's clock drives.

All times are a third of the usual: these are 15 s scrapes, a 1 min window and a read that takes a second.
"""

import time

from harness.prometheus import job
from harness.rxe import Driver
from harness.waiting import eventually

SCRAPE, WINDOW, READ = 5, 20, 1 / 3
SCHEDULE = {"interval": "12s", "min_interval": "333ms"}
ROUNDS = 10
FLOW = 10**6
STEADY, WRAPPING = "rdma_rx_read_requests_total", "rdma_rx_write_requests_total"  # both have 32 bits


def scrape_in_step(exporter, first):
    """A second scraper. Unlike a second Prometheus, it can be placed where the rests between polls end."""
    samples = []
    for number in range(ROUNDS):
        moment = first + number * SCRAPE + (0.15 if number % 2 else -0.15)
        time.sleep(max(0, moment - time.time()))
        samples.append((time.time(), exporter.scrape(timeout=SCRAPE).value(STEADY)))
    return samples


def test_rate_is_within_3_percent_for_two_scrapers_of_a_slow_source(guest, start, start_prometheus):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.delay("port", READ)
    rxe.flow("rx_read_requests", FLOW)
    exporter = start("--collector.disable-defaults", "--collector.ports", "--collector.hw_counters",
                     config={"collectors": {"ports": SCHEDULE, "hw_counters": SCHEDULE}})
    prometheus = start_prometheus(job("rdma", exporter.address, interval=f"{SCRAPE}s"))
    prometheus.wait_for_scrapes(2)
    began, _ = prometheus.history("up")[-1]
    rxe.add("rx_write_requests", 2**32 - round(6.5 * SCRAPE * FLOW))
    rxe.flow("rx_write_requests", FLOW)
    second = scrape_in_step(exporter, began + SCRAPE + 5 * READ)

    def shares(name, first, last):
        moments = range(round(first), round(last))
        return [prometheus.value(f"rate({name}[{WINDOW}s])", time=moment) / FLOW for moment in moments]

    settled, now = began + SCRAPE + WINDOW + 1, time.time()
    values = prometheus.history(WRAPPING)
    [wrapped] = [after[0] for before, after in zip(values, values[1:]) if after[1] < before[1]]
    spans = zip(second, second[3:])
    found = {
        "Prometheus": shares(STEADY, settled, now),
        "the second scraper": [(new[1] - old[1]) / (new[0] - old[0]) / FLOW for old, new in spans],
        "before the wrap": shares(WRAPPING, settled, wrapped - 1),
        "across the wrap": shares(WRAPPING, wrapped + 1, now),
    }
    print({name: f"{min(values):.3f} to {max(values):.3f}" for name, values in found.items()})
    # Prometheus takes a wrap for a reset, and misses the rise from its last sample to 2^32: at most one of
    # the window's three intervals.
    assert all(2 / 3 - 0.03 < share < 1.03 for share in found.pop("across the wrap"))
    for name, values in found.items():
        assert 0.97 < min(values) and max(values) < 1.03, name


def test_a_restart_adds_nothing(guest, start, start_prometheus):
    rxe = guest.add_rxe(driver=Driver.LIKE_MLX5)
    rxe.add("rx_read_requests", 10**9)
    rxe.add("rx_write_requests", 2**32 - 1000)
    exporter = start()
    prometheus = start_prometheus(job("rdma", exporter.address, interval="2s"))
    eventually(lambda: prometheus.value(WRAPPING))
    rxe.add("rx_write_requests", 5000)
    eventually(lambda: prometheus.value(WRAPPING) == 4000)

    exporter.restart()
    prometheus.wait_for_scrapes(3)
    assert prometheus.value(f"increase({STEADY}[10m])") == 0
    assert [prometheus.value(f"changes({name}[10m])") for name in (STEADY, WRAPPING)] == [0, 1]
