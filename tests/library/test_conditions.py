"""`search --with` and `--without`."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import clips
from vidtag import Library, VidtagError, localize
from vidtag.library import search

HALVES = [("red", "green"), ("blue", "red"), ("red", "yellow"), ("green", "blue")]


def times(hits):
    return sorted((round(hit.start, 1), round(hit.end, 1)) for hit in hits)


@pytest.fixture(scope="module")
def original(tmp_path_factory, picture_of):
    """Four shots of two seconds, each with two colours side by side."""
    shots = [
        np.hstack([picture_of(left, n)[:, ::2], picture_of(right, 9 + n)[:, ::2]])
        for n, (left, right) in enumerate(HALVES)
    ]
    return clips.write_shots(tmp_path_factory.mktemp("halves") / "halves.mp4", shots)


@pytest.fixture
def video(original, tmp_path, subtitle):
    path = shutil.copy(original, tmp_path / "halves.mp4")
    subtitle(path, "Meet Dijkstra today.", "Nothing is green here.", "Thank Dijkstra again.")
    return path


@pytest.fixture
def settings(settings):
    return settings | {"text_sources": ["captions"]}


@pytest.fixture
def halves(empty, video):
    assert [outcome.status for outcome in empty.index(video)] == ["indexed"]
    return empty


def test_hits_are_cut_to_the_conditions(halves):
    assert times(halves.search("red")) == [(0, 6)]
    assert times(halves.search("red", with_tags="blue")) == [(2, 4)]
    assert times(halves.search("red", without_tags="blue")) == [(0, 2), (4, 6)]
    assert times(halves.search("red", without_tags=["blue", "green"])) == [(4, 6)]
    assert times(halves.search("red", without_tags="blue, green")) == [(4, 6)]
    assert times(halves.search("red", with_tags="green", without_tags="blue")) == [(0, 2)]
    assert halves.search("red", with_tags=["green", "blue"]) == []
    assert halves.search("red", without_tags="red") == []


def test_each_part_has_the_score_that_localize_gives_it(halves, video, settings):
    result = localize(video, ["red"], vocabulary=[], **settings)
    scores = {result.keyframes[row].time: score for row, score in result["red"].scores.items()}
    hits = halves.search("red", without_tags="blue")
    assert len(hits) == 2
    for hit in hits:
        assert hit.start <= hit.time < hit.end
        assert hit.score == pytest.approx(scores[hit.time], abs=0.005)
    assert times(halves.as_results(hits, "red")[0]["red"].spans) == times(hits)


def test_a_borderline_tag_is_neither_present_nor_absent(halves, video, settings):
    halves.correct(video, "red", 0, 6)  # so that the query passes any threshold
    strict = settings | {"threshold": 1.0}
    assert localize(video, ["yellow"], vocabulary=[], **strict)["yellow"].verdict == "unsure"
    assert Library(**strict).search("red", with_tags="yellow") == []
    assert times(Library(**strict).search("red", without_tags="yellow")) == [(0, 4)]


def test_conditions_are_about_the_picture_while_words_are_said(halves):
    first, second = sorted(halves.search("Dijkstra", only="said"), key=lambda hit: hit.start)
    assert halves.search("Dijkstra", only="said", with_tags="yellow") == [second]
    assert halves.search("Dijkstra", only="said", without_tags="yellow") == [first]
    # "green" is said in the second shot, and not seen there.
    assert times(halves.search("blue", without_tags="green")) == [(2, 4)]
    assert times(halves.search("blue", with_tags="green")) == [(6, 8)]


def test_a_said_hit_leaves_no_sliver_past_a_cut(halves, video):
    halves.correct(video, "Euler", 1.8, 3.5, kind="said")
    assert halves.search("Euler", only="said", with_tags="green") == []
    assert times(halves.search("Euler", only="said", with_tags="blue")) == [(2, 3.5)]


def test_conditions_follow_corrections(halves, video):
    halves.correct(video, "blue", 2, 4, present=False)
    assert times(halves.search("red", without_tags="blue")) == [(0, 6)]
    halves.correct(video, "blue", 5.6, 5.8)
    assert times(halves.search("red", with_tags="blue")) == [(5.6, 5.8)]
    assert times(halves.search("red", without_tags="blue")) == [(0, 5.6), (5.8, 6)]


def test_a_picture_keeps_its_threshold_to_itself(halves, settings, picture_of, tmp_path):
    Image.fromarray(picture_of("red", 0)).save(red := tmp_path / "red.png")
    assert times(halves.search(picture=red, without_tags="blue")) == [(0, 2), (4, 6)]
    anything = Library(threshold=0, **settings)
    assert times(anything.search(picture=red, with_tags="blue")) == [(2, 4), (6, 8)]


def test_videos_that_fail_a_condition_do_not_end_the_search(library, video, monkeypatch):
    library.index(video)
    monkeypatch.setattr(search, "KEYFRAMES_ALWAYS_SCORED", 0)
    monkeypatch.setattr(search, "FRUITLESS_VIDEOS", 1)
    assert [hit.source for hit in library.search("red", with_tags="yellow")] == [str(video)]


def test_nothing_is_absent_from_pictures_that_cannot_be_checked(halves, settings, caplog):
    other = Library(options={"colours": {"model": "other"}}, **settings)
    assert len(other.search("Dijkstra", only="said")) == 2
    assert other.search("Dijkstra", only="said", without_tags="yellow") == []
    assert "Could not check the pictures" in caplog.text


def test_an_empty_condition(empty):
    with pytest.raises(VidtagError, match="--with is empty"):
        empty.search("red", with_tags=" ")


def test_the_command(halves, run, flags):
    def searched(*arguments, status=0):
        return run("search", *arguments, *flags, status=status)

    found = searched("red", "--without", "blue", "--without", "green", "--with", "yellow", "--json")
    assert [(hit["start"], hit["end"]) for hit in json.loads(found.stdout)] == [(4, 6)]
    assert "Leave out a --with or --without" in searched("yellow", "--with", "blue").stderr

    for option in ("--with", "--without"):
        [line] = searched("red", option, "2019", status=1).stderr.splitlines()
        assert "'2019'" in line and '--filters ""' in line
    assert searched("red", "--without", "2019", "--filters", "").stdout

    negated = searched("red with no blue", "--json")
    assert negated.stderr.count("type: red --without blue\n") == 1
    assert isinstance(json.loads(negated.stdout), list)
    assert "negations" not in searched("red with no blue", "--only", "said").stderr
