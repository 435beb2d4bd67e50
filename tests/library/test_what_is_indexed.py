"""Which files `index` takes, which changes redo them, and when it stops asking a site."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import clips
from vidtag import Library


def statuses(outcomes):
    return {Path(outcome.source).name: outcome.status for outcome in outcomes}


def test_a_folder_gives_all_that_localize_takes_and_counts_the_rest(empty, videos, tmp_path, caplog):
    (folder := tmp_path / "card").mkdir()
    names = ["a.MOD", "b.TOD", "c.m2t", "d.insv", "e.360", "f.unheard-of", "no ending"]
    for seed, name in enumerate(names):
        clips.write_shots(tmp_path / "clip.mp4", [seed], seconds=0.2).rename(folder / name)
    (folder / "linked").symlink_to(videos / "home 2")
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    (folder / "broken").symlink_to(tmp_path / "gone")
    for name in ("1.jpg", "2.JPG", "3.png"):
        Image.fromarray(clips.scene(1)).save(folder / name)
    (folder / "album.db").write_bytes(b"photos" + (folder / "1.jpg").read_bytes() * 9)
    clips.write_audio(folder / "song.m4a")
    for name in ("notes.txt", "notes.h264", ".hidden.mp4"):
        (folder / name).write_text("no video")
    assert statuses(empty.index(folder)) == dict.fromkeys([*names, "c.mp4"], "indexed")
    assert f"Passed over 9 items under {folder}: 2 .jpg, " in caplog.text


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"options": {"vtt": {"most_suggested": 1}}}, "unchanged"),
        ({"options": {"tagrel": {"k": 7}}}, "unchanged"),
        ({"options": {"yt-dlp": {"height": 720}}}, "unchanged"),
        ({"options": {"colours": {"model": "colours"}}}, "unchanged"),
        ({"evaluators": ["accuracy"], "wait": 1}, "unchanged"),
        ({"options": {"colours": {"model": "other"}}}, "indexed"),
        ({"photos_per_tag": 5}, "indexed"),
        ({"threshold": 0.9}, "indexed"),
        ({"fast": True}, "indexed"),
    ],
)
def test_only_what_decides_a_result_redoes_it(change, status, videos, settings):
    Library(vocabulary=["red"], **settings).index(videos / "home 2")
    changed = Library(vocabulary=["red"], **settings, **change)
    assert statuses(changed.index(videos / "home 2")) == {"c.mp4": status}


def test_an_edited_plugin_or_folder_of_photos_redoes_it(videos, settings, tmp_path):
    plugin = Path(shutil.copy(settings["plugins"][0], tmp_path))
    (photos := tmp_path / "photos").mkdir()
    Image.fromarray(clips.scene(1)).save(photos / "1.jpg")
    (photos / "tags.csv").write_text("file,tags\n1.jpg,red")
    settings |= {"plugins": [plugin], "photos": photos, "vocabulary": ["red"]}

    def index():
        return Library(**settings).index(videos / "home 2")[0].status

    assert [index(), index()] == ["indexed", "unchanged"]
    plugin.write_text(plugin.read_text().replace("logits = 20", "logits = 30"))
    assert index() == "indexed"
    (photos / "tags.csv").write_text("file,tags\n1.jpg,blue")
    assert [index(), index()] == ["indexed", "unchanged"]


@pytest.mark.parametrize("first", ["a", "playlist"])
def test_a_site_that_throttles_is_asked_no_more(first, videos, flags, run):
    folder = videos / "home"
    (requests := folder / "throttled").touch()
    shutil.copy(folder / "a.mp4", folder / "playlist.mp4")
    addresses = [f"https://site.test/{first}", "https://www.site.test/b", "https://other.test/b"]
    command = ["index", *addresses, videos / "home 2", "--set", f"playlists.folder={folder}", *flags]
    outcome = run(*command, status=1)
    assert requests.read_text().split() == addresses[:1]
    assert "2 postponed" in outcome.stdout
    assert "2 indexed" in outcome.stdout
    [line] = [line for line in outcome.stderr.splitlines() if "Warning" in line]
    assert "Left 2 videos" in line
    assert "again to resume" in line
    requests.unlink()
    assert run(*command).stdout == "4 videos: 2 unchanged, 2 indexed.\n"
