import json
import shutil
from pathlib import Path

import pytest

import clips
import vidtag
from results import wildlife
from vidtag import Result
from vidtag.support.files import fingerprint
from vidtag_plugins.exporters.subtitles import SRT_MARK

PLUGIN = """
import errno, vidtag

class Half:
    extensions = (".half",)
    def write(self, result, path):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

@vidtag.hookimpl
def vidtag_exporters():
    return {"half": Half}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds a saved result, and a video that is not one: an analysis that starts fails with another error."""
    monkeypatch.chdir(tmp_path)
    for name in ("clip.mp4", "clip.info.json", "words.txt"):
        Path(name).write_text("{}")
    vidtag.export(wildlife(), "saved.json")
    return tmp_path


def test_the_tag_list_is_printed_and_its_changes_are_explained_apart(run):
    ran = run("export", "saved.json", "-o", "tags:-", "--set", "tags.limit=40")
    assert ran.stdout == "wild horses,koala,Some Channel,beach\n"
    assert ran.stderr.splitlines() == [
        "Dropped polar bear: never seen",
        "Dropped 2019: a date",
        "Added beach: seen",
        "No room for tree: seen",
        "The list takes 40 of 40 characters.",
    ]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_localize_prints_the_timeline_and_writes_each_output(run, sample):
    Path("words.txt").write_text("coffee\n")
    arguments = [
        "localize",
        sample,
        "--tags",
        "#cat #2019",
        "--tags",
        "polar bear；",
        "--vocabulary",
        "words.txt",
    ]
    timeline = run(*arguments, "-o", "x.json", "-o", "srt:x.text").stdout
    result = Result.load("x.json")
    assert [tag.tag for tag in result.tags[:3]] == ["cat", "2019", "polar bear"]
    assert timeline == run("export", "x.json").stdout
    assert "▆" in next(line for line in timeline.splitlines() if line.startswith("cat"))
    assert "cat" in Path("x.text").read_text("utf-8")
    assert json.loads(run(*arguments, "--json").stdout)["tags"] == json.loads(result.to_json())["tags"]


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["x.doc"], "names no format"),
        (["chaptrs:x.txt"], "Did you mean 'chapters'"),
        (["nowhere/x.html"], "there is no folder nowhere"),
        (["words.txt/x.html"], "Cannot write"),
        (["html:."], "not a regular file"),
        (["clips:saved.json"], "not a folder"),
        (["clips:-"], "cannot be printed"),
        (["x.vtt", "srt:./x.vtt"], "twice"),
        (["clip.mp4"], "is an input"),
        (["clip.info.json"], "is an input"),
        (["words.txt"], "is an input"),
        (["x" * 300 + ".vtt"], "Cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_the_analysis(run, folder, outputs, cause):
    Path("words.txt").write_text("koala\n")
    before = contents(folder)
    arguments = [part for output in outputs for part in ("-o", output)]
    (line,) = run(
        "localize", "clip.mp4", "--vocabulary", "words.txt", *arguments, status=1
    ).stderr.splitlines()
    assert cause in line
    assert contents(folder) == before


def test_export_never_overwrites_the_result_or_its_video(run, folder):
    vidtag.export(wildlife(path=str(folder / "clip.mp4")), "saved.json")
    Path("alias.json").hardlink_to("saved.json")
    before = contents(folder)
    for output in ("saved.json", "alias.json", "csv:clip.mp4", "clip.info.json"):
        assert "is an input" in run("export", "saved.json", "-o", output, status=1).stderr
    assert contents(folder) == before


def test_a_failed_output_keeps_the_old_file_and_spares_the_others(run, folder):
    Path("plugin.py").write_text(PLUGIN)
    Path("x.half").write_text("old")
    before = contents(folder)
    outcome = run("export", "saved.json", "--plugin", "plugin.py", "-o", "x.half", "-o", "x.vtt", status=1)
    assert "Cannot write x.half: No space left on device" in outcome.stderr
    Path("x.vtt").unlink()
    assert contents(folder) == before


def test_one_tag_at_another_threshold_is_printed(run):
    printed = run("export", "saved.json", "--tag", "Koala", "--threshold", "0.2", "-o", "srt:-").stdout
    assert printed == f"1\n00:00:24,000 --> 00:00:48,000{SRT_MARK}\nkoala\n\n"
    assert "Did you mean 'koala'" in run("export", "saved.json", "--tag", "koalo", status=1).stderr


def test_several_results_need_a_format_that_holds_them(run):
    assert "holds one video" in run("export", "saved.json", "saved.json", "-o", "x.vtt", status=1).stderr
    run("export", "saved.json", "saved.json", "-o", "both.json")
    assert run("export", "both.json", "-o", "csv:-").stdout.count("koala") == 2


def test_a_moved_video_is_found_beside_its_result_or_where_the_user_says(run):
    video = clips.write_shots(Path("wild.mp4"), [1, 2], seconds=0.5)
    vidtag.export(wildlife(0.2, path="C:\\Old\\wild.mp4", fingerprint=fingerprint(video)), "saved.json")
    assert "data:image/jpeg" in run("export", "saved.json", "-o", "html:-").stdout
    shutil.move(video, "renamed.mp4")
    outcome = run("export", "saved.json", "-o", "html:-")
    assert "no pictures" in outcome.stderr
    assert "wild horses" in outcome.stdout
    assert "data:image/jpeg" in run("export", "saved.json", "--video", "renamed.mp4", "-o", "html:-").stdout
    assert "not the video" in run("export", "saved.json", "--video", "clip.mp4", status=1).stderr


def test_help_lists_every_built_in_format(run):
    usage = run("export", "--help").stdout
    for plugin in json.loads(run("plugins", "--kind", "exporter", "--json").stdout):
        assert plugin["package"] != "vidtag" or f" {plugin['name']}" in usage


def test_two_things_are_never_printed_together(run, folder):
    assert "both print" in run("localize", "clip.mp4", "--json", "-o", "csv:/dev/stdout", status=2).stderr


def test_a_percentage_is_not_taken_for_a_probability(run, folder):
    vidtag.export(wildlife(), "saved.json")
    assert "Give 0 to 1" in run("export", "saved.json", "--threshold", "50", status=1).stderr
