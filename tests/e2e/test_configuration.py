import codecs

import pytest

from harness.exporter import eager, run, write_config
from harness.loopback import free_port
from harness.metrics import Metrics

CLEAN = "# two of three\ndevices:\n  netlink: false\n  exclude: [mlx5_1]\n"


def devices(metrics):
    return set(metrics.by("device", "rdma_device_info"))


@pytest.fixture
def three_devices(sysfs):
    for name in ("mlx5_0", "mlx5_1", "mlx5_12"):
        sysfs.add_mlx5(name)


@pytest.fixture
def check(tmp_path):
    return lambda text: run("check-config", "--config.file", write_config(tmp_path / "my.yaml", text))


@pytest.mark.parametrize("text", [
    CLEAN,
    codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
    CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "# a comment\r" + CLEAN.replace("\n", "\r"),
    CLEAN.rstrip(),
    "---\n" + CLEAN + "collectors:\n  ports:\n...\n",
    CLEAN.replace("\n", "  \n\n"),
    CLEAN.replace("[mlx5_1]", "mlx5_1"),
    CLEAN.replace("two", "tw\xf6").encode("latin-1"),
], ids=["clean", "bom_crlf", "utf16", "cr", "no_last_newline", "empty_sections", "spaces", "scalar",
        "latin1"])
def test_a_file_works_however_it_was_saved(three_devices, sysfs, tmp_path, text):
    result = run("once", *sysfs.flags(), "--config.file", write_config(tmp_path / "my.yaml", text))
    assert devices(Metrics(result.stdout)) == {"mlx5_0", "mlx5_12"}, result.stderr


@pytest.mark.parametrize("text",
                         ["", "# only a comment", codecs.BOM_UTF8, "---\n", "devices:\ncollectors:\n"])
def test_a_file_that_says_nothing_is_valid(check, text):
    assert check(text).returncode == 0


@pytest.mark.parametrize("text, line, words", [
    ("devices:\n  exlude: [a]\n", 2, ["exlude", "exclude"]),
    ("\ncolectors:\n  ports: {}\n", 2, ["colectors", "collectors"]),
    ("collectors:\n  hw-counters:\n    enabled: true\n", 2, ["hw-counters", "hw_counters"]),
    ("collectors:\n  ports:\n    interval: 30\n", 3, ["interval", "unit"]),
    ("collectors:\n  ports:\n    interval: -5s\n", 3, ["-5s"]),
    ("collectors:\n  ports: {interval: 1s, min_interval: 2s}\n", 2, ["min_interval"]),
    ("devices:\n  netlink: maybe\n", 2, ["maybe", "true or false"]),
    ("devices:\n  netlink: true\n  netlink: false\n", 3, ["twice"]),
    ("devices:\n  include: [*]\n", 2, ["quotes"]),
    ("devices:\n  exclude: [\u201cmlx5_0\u201d]\n", 2, ["quotes"]),
    ('devices:\n  exclude: "mlx5_0\n  netlink: false\n', 2, ["quote"]),
    ("devices:\n\texclude: [a]\n", 2, ["tab"]),
    ("devices: {}\n---\ncollectors: {}\n", 3, ["second document"]),
    ("- devices\n", 1, ["list"]),
    ("# a comment\rdevices: {}\r".encode("utf-16"), 1, ["UTF-8"]),
])
def test_a_wrong_file_is_refused_with_its_line_and_cause(check, text, line, words):
    result = check(text)
    assert result.returncode == 2
    for word in (f"my.yaml:{line}:", *words):
        assert word in result.stderr


@pytest.mark.parametrize("text, cause", [
    ("#" * 2**20 + "\n", "1 MiB"),
    ("devices: " + "[" * 200_000, "nested"),
    ("devices: " + "{a: " * 200_000, "nested"),
    ("devices: &loop\n  include: *loop\n", "devices.include"),
], ids=["large", "lists", "mappings", "cycle"])
def test_an_absurd_file_is_refused_in_few_words(check, text, cause):
    result = check(text)
    assert result.returncode == 2
    assert cause in result.stderr and len(result.stderr) < 500


@pytest.mark.parametrize("path, cause", [("/nonexistent/my.yaml", "No such file"), ("/", "directory"),
                                         ("/dev/zero", "1 MiB")])
def test_a_file_that_cannot_be_read_is_refused(path, cause):
    result = run("check-config", "--config.file", path)
    assert result.returncode == 2
    assert path in result.stderr and cause in result.stderr


@pytest.mark.parametrize("command", [[], ["once"]])
def test_nothing_starts_on_a_wrong_file(tmp_path, command):
    file = write_config(tmp_path / "my.yaml", "device: {}\n")
    result = run(*command, "--config.file", file, "--web.listen-address", f"127.0.0.1:{free_port()}")
    assert (result.returncode, result.stdout) == (2, "")
    assert "my.yaml:1:" in result.stderr


def test_exclude_wins_over_include_and_patterns_match_whole_names(three_devices, run_once):
    selected = run_once(config={"devices": {"include": ["mlx5_1*"], "exclude": ["mlx5_1"]}})
    assert devices(Metrics(selected.stdout)) == {"mlx5_12"}


def test_a_reload_changes_devices_and_collectors(three_devices, sysfs, serve):
    exporter = serve()
    assert len(devices(exporter.scrape())) == 3
    exporter.reload(sysfs.config({"devices": {"exclude": ["mlx5_1*"]},
                                  "collectors": {"hw_counters": {"enabled": False}}}))
    metrics = exporter.until(lambda metrics: devices(metrics) == {"mlx5_0"})
    assert not metrics.select("rdma_out_of_buffer_total") and not metrics.select(collector="hw_counters")

    exporter.reload(sysfs.config())
    exporter.until(lambda metrics: len(metrics.select("rdma_out_of_buffer_total")) == 3)


def test_a_bad_reload_leaves_the_settings_in_force(three_devices, sysfs, serve):
    exporter = serve(config={"devices": {"exclude": ["mlx5_1"]}})
    assert "config.yaml:2:" in exporter.reload("devices:\n  exlude: []\n")
    metrics = exporter.fresh("ports")
    assert devices(metrics) == {"mlx5_0", "mlx5_12"}
    exporter.config_file.unlink()
    assert "No such file" in exporter.reload()
    exporter.reload(sysfs.config())
    exporter.until(lambda metrics: len(devices(metrics)) == 3)


def test_flags_still_win_after_a_reload(three_devices, sysfs, serve):
    exporter = serve("--no-collector.hw_counters")
    exporter.reload(sysfs.config({"collectors": {"hw_counters": {"enabled": True}}}))
    assert not exporter.fresh().select(collector="hw_counters")


def test_a_reload_keeps_what_is_known_of_a_counter(sysfs, serve):
    port = sysfs.add_mlx5("mlx5_0").port()
    exporter = serve(config=eager("ports"))
    exporter.scrape()
    port.counters(link_downed=255)
    exporter.fresh("ports")
    exporter.reload()
    assert exporter.fresh("ports").value("rdma_link_downed_total") == 255
