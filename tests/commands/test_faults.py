"""Whole processes, meeting the faults that a machine can put in their way."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

STALLING = """
import pathlib, time, numpy, vidtag

def stall():
    print("stalled", flush=True)
    time.sleep(1)

class Detector:
    def detect(self, frames):
        stall()
        return []

class Feature:
    def embed_images(self, images):
        stall()
        return numpy.ones((len(images), 2))

class Refiner:
    def fit(self, reference): ...
    def score(self, queries, candidates):
        stall()

class Exporter:
    extensions = (".stall",)
    def write(self, result, path):
        path.write_text("half")
        stall()

for kind, plugin in dict(detectors=Detector, features=Feature, refiners=Refiner, exporters=Exporter).items():
    globals()[f"vidtag_{kind}"] = vidtag.hookimpl(lambda plugin=plugin: {"stall": plugin})
"""


@pytest.fixture
def start(sample):
    def popen(*arguments, **options):
        command = [sys.executable, "-m", "vidtag", "localize", sample, *arguments]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    return popen


@posix_only
@pytest.mark.parametrize(
    "stage", ["--detector=stall", "--features=siglip2,stall", "--refiner=stall", "--output=kept.stall"]
)
def test_ctrl_c_ends_cleanly_and_loses_nothing(start, tmp_path, stage):
    (tmp_path / "stall.py").write_text(STALLING, encoding="utf-8")
    (tmp_path / "kept.stall").write_text("as it was", encoding="utf-8")
    process = start("--plugin=stall.py", stage, cwd=tmp_path)
    assert b"stalled\n" in iter(process.stdout.readline, b"")
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"Interrupted.\n", 130)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.stall", "stall.py"]
    assert (tmp_path / "kept.stall").read_text(encoding="utf-8") == "as it was"


def test_a_closed_pipe_is_quiet(start):
    process = start("--json")
    process.stdout.close()
    with process.stderr:
        assert process.stderr.read() == b""
    process.wait()


@posix_only
def test_a_full_disk_costs_only_the_files_that_do_not_fit(start, tmp_path):
    import resource

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    assert json.loads(start("--json", preexec_fn=no_room).communicate()[0])["shots"]
    (tmp_path / "kept.json").write_text("as it was", encoding="utf-8")
    process = start("-o", tmp_path / "kept.json", preexec_fn=no_room)
    assert (process.communicate()[1].count(b"\n"), process.returncode) == (1, 1)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["as it was"]


def test_two_runs_at_once_in_an_ascii_locale_agree(start):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    first, second = [start(env=environment) for _ in range(2)]
    output, errors = first.communicate()
    assert (output, errors) == second.communicate()
    assert b"pagoda" in output
    assert first.returncode == second.returncode == 0


def test_a_home_that_is_read_only_gets_its_remedy(run, sample, vidtag_home, monkeypatch):
    def refuse(path, *_, **__):  # permissions would not stop a test that runs as root
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.delenv("VIDTAG_MODELS")
    monkeypatch.setattr(Path, "mkdir", refuse)
    for command in ("localize", "index"):
        assert "Set VIDTAG_HOME" in run(command, sample, status=1).stderr
