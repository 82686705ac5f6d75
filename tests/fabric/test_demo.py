import subprocess

from harness.exporter import BINARY
from harness.fabric import LAB, port_counter
from harness.loopback import answers, free_port, request
from harness.metrics import Metrics
from harness.waiting import eventually


def test_the_demonstration_has_moving_traffic_and_faults(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    (tmp_path / "config").write_text("collectors: {fabric: {enabled: true, min_interval: 0s}}")
    with subprocess.Popen([LAB / "fabric-demo", BINARY, "--collector.disable-defaults", "--collector.fabric",
                           "--web.listen-address", address, "--config.file", tmp_path / "config"]) as demo:
        def after_a_while():
            metrics = Metrics(request(address, "/metrics").body)
            return (port_counter(metrics, "leaf1", 5, "symbol_error") or 0) >= 6 and metrics

        try:
            eventually(lambda: answers(address, "/healthz"))
            metrics = eventually(after_a_while)
        finally:
            demo.terminate()
    assert port_counter(metrics, "host2", 1, "transmit_data_bytes") > 1e9
    assert metrics.value("infiniband_hca_port_rate_bytes_per_second", hca="host12") == 12.5e9
    assert metrics.select("infiniband_switch_port_saturated", name="symbol_error")
