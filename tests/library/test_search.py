import csv
import json

import pytest
from PIL import Image

from vidtag import Library, VidtagError
from vidtag.library import search, vectors


def test_any_words_are_found_whether_or_not_they_are_tags(library, flags, run):
    hits = json.loads(run("search", "red", "--json", *flags).stdout)
    assert sorted((hit["title"], hit["start"], hit["end"]) for hit in hits) == [("a", 0, 2), ("c", 2, 4)]
    assert hits[0]["score"] >= hits[1]["score"] > 0.5
    assert len(run("search", "red", "--limit", 1, *flags).stdout.splitlines()) == 1


def test_nothing_matches(library, flags, run):
    outcome = run("search", "a", "toaster", *flags)
    assert not outcome.stdout
    assert "Nothing matches 'a toaster'" in outcome.stderr


def test_only_one_output_may_print(library, flags, run):
    outcome = run("search", "red", "--json", "-o", "csv:-", *flags, status=2)
    assert (outcome.stdout, "would both print" in outcome.stderr) == ("", True)


def test_filters(library, videos, ranges, caplog):
    assert ranges(library.search("red", folders=videos / "home")) == [("a.mp4", 0, 2)]
    assert ranges(library.search("red", categories="travel")) == [("c.mp4", 2, 4)]
    assert library.search("red", folders=[videos / "home"], categories=["Travel"]) == []
    assert library.search("red", categories="Sport") == []
    assert "Pets, Travel" in caplog.text


def test_neighbouring_hits_are_one(library, settings, ranges):
    hits = Library(threshold=0, **settings).search("red")
    assert ranges(hits) == [("a.mp4", 0, 6), ("b.mp4", 0, 4), ("c.mp4", 0, 4)]


def test_a_picture(library, tmp_path, picture_of, ranges, run, flags):
    Image.fromarray(picture_of("blue", 99)).save(path := tmp_path / "example.png")
    assert ranges(library.search(picture=path)) == [("a.mp4", 4, 6), ("c.mp4", 0, 2)]
    assert len(run("search", path, *flags).stdout.splitlines()) == 2
    Image.fromarray(picture_of("blue", 98)).save(second := tmp_path / "second.png")
    hits = json.loads(run("search", path, second, "--json", *flags).stdout)
    assert sorted((hit["start"], hit["scale"]) for hit in hits) == [(0, "probability"), (4, "probability")]


def test_vectors_of_different_models_are_never_compared(library, videos, settings, ranges, caplog):
    other = Library(vocabulary=["red"], options={"colours": {"model": "other"}}, **settings)
    library.correct(videos / "home/a.mp4", "Rex", 0, 2)
    other.index(videos / "home 2")
    assert ranges(library.search("red")) == [("a.mp4", 0, 2)]
    assert "Left out the pictures of 1 of 3 videos" in caplog.text
    assert ranges(other.search("red")) == [("c.mp4", 2, 4)]
    # The correction holds under any model, but the other model learns nothing from it.
    assert [(hit.video.title, hit.corrected) for hit in other.search("Rex")] == [("a", True)]


def test_hits_go_through_the_exporters(library, flags, run, tmp_path):
    pytest.importorskip("opentimelineio")
    outputs = [
        tmp_path / "hits.csv",
        tmp_path / "hits.html",
        tmp_path / "hits.otio",
        f"clips:{tmp_path / 'clips'}",
    ]
    run("search", "red", *flags, *(part for output in outputs for part in ("-o", output)))
    with outputs[0].open(encoding="utf-8-sig") as file:
        rows = sorted((row["tag"], float(row["start"])) for row in csv.DictReader(file))
    assert rows == [("red", 0), ("red", 2)]
    assert "data:image/jpeg" in outputs[1].read_text("utf-8")
    assert "c.mp4" in outputs[2].read_text("utf-8")
    assert len(list((tmp_path / "clips").glob("*.mp4"))) == 2
    assert "never overwrites" in run("search", "red", *flags, "-o", f"csv:{library.path}", status=1).stderr


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("x" * 999, "limit"), (None, "either")])
def test_bad_queries(empty, text, message):
    with pytest.raises(VidtagError, match=message):
        empty.search(text)


@pytest.fixture
def counted(monkeypatch):
    """The videos that a search scores."""
    scored, load = [], vectors.analysis
    monkeypatch.setattr(
        vectors, "analysis", lambda db, video, *rest: scored.append(video) or load(db, video, *rest)
    )
    return scored


def test_a_large_library_is_searched_from_its_likeliest_videos(library, counted, monkeypatch, ranges):
    monkeypatch.setattr(search, "KEYFRAMES_ALWAYS_SCORED", 0)
    monkeypatch.setattr(search, "FRUITLESS_VIDEOS", 1)
    assert ranges(library.search("yellow")) == [("b.mp4", 2, 4)]
    assert len(counted) == 2


def test_a_query_is_filtered_as_a_tag_is(library, ranges, caplog):
    assert ranges(library.search("best red videos 2019")) == ranges(library.search("red")) != []
    assert library.search("2019") == []
    assert "'2019' is filtered (a date)" in caplog.text
