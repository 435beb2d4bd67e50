from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clips
import vidtag
from results import wildlife
from vidtag import Correction, Result, at_threshold
from vidtag.scoring.corrections import corrected
from vidtag.support.files import fingerprint


def times(tag):
    return [(span.start, span.end, span.corrected) for span in tag.spans]


@given(
    st.lists(st.tuples(st.integers(0, 18), st.integers(1, 6), st.booleans()), max_size=4),
    st.sampled_from([0.05, 0.25, 0.7, 0.95]),
)
def test_a_threshold_and_corrections_agree_in_either_order(ranges, threshold):
    result = wildlife(2, fingerprint="f")
    corrections = [
        Correction(0, "f", "", "koala", start / 2, (start + length) / 2, present)
        for start, length, present in ranges
    ]
    saved = Result.from_json(corrected(result, corrections).to_json())
    one = at_threshold(saved, threshold)["koala"]
    other = corrected(at_threshold(result, threshold), corrections)["koala"]
    assert (times(one), one.verdict, one.scores) == (times(other), other.verdict, other.scores)


@pytest.fixture
def video(tmp_path):
    return clips.write_shots(tmp_path / "a.mp4", range(5), rate=5)


@pytest.fixture
def saved(video, tmp_path):
    result = wildlife(2, source=str(video), path=str(video), fingerprint=fingerprint(video), picture_start=0)
    vidtag.export(result, tmp_path / "a.json")
    return tmp_path / "a.json"


@pytest.fixture
def library():
    return vidtag.Library(features="colour-moments", method="paper")


def test_export_applies_later_corrections_and_says_so(run, video, saved, library, tmp_path):
    library.correct(video, "koala", present=False)
    rex = library.correct(video, "Rex", 1, 3)
    again = tmp_path / "b.json"
    assert "Applied your corrections" in run("export", saved, "-o", again).stderr
    result = Result.load(again)
    assert (result["koala"].verdict, times(result["Rex"])) == ("not-seen", [(1, 3, True)])
    assert "correction" not in run("export", again).stderr
    assert "Rex" in run("export", saved, "--tag", "Rex", "--threshold", 0.1).stdout
    assert "Rex" not in run("export", saved, "--no-corrections").stdout

    library.forget(rex.id)
    assert "keeps 1 correction that the library does not have" in run("export", again).stderr


def test_export_says_when_it_cannot_read_the_corrections(run, saved, tmp_path):
    (broken := tmp_path / "library.db").write_text("not a library" * 100)
    assert "none were applied" in run("export", saved, "--library", broken).stderr


def test_an_older_results_corrected_span_outlasts_another_threshold(run, saved, video):
    result = corrected(Result.load(saved), [Correction(0, fingerprint(video), "", "koala", 0.5, 1.5, True)])
    unrecorded = [replace(tag, corrections=(), uncorrected_scores=None) for tag in result.tags]
    saved.write_text(replace(result, tags=tuple(unrecorded)).to_json())
    printed = run("export", saved, "--threshold", 0.95, "-o", "json:-").stdout
    assert times(Result.from_json(printed)["koala"]) == [(0.5, 1.5, True)]
