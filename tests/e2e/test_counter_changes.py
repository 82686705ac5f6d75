"""Saturation, clears, wraps and dips: what a counter shows from one poll to the next."""

import pytest

from harness.exporter import eager


@pytest.fixture
def port(sysfs):
    return sysfs.add_mlx5("mlx5_0").port()


@pytest.fixture
def follow(serve, port):
    """follow(FILE, VALUE...) gives what is exported in each poll, as the file takes those values."""
    def follow(file, first, *others):
        def next_poll(last):
            return exporter.until(lambda metrics: poll_of(metrics) != poll_of(last))

        def poll_of(metrics):
            return metrics.value("rdma_scrape_collector_last_success_timestamp_seconds", collector=collector)

        folder, name = file.split("/")
        collector = "ports" if folder == "counters" else "hw_counters"
        port.write({file: first})
        exporter = serve("--collector.disable-defaults", f"--collector.{collector}",
                         config={"collectors": {collector: {"interval": "1h", "min_interval": "0s"}}})
        polls = [exporter.scrape()]
        for value in others:
            port.write({file: value})
            polls.append(next_poll(polls[-1]))
        return [metrics.value(f"rdma_{name}_total") for metrics in polls]

    return follow


@pytest.mark.parametrize("name, maximum", [("port_xmit_wait", 2**32 - 1), ("symbol_error", 65535),
                                           ("link_downed", 255), ("local_link_integrity_errors", 15)])
def test_a_counter_found_at_its_maximum_is_absent_and_flagged(port, serve, name, maximum):
    port.counters(**{name: maximum})
    metrics = serve().scrape()
    assert not metrics.select(f"rdma_{name}_total")
    assert metrics.by("name", "rdma_port_saturated", device="mlx5_0", port=1) == {name: 1}


def test_a_counter_that_reaches_its_maximum_shows_its_last_rise_until_it_is_cleared(port, serve):
    exporter = serve(config=eager("ports"))
    assert not exporter.scrape().select("rdma_port_saturated")
    port.counters(symbol_error=65535)
    metrics = exporter.fresh("ports")
    assert (metrics.value("rdma_symbol_error_total"), metrics.value("rdma_port_saturated")) == (65535, 1)
    port.counters(symbol_error=2)
    metrics = exporter.fresh("ports")
    assert (metrics.value("rdma_symbol_error_total"), metrics.value("rdma_port_saturated")) == (2, None)


def test_bytes_go_with_a_stuck_32_bit_data_counter_but_a_64_bit_one_passes_that_value(sysfs, port, serve):
    sysfs.add_device("mthca0").add_port().counters(port_xmit_data=2**32 - 1, port_rcv_data=1)
    port.counters(port_xmit_data=2**32 - 1)
    metrics = serve().scrape()
    assert metrics.by("device", "rdma_port_transmit_bytes_total") == {"mlx5_0": 4 * (2**32 - 1)}
    assert metrics.by("device", "rdma_port_saturated", name="port_xmit_data") == {"mthca0": 1}


def test_a_cleared_standard_counter_is_exported_at_once(follow):
    assert follow("counters/port_rcv_errors", 100, 5, 6) == [100, 5, 6]


def test_a_driver_counters_dip_is_never_shown(follow):
    assert follow("hw_counters/rx_icrc_encapsulated", 100, 5, 5, 101) == [100, None, None, 101]


@pytest.mark.parametrize("name", ["rx_icrc_encapsulated", "out_of_buffer"])
def test_a_driver_counters_lasting_fall_is_believed_at_the_third_poll(follow, name):
    assert follow(f"hw_counters/{name}", 100, 5, 6, 7, 8) == [100, None, None, 7, 8]


def test_a_32_bit_counter_that_wraps_is_exported_at_once(follow):
    assert follow("hw_counters/out_of_buffer", 2**32 - 2, 3) == [2**32 - 2, 3]


def test_a_sum_of_32_bit_parts_is_exported_modulo_2_to_the_32(follow):
    assert follow("hw_counters/out_of_buffer", 2**33 + 10, 2**32 + 15, 20) == [10, 15, 20]


def test_a_dip_behind_an_unreadable_value_is_still_a_dip(follow):
    assert follow("hw_counters/out_of_buffer", 100, "N/A", 5, 101) == [100, None, None, 101]


def test_a_restart_shows_the_same_values(port, serve):
    port.hw_counters(out_of_buffer=2**32 - 2)
    exporter = serve(config=eager("hw_counters"))
    exporter.scrape()
    port.hw_counters(out_of_buffer=3)
    before = exporter.fresh("hw_counters").select(port=1)
    exporter.restart()
    assert exporter.scrape("hw_counters").select(port=1) == before
