import subprocess
import sys

from testkit.connections import ROOT

SAMPLE = """
import os, shutil, pytest

def program():
    return shutil.which("dot")

@pytest.fixture
def postgres(): ...

@pytest.fixture
def database(postgres): ...

def test_plain(): ...
def test_by_fixture(database): ...
def test_by_helper(): program()

def test_skipped_at_first():
    if not os.path.exists("installed"):
        pytest.skip()
"""


def test_a_quick_run_and_the_rest_pass_every_test_once(tmp_path, monkeypatch):
    def passed(*flags):
        command = [sys.executable, "-m", "pytest", "-p", "tests.selection", "-qrp", *flags]
        lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
        return [line.partition("::test_")[2] for line in lines if line.startswith("PASSED")]

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "")
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    assert passed("-m", "not slow") == ["plain"]
    (tmp_path / "installed").touch()
    assert passed("--rest") == ["by_fixture", "by_helper", "skipped_at_first"]
