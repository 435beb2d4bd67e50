import json
import os
import shutil
from pathlib import Path

import pytest

import clips
from vidtag import Library, VidtagError, localize
from vidtag.library import indexing, planning


def statuses(outcomes):
    return {Path(outcome.source).name: outcome.status for outcome in outcomes}


def test_the_library_holds_what_localize_says(library, videos, settings, sql):
    path = videos / "home/a.mp4"
    direct, stored = localize(path, vocabulary=library.settings.vocabulary, **settings), library.result(path)
    assert stored == direct
    assert list(stored.thumbnails) == list(direct.thumbnails)
    where = f"where video = '{direct.video.fingerprint}'"
    assert sql(library, f"select tag, verdict from tags {where} and origin = 'video'") == [
        ("red", "seen"),
        ("yellow", "not-seen"),
        ("2019", "filtered"),
    ]
    assert sql(library, f"select start, end from spans {where} and tag = 'red'") == [(0, 2)]


def test_unchanged_videos_are_not_even_sampled(library, videos, monkeypatch):
    monkeypatch.delattr(planning, "fingerprint")
    before = library.path.read_bytes()
    assert set(statuses(library.index(videos)).values()) == {"unchanged"}
    assert library.path.read_bytes() == before


def test_a_new_date_alone_is_no_change_but_an_edit_between_the_samples_is(library, videos, sql):
    os.utime(path := videos / "home/a.mp4", (1, 1))
    assert statuses(library.index(path)) == {"a.mp4": "unchanged"}
    sql(library, "update videos set sha256 = 'as it was before the edit'")
    os.utime(path, (2, 2))
    assert statuses(library.index(path)) == {"a.mp4": "indexed"}


def test_new_tags_contents_or_settings_are_redone(library, videos, settings):
    (videos / "home/a.info.json").write_text('{"tags": ["blue"]}')
    (videos / "home 2/c.mp4").write_bytes((videos / "home 2/c.mp4").read_bytes() + bytes(8))
    assert statuses(library.index(videos)) == {"a.mp4": "indexed", "b.mp4": "unchanged", "c.mp4": "indexed"}
    assert len(library.videos()) == 3
    assert statuses(Library(vocabulary=["red"], **settings).index(videos / "home/b.mp4")) == {
        "b.mp4": "indexed"
    }


def test_a_video_that_lacked_a_service_is_redone(library, videos, sql):
    sql(library, """update videos set lacking = '["flickr"]' where title = 'b'""")
    assert [video.title for video in library.videos() if not video.complete] == ["b"]
    assert statuses(library.index(videos)) == {"a.mp4": "unchanged", "b.mp4": "indexed", "c.mp4": "unchanged"}


def test_a_truncated_video_is_searchable_and_redone(empty, tmp_path, picture_of):
    path = clips.write_shots(tmp_path / "cut.mkv", [picture_of("red", n) for n in range(6)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for _ in range(2):
        [outcome] = empty.index(path)
        assert outcome.status == "indexed"
        assert "try it again" in outcome.problem
    assert empty.search("red")


def test_a_moved_video_is_recognised_without_decoding_it(library, videos, ranges, monkeypatch):
    monkeypatch.delattr(indexing, "index_video")
    (videos / "home/b.mp4").rename(videos / "renamed 🎬.mp4")
    assert statuses(library.index(videos))["renamed 🎬.mp4"] == "moved"
    assert ranges(library.search("yellow")) == [("renamed 🎬.mp4", 2, 4)]
    assert {(v.title, v.copies) for v in library.videos()} == {("a", ()), ("renamed 🎬", ()), ("c", ())}


def test_two_videos_may_swap_names(empty, videos, ranges):
    for sidecar in videos.rglob("*.json"):
        sidecar.unlink()
    empty.index(videos)
    a, b, spare = (videos / "home" / name for name in ("a.mp4", "b.mp4", "spare"))
    a.rename(spare), b.rename(a), spare.rename(b)
    assert statuses(empty.index(a, b)) == {"a.mp4": "moved", "b.mp4": "moved"}
    assert ranges(empty.search("yellow")) == [("a.mp4", 2, 4)]


def test_copies_are_one_video(empty, videos, ranges):
    shutil.copy(videos / "home/b.mp4", videos / "home/copy.mp4")
    assert statuses(empty.index(videos / "home")) == {
        "a.mp4": "indexed",
        "b.mp4": "indexed",
        "copy.mp4": "moved",
    }
    assert set(statuses(empty.index(videos / "home")).values()) == {"unchanged"}
    assert ranges(empty.search("yellow")) == [("b.mp4", 2, 4)]
    empty.remove(videos / "home/b.mp4")
    assert ranges(empty.search("yellow")) == [("copy.mp4", 2, 4)]


def test_a_bare_copy_does_not_cost_a_video_its_tags(empty, videos):
    shutil.copy(videos / "home/a.mp4", videos / "home/a copy.mp4")
    empty.index(videos / "home/a copy.mp4", videos / "home/a.mp4")
    assert [tag for tag in empty.result(videos / "home/a.mp4").tags if tag.origin == "video"]


def test_an_unplugged_drive_and_a_cleared_cache_leave_the_library_whole(library, videos, run, ranges):
    shutil.rmtree(videos)
    run("cache", "--clear")
    assert statuses(library.index(videos)) == {"videos": "failed"}
    hits = library.search("yellow", folders=videos / "home")
    assert ranges(hits) == [("b.mp4", 2, 4)]
    assert library.as_results(hits, "yellow")[0].thumbnails[0].startswith(b"\xff\xd8")


def test_a_playlist_is_expanded_and_not_fetched_again(settings, videos):
    library = Library(vocabulary=["red"], options={"playlists": {"folder": videos / "home"}}, **settings)
    assert statuses(library.index("list://a,gone,b")) == {"a": "indexed", "gone": "failed", "b": "indexed"}
    shutil.rmtree(videos)
    assert statuses(library.index("list://a,b")) == {"a": "unchanged", "b": "unchanged"}
    assert [hit.source for hit in library.search("red")] == ["clip://a"]
    assert library.remove("clip://a") == ["clip://a"]


def test_a_bad_video_is_reported_and_the_rest_go_on(videos, flags, run):
    (videos / "home/0.mp4").write_text("not a video")
    outcome = run("index", videos, "missing.mp4", "--json", *flags, status=1)
    assert sorted(row["status"] for row in json.loads(outcome.stdout)) == ["failed"] * 2 + ["indexed"] * 3
    assert "0.mp4" in outcome.stderr
    assert "missing.mp4" in outcome.stderr


def test_listing_and_removing(library, videos, run, contents):
    assert [video["title"] for video in json.loads(run("index", "--list", "--json").stdout)] == [
        "c",
        "a",
        "b",
    ]
    assert "not in the library" in run("index", "--remove", videos / "home", videos / "hom", status=1).stderr
    assert len(library.videos()) == 3
    run("index", "--remove", videos / "home")
    assert run("index", "--list").stdout.splitlines()[0].endswith("c.mp4")
    assert (videos / "home/a.mp4").exists()
    library.remove(videos)
    kept = {table for table, rows in contents(library).items() if rows}
    assert kept == {"models", "_sqlite_migrations"}
    with pytest.raises(VidtagError, match="not in the library"):
        library.result(videos / "home/a.mp4")


def test_nothing_is_created_by_reading(empty, videos, settings, flags, run):
    assert "empty" in run("index", "--list").stderr
    assert json.loads(run("search", "red", "--json", *flags).stdout) == []
    run("correct", "--list")
    localize(videos / "home/a.mp4", vocabulary=["red"], **settings)
    assert not empty.path.parent.exists()
