"""The program that writes the dashboards."""

import subprocess

import pytest

from harness import ROOT

GRAFANA = ROOT / "deploy" / "grafana"


@pytest.fixture(scope="module")
def npm():
    def run(*arguments):
        subprocess.run(["npm", *arguments], cwd=GRAFANA, check=True, timeout=600)

    run("ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
    return run


def test_the_generator_is_formatted_and_passes_its_linter(npm):
    npm("run", "lint")


def test_the_committed_dashboards_are_what_the_generator_writes(npm, tmp_path):
    npm("run", "generate", "--", tmp_path)
    difference = subprocess.run(["diff", "-ru", GRAFANA / "dashboards", tmp_path])
    assert difference.returncode == 0, "run `npm run generate` in deploy/grafana"


def test_the_lock_file_works_with_any_registry():
    assert '"resolved"' not in (GRAFANA / "package-lock.json").read_text()
