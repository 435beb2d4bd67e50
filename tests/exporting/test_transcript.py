"""The `transcript` format, and that no other holds more than the words around a mention."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import vidtag
from vidtag import testing
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings

CAPTIONS = """1
00:00:01,000 --> 00:00:09,000
Whimsically we stroll and walk on and on and on until Tasmania comes into view.

2
00:00:12,000 --> 00:00:20,000
My password is swordfish.
"""
TRANSCRIPT = """talk

Said (captions, en)
0:01.0-0:09.0  Whimsically we stroll and walk on and on and on until Tasmania comes into view.
0:12.0-0:20.0  My password is swordfish.
"""
COUNTING_PLUGIN = """
import vidtag

class Plain:
    def write(self, result, path):
        path.write_text(str(len(result.transcripts)))

class Asks(Plain):
    needs = ("transcripts",)

@vidtag.hookimpl
def vidtag_exporters():
    return {"plain": Plain, "asks": Asks}
"""
SETTINGS = ("--text-sources", "captions")
OTHER_FORMATS = [
    entry.name
    for entry in Engine(Settings()).registry
    if entry.kind == "exporter" and entry.name != "transcript"
]


@pytest.fixture
def talk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_talk(tmp_path)


def write_talk(folder):
    (folder / "talk.srt").write_text(CAPTIONS, encoding="utf-8")
    return testing.write_video(folder / "talk.mp4", seconds=10)


def test_it_comes_from_the_run_then_the_cache_then_the_library(run, talk, vidtag_home):
    run("localize", talk, "--tags", "Tasmania", *SETTINGS, "-o", "saved.json", "-o", "transcript:run.txt")
    assert Path("run.txt").read_text("utf-8") == TRANSCRIPT
    assert run("export", "saved.json", "-o", "transcript:-").stdout == TRANSCRIPT

    run("index", talk, *SETTINGS, "--library", "talks.db")
    talk.unlink()
    shutil.rmtree(vidtag_home)
    assert run("export", "saved.json", "--library", "talks.db", "-o", "transcript:-").stdout == TRANSCRIPT

    (line,) = run("export", "saved.json", "-o", "transcript:none.txt", status=1).stderr.splitlines()
    assert "no transcript of talk in the cache or the library" in line
    assert not Path("none.txt").exists()


def test_a_run_without_text_sources_has_none_and_still_writes_its_other_outputs(run, talk):
    outputs = ("-o", "transcript:x.txt", "-o", "x.json")
    outcome = run("localize", talk, "--tags", "Tasmania", "--text-sources", "", *outputs, status=1)
    assert "with its text sources on" in outcome.stderr.splitlines()[-1]
    assert (Path("x.txt").exists(), Path("x.json").exists()) == (False, True)


def test_what_is_written_follows_what_is_said_unless_it_is_left_out(tmp_path):
    path = tmp_path / "x.txt"
    for written, headings in [(True, ["Said", "Written"]), (False, ["Said"])]:
        vidtag.export(testing.result(), f"transcript:{path}", options={"transcript": {"written": written}})
        parts = path.read_text("utf-8").split("\n\n")[1:]
        assert [part.split()[0] for part in parts] == headings
        assert all(f"Nothing of note is {part.split()[0].lower()} here." in part for part in parts)


@pytest.fixture(scope="module")
def localized(tmp_path_factory):
    """A real run's result, with text on screen added that names no tag."""
    video = write_talk(tmp_path_factory.mktemp("talk"))
    result = vidtag.localize(video, "Tasmania", text_sources="captions")
    return replace(result, transcripts=[*result.transcripts, *testing.result().transcripts])


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_no_other_format_holds_words_far_from_a_mention(localized, tmp_path, name):
    if name in ("otio", "edl", "xmeml", "fcpxml"):
        pytest.importorskip("opentimelineio")
    (folder := tmp_path / "shared").mkdir()
    vidtag.export(localized, f"transcript:{tmp_path / 'whole'}", f"{name}:{folder / 'x'}")
    content = b"".join(file.name.encode() + file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert content
    for words in (b"Whimsically", b"swordfish", b"Nothing of note is written"):
        assert words in (tmp_path / "whole").read_bytes()
        assert words not in content
    if name in ("json", "csv", "otio", "edl", "xmeml", "fcpxml"):
        assert b"until Tasmania comes" in content


def test_a_plugin_gets_the_transcripts_only_if_it_says_that_it_needs_them(tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(COUNTING_PLUGIN)
    outputs = [f"{name}:{tmp_path / name}" for name in ("asks", "plain")]
    vidtag.export(testing.result(), *outputs, plugins=[plugin])
    assert [(tmp_path / name).read_text() for name in ("asks", "plain")] == ["2", "0"]
