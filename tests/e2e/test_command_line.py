import json
import re
import signal

import pytest

from harness.exporter import run
from harness.metrics import Metrics
from harness.waiting import eventually


def running_collectors(metrics):
    return set(metrics.by("collector", "rdma_scrape_collector_success"))


def test_version_is_the_one_in_build_info(serve):
    result = run("--version")
    assert result.returncode == 0
    assert serve().scrape().one("rdma_exporter_build_info").labels["version"] in result.stdout


def test_help_names_the_commands_and_flags():
    result = run("--help")
    assert result.returncode == 0
    for word in ("once", "check-config", "--config.file", "--web.listen-address", "--path.sysfs",
                 "--path.procfs", "--path.rootfs", "--collector.disable-defaults", "--no-collector.",
                 "--log.level", "--log.format"):
        assert word in result.stdout


@pytest.mark.parametrize("arguments, named", [
    (["--no-such-flag"], "--no-such-flag"),
    (["twice"], "twice"),
    (["--collector.nonesuch"], "nonesuch"),
    (["--log.level", "loud"], "loud"),
    (["--log.format", "xml"], "xml"),
    (["--config.file"], "--config.file"),
    (["--web.listen-address", "127.0.0.1:99999"], "99999"),
    (["--web.listen-address", "127.0.0.1:"], "127.0.0.1:"),
])
def test_a_wrong_argument_is_named_and_exits_2(arguments, named):
    result = run("check-config", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr


@pytest.mark.parametrize("flags, enabled_in_file, runs", [
    ([], False, False),
    (["--collector.ports"], False, True),
    (["--no-collector.ports"], True, False),
    (["--collector.disable-defaults", "--collector.ports"], None, True),
    (["--collector.ports", "--collector.disable-defaults"], None, True),
    (["--collector.disable-defaults", "--collector.hw_counters"], None, False),
])
def test_flags_choose_collectors_and_win_over_the_file(sysfs, run_once, flags, enabled_in_file, runs):
    sysfs.add_mlx5("mlx5_0")
    metrics = Metrics(run_once(*flags, config={"collectors": {"ports": {"enabled": enabled_in_file}}}).stdout)
    assert ("ports" in running_collectors(metrics)) == runs
    assert bool(metrics.select("rdma_port_state_id")) == runs


def test_once_prints_what_a_scrape_gives_but_for_the_process(sysfs, serve, run_once):
    def collected(metrics):
        return [sample for sample in metrics if "device" in sample.labels and "scrape" not in sample.name]

    sysfs.add_gpu_host()
    result = run_once()
    printed = Metrics(result.stdout)
    assert result.returncode == 0
    assert len(collected(printed)) > 9 * 46
    assert collected(printed) == collected(serve().scrape())
    assert "process_" not in printed.text
    printed.check_with_promtool()


def test_once_exits_1_and_says_why_when_a_collector_fails(sysfs, run_once):
    sysfs.write({"class/infiniband": "not a folder"})
    result = run_once()
    assert result.returncode == 1
    assert Metrics(result.stdout).value("rdma_scrape_collector_success", collector="ports") == 0
    assert "class/infiniband" in result.stderr


def test_once_succeeds_on_a_host_without_rdma(run_once):
    result = run_once()
    assert result.returncode == 0
    assert Metrics(result.stdout).value("rdma_devices") == 0


def test_once_fails_when_its_output_cannot_be_written(sysfs, run_once):
    sysfs.add_mlx5("mlx5_0")
    assert run_once(prefix=["sh", "-c", 'exec "$0" "$@" >/dev/full']).returncode == 1


def test_no_other_program_is_needed(sysfs, run_once):
    sysfs.add_mlx5("mlx5_0")
    metrics = Metrics(run_once(env={"PATH": ""}).stdout)
    assert set(metrics.by("collector", "rdma_scrape_collector_success").values()) == {1}
    assert metrics.select("rdma_out_of_buffer_total")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_daemon_cleanly_and_frees_its_port(sysfs, serve, how):
    sysfs.add_mlx5("mlx5_0")
    exporter = serve()
    exporter.scrape()
    exporter.stop(how)
    assert exporter.start().scrape().value("rdma_devices") == 1


ODD_NAME = 'a"b\\c\nlevel=error \udcff'


def test_json_logs_stay_json_whatever_a_device_is_called(sysfs, serve):
    sysfs.add_mlx5(ODD_NAME).port().refuse("counters/link_downed")
    exporter = serve("--log.format", "json")
    exporter.scrape()
    eventually(lambda: exporter.log_lines("unreadable"))
    entries = [json.loads(line) for line in exporter.log().splitlines()]
    assert {entry["level"] for entry in entries} == {"info", "warn"}


def test_logfmt_logs_keep_one_entry_a_line_whatever_a_device_is_called(sysfs, serve):
    sysfs.add_mlx5(ODD_NAME).port().refuse("counters/link_downed")
    exporter = serve()
    exporter.scrape()
    eventually(lambda: exporter.log_lines("unreadable"))
    for line in exporter.log().splitlines():
        assert re.fullmatch(r'(\w+=("([^"\\]|\\.)*"|[^\s"]*)( |$))+', line) and line.startswith("time="), line


def test_log_level_hides_what_is_below_it(serve):
    exporter = serve("--log.level", "error")
    exporter.scrape()
    exporter.stop()
    assert exporter.log() == ""
