import os
import shutil
import tempfile
import wave
import zipfile
from pathlib import Path
from types import SimpleNamespace

import av
import pytest
from PIL import Image

import clips
import vidtag
from results import made_up
from vidtag import VidtagError
from vidtag.evaluation.report_formats import REPORT_FORMATS
from vidtag.exporting.outputs import Outputs
from vidtag.images.tagging_formats import tagging_formats

REFUSAL = "holds video, sound or a photo"
PLUGIN = """
import vidtag
from PIL import Image

class Poster:
    def write(self, result, path):
        Image.new("RGB", (8, 8)).save(path, "JPEG", comment=vidtag.MEDIA_MARK)

class Posters:
    folder = True
    def write(self, result, path):
        Poster().write(result, path / "poster.jpg")

@vidtag.hookimpl
def vidtag_exporters():
    return {"poster": Poster, "posters": Posters}
"""


@pytest.fixture(autouse=True)
def result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = clips.write_shots(tmp_path / "a.mp4", [1, 2], seconds=0.2)
    return made_up([0, 0.2, 0.4], {"koala": [1, 0], "tree": [0, 1]}, path=str(video))


def write_media(name):
    path = Path(name)
    if path.suffix in (".jpg", ".png", ".tiff", ".webp", ".ppm"):
        Image.fromarray(clips.scene(3)).save(path)
    elif path.suffix == ".wav":
        with wave.open(name, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(range(256)) * 20)
    elif path.suffix == ".m4a":
        clips.write_audio(path)
    else:
        clips.write_shots(path, [3], seconds=0.4)
    return path


def assert_kept(path, action):
    before = Path(path).read_bytes()
    with pytest.raises(VidtagError, match=REFUSAL):
        action()
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize(
    "ending", ["mp4", "mkv", "ts", "h264", "m4a", "wav", "jpg", "png", "tiff", "webp", "ppm"]
)
def test_media_is_known_by_its_content(result, ending):
    write_media(f"b.{ending}").rename("b.json")
    for target in ("b.json", "reel:b.json", "html:b.json"):
        assert_kept("b.json", lambda: vidtag.export(result, target))  # noqa: B023


def test_damaged_footage_and_a_cameras_own_format_are_kept(result):
    Path("cut short").write_bytes(write_media("b.mp4").read_bytes()[:300])
    assert_kept("cut short", lambda: vidtag.export(result, "json:cut short"))
    Path("b.RAF").write_bytes(b"FUJIFILMCCD-RAW " + bytes(200))
    assert_kept("b.RAF", lambda: vidtag.export(result, "json:b.RAF"))


def test_a_link_to_footage_is_refused(result):
    Path("out.mp4").symlink_to(write_media("b.mp4"))
    assert_kept("b.mp4", lambda: vidtag.export(result, "out.mp4"))


def test_commands_refuse_before_any_work(run):
    write_media("b.mp4")
    for command in (["search", "koala"], ["localize", "missing.mp4"], ["export", "a.mp4"]):
        assert REFUSAL in run(*command, "-o", "b.mp4", status=1).stderr
    shutil.copy("b.mp4", "b.csv")
    assert_kept("b.csv", lambda: Outputs(REPORT_FORMATS, ["b.csv"]))
    assert_kept("b.csv", lambda: Outputs(tagging_formats(Path()), ["b.csv"]))


def test_a_namesake_in_the_clips_folder_is_refused_before_anything_is_cut(result, monkeypatch):
    Path("out").mkdir()
    namesake = write_media("out/tree_a_0m00.2s.mp4")
    monkeypatch.setattr("vidtag_plugins.exporters.clips.encode", lambda *_: pytest.fail("a clip was cut"))
    assert_kept(namesake, lambda: vidtag.export(result, "out/"))
    assert list(Path("out").iterdir()) == [namesake]


def test_vidtags_own_media_is_marked_and_replaced(result):
    vidtag.export(result, "reel.mp4", "out/")
    for file in (Path("reel.mp4"), Path("out/koala_a_0m00.0s.mp4")):
        with av.open(str(file)) as container:
            assert container.metadata["comment"].startswith("Written by vidtag")
        before = file.read_bytes()
        vidtag.export(result, "reel.mp4", "out/", options={"reel": {"crf": 40}, "clips": {"crf": 40}})
        assert file.read_bytes() != before
        vidtag.export(result, "reel.mp4", "out/")


def test_an_edit_that_inherits_the_mark_is_kept(result):
    vidtag.export(result, "reel.mp4")
    with av.open("reel.mp4") as reel, av.open("edit.mp4", "w") as edit:
        edit.metadata.update(reel.metadata)
        stream = edit.add_stream_from_template(reel.streams.video[0])
        for packet in list(reel.demux(video=0))[:5]:
            packet.stream = stream
            edit.mux(packet)
    assert_kept("edit.mp4", lambda: vidtag.export(result, "edit.mp4"))


def test_a_plugins_exporter_replaces_only_its_own_media(result):
    Path("plugin.py").write_text(PLUGIN)

    def export(target):
        vidtag.export(result, target, plugins=["plugin.py"])

    for target, file in [("poster:x.jpg", "x.jpg"), ("posters:out", "out/poster.jpg")]:
        export(target)
        export(target)
        Image.open(file).load()
        assert_kept(write_media(file), lambda: export(target))  # noqa: B023


def test_files_that_are_not_media_are_replaced(result):
    names = ["x.html", "x.json", "x.csv", "x.vtt", "x.srt", "x.ffmetadata", "csv:x.txt", "json:x.mp4"]
    vidtag.export(result, *names)
    vidtag.export(result, *names)
    with zipfile.ZipFile("sheet.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "<a/>")
    Path("wide.csv").write_text("video,tag\n" * 500, "utf-16")
    Path("empty.mp4").touch()
    Path("list.txt").write_text("ffconcat version 1.0\nfile a.mp4\n")
    Path("chart.svg").write_text('<?xml version="1.0"?>\n<svg width="8" height="8"></svg>')
    for name in ("sheet.xlsx", "wide.csv", "empty.mp4", "list.txt", "chart.svg"):
        vidtag.export(result, f"vtt:{name}")
        assert Path(name).read_text("utf-8").startswith("WEBVTT")


@pytest.mark.parametrize(("target", "call"), [("x.vtt", "open"), ("out/", "mkdir")])
def test_an_unwritable_folder_on_windows_is_tried_once(result, monkeypatch, tmp_path, target, call):
    """There, `os.access` calls every folder writable, so `tempfile` takes a refusal for a name in use."""
    attempts, original = [], getattr(os, call)

    def refuse(path, *arguments, **keywords):
        if not Path(path).absolute().is_relative_to(tmp_path):
            return original(path, *arguments, **keywords)
        attempts.append(path)
        assert len(attempts) < 50, "it keeps trying"
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, call, refuse)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(VidtagError, match="Access is denied"):
        vidtag.export(result, target)
    assert len(attempts) == 1
