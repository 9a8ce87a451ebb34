"""The benchmarks still run, and their own checks pass. Nothing here is timed."""

from click.testing import CliRunner

from tests.benchmarks import race
from tests.benchmarks.__main__ import benchmarks


def run(words, folder):
    arguments = [*words.split(), "--folder", str(folder)]
    result = CliRunner().invoke(benchmarks, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_sync_benchmark_gets_back_what_it_pushed(tmp_path, monkeypatch):
    monkeypatch.setattr(race, "SETTLE_SECONDS", 0)
    assert "A single push" in run("sync --sites 3 --inspections 120 --singles 2 --runs 1", tmp_path)


def test_the_scale_benchmark_sees_its_storm_open_every_duty(tmp_path):
    output = run("scale --sites 20 21 --stations 2 --days 40 --repeats 1", tmp_path)
    assert "A storm opened all 21 duties" in output
