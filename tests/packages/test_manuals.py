"""The man page and the example configuration keep up with the binary."""

import re

import yaml

from harness import ROOT
from harness.exporter import run, write_config
from harness.packages import output

MAN_PAGE, EXAMPLE = ROOT / "docs/rdma-exporter.1", ROOT / "config/example.yaml"


def test_the_man_page_has_every_command_flag_and_collector():
    output("mandoc", "-Tlint", "-Wwarning", MAN_PAGE)
    page = re.sub(".\b", "", output("mandoc", "-Tascii", "-Owidth=1000", MAN_PAGE))
    usage = run("--help").stdout
    words = re.findall(r"--[\w.-]+", usage) + re.findall(r"(?m)^  (\w[\w-]+)", usage.split("Subcommands")[1])
    assert {"--config.file", "once"} < set(words)
    assert [word for word in words if re.sub(r"--(no-)?collector\.(?=\w+$)", "", word) not in page] == []


def example_in_force():
    return yaml.safe_load(re.sub(r"(?m)^#(?=\w|  +[a-z_-]+(:| match:))", "", EXAMPLE.read_text()))


def check(config, tmp_path):
    return run("check-config", "--config.file", write_config(tmp_path / "config.yaml", config))


def test_the_example_sets_nothing_as_it_is_and_is_valid_with_every_line_in_force(tmp_path):
    assert yaml.safe_load(EXAMPLE.read_text()) is None
    config = example_in_force()
    config["collectors"]["fabric"].update(node_name_map=str(write_config(tmp_path / "names", "")),
                                          m_key_file=str(write_config(tmp_path / "key", "0x1")))
    result = check(config, tmp_path)
    assert result.returncode == 0, result.stderr


def test_the_example_has_every_key(tmp_path):
    def compare(section, path):
        probe = {"?": 1}
        for name in reversed(path):
            probe = {name: probe}
        valid = re.search(r"valid: (.*)\)", check(probe, tmp_path).stderr)[1].split(", ")
        assert sorted(section) == sorted(valid), path
        for name, value in section.items():
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, dict):
                    compare(inner, [*path, name])

    compare(example_in_force(), [])
