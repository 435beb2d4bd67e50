import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from vidtag import Library, VidtagError, localize
from vidtag.library.shortlist import CONTEXT, shortlist


def test_any_words_are_found_and_a_videos_own_tag_ranks_first(library, flags, run):
    hits = json.loads(run("search", "red", "--json", *flags).stdout)
    assert [(hit["title"], hit["start"], hit["end"]) for hit in hits] == [("a", 0, 2), ("c", 2, 4)]
    assert hits[0]["score"] > hits[1]["score"] > 0.5
    assert "0:00.0-0:02.0" in run("search", "red", "--limit", 1, *flags).stdout


def test_nothing_matches(library, flags, run):
    outcome = run("search", "a", "toaster", *flags)
    assert not outcome.stdout
    assert "Nothing matches 'a toaster'" in outcome.stderr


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


def test_vectors_of_different_models_are_never_compared(library, videos, settings, ranges, caplog):
    other = Library(vocabulary=["red"], options={"colours": {"model": "other"}}, **settings)
    library.correct(videos / "home/a.mp4", "Rex", 0, 2)
    other.index(videos / "home 2")
    assert ranges(library.search("red")) == [("a.mp4", 0, 2)]
    assert "Left out 1 of 3 videos" in caplog.text
    assert ranges(other.search("red")) == [("c.mp4", 2, 4)]
    assert other.search("Rex") == []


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
        assert [(row["tag"], float(row["start"])) for row in csv.DictReader(file)] == [("red", 0), ("red", 2)]
    assert "data:image/jpeg" in outputs[1].read_text("utf-8")
    assert "c.mp4" in outputs[2].read_text("utf-8")
    assert len(list((tmp_path / "clips").glob("*.mp4"))) == 2
    assert "never overwrites" in run("search", "red", *flags, "-o", f"csv:{library.path}", status=1).stderr


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("x" * 999, "limit"), (None, "either")])
def test_bad_queries(empty, text, message):
    with pytest.raises(VidtagError, match=message):
        empty.search(text)


def test_one_long_scene_is_whole_and_leaves_room_for_others():
    cosines = {name: np.zeros((3000, 1)) for name in "ab"}
    cosines["a"][500:1500], cosines["b"][70] = 0.2, 0.1
    stand_ins = shortlist(cosines, budget=20)
    assert (stand_ins["a"][500:1500] >= 500).all()
    assert (stand_ins["a"][1500:] == -1).all()
    assert stand_ins["b"][70] == 70


@given(st.lists(st.integers(1, 60), min_size=1, max_size=6), st.integers(1, 200), st.integers(0, 99))
def test_the_shortlist_holds_the_best_keyframe_and_keeps_to_its_budget(lengths, budget, seed):
    random = np.random.default_rng(seed)
    cosines = {str(n): random.normal(size=(length, 1)).cumsum(axis=0) for n, length in enumerate(lengths)}
    stand_ins = shortlist(cosines, budget)
    best = max(cosines, key=lambda video: cosines[video].max())
    assert stand_ins[best][cosines[best].argmax()] == cosines[best].argmax()
    scored = {video: np.unique(taken[taken >= 0]) for video, taken in stand_ins.items()}
    assert sum(map(len, scored.values())) <= budget + 2 * CONTEXT
    assert all((stand_ins[video][rows] == rows).all() for video, rows in scored.items())


def test_the_real_model_scores_a_search_as_it_does_a_tag(sample):
    library = Library(vocabulary=["sky"], threshold=0.01)
    library.index(sample)
    tag = max(localize(sample, vocabulary=["sky"]).seen, key=lambda tag: tag.best_score)
    best = library.search(tag.core or tag.tag)[0]
    assert best.score == pytest.approx(tag.best_score, abs=0.02)
    assert any(span.start <= best.time <= span.end for span in tag.spans)
    assert Library().search("a submarine made of spaghetti") == []
