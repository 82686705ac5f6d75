import pytest

from harness.exporter import run, write_config


@pytest.fixture
def run_once(sysfs, tmp_path):
    """run_once(ARGUMENT..., config=...) runs `once` on the `sysfs` fixture to its end."""
    def run_once(*arguments, config=None, **options):
        file = write_config(tmp_path / "once.yaml", sysfs.config(config))
        return run("once", *sysfs.flags(), "--config.file", file, *arguments, **options)

    return run_once
