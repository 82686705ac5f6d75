"""Every change to a name, a label or a HELP text shows as a change to golden.prom."""

import re
from pathlib import Path

GOLDEN = Path(__file__).with_name("golden.prom")


def without_what_varies(text):
    text = re.sub(r"(?m)^(rdma_exporter_build_info)\{.*\}", r"\1{...}", text)
    return re.sub(r"(?m)^((?:process_\w+|rdma_scrape_\w+_seconds|rdma_exporter_\w+_seconds)\S*) \S+$",
                  r"\1 ...", text)


def add_mixed_host(sysfs):
    sysfs.add_mlx5("mlx5_0").port().counters(symbol_error=65535, VL15_dropped="N/A (no PMA)")
    sysfs.add_device("mlx5_1", "0000:81:00.0").add_port(
        state="1: DOWN", phys_state="3: Disabled", rate="0 GB/sec", link_layer="Ethernet"
    ).counters(link_downed=3).hw_counters(np_cnp_sent=12)
    efa = sysfs.add_device("rdmap0s6", "0000:00:06.0").write({"hw_counters/submitted_cmds": 44})
    efa.add_port(link_layer="Unknown").hw_counters(rx_bytes=2**63 + 1, tx_bytes=5, retrans_pkts=1)
    sysfs.add_device("bnxt_re0", "0000:41:00.0").add_port(link_layer="Ethernet").hw_counters(
        active_qps=9, recoverable_errors=2, rx_bytes=70, tx_bytes=80)


def test_a_mixed_host_gives_the_golden_metrics(sysfs, serve, request):
    add_mixed_host(sysfs)
    metrics = serve().scrape()
    metrics.check_with_promtool()
    if request.config.getoption("--update-golden"):
        GOLDEN.write_text(without_what_varies(metrics.text))
    assert without_what_varies(metrics.text).splitlines() == GOLDEN.read_text().splitlines()


def test_every_counter_file_of_a_gpu_host_is_exported_exactly(sysfs, serve):
    sysfs.add_gpu_host()
    metrics = serve().scrape()
    files = [file for file in sysfs.path.glob("devices/*/*/infiniband/*/ports/1/*counters/*")
             if file.name != "lifespan"]
    assert len(files) == 9 * 46
    for file in files:
        exported = metrics.value(f"rdma_{file.name.lower()}_total", device=file.parts[-5], port=1)
        assert exported == int(file.read_text()), file
    assert "lifespan" not in metrics.text
    metrics.check_with_promtool()
