import hashlib
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clips
from vidtag import Correction, Keyframe, Library, Result, Span, TagResult, VideoFacts, VidtagError, localize
from vidtag.scoring.corrections import corrected


@pytest.fixture
def spans(settings):
    def find(path, tag, **more):
        result = localize(path, **settings, **more)
        return [(s.start, s.end) for found in result.tags if found.tag == tag for s in found.spans]

    return find


def test_a_correction_wins_everywhere_until_it_is_forgotten(library, videos, flags, run, spans, ranges, sql):
    path = videos / "home/a.mp4"
    run("correct", path, "RED", "0:00.5", "1.5", "--absent", *flags)
    run("correct", path, "yellow", 4, 99, *flags)
    stored = "select tag, start, end from spans, videos where id = video and title = 'a'"
    stored += " and tag in ('red', 'yellow')"
    assert spans(path, "red") == [(0, 0.5), (1.5, 2)]
    assert spans(path, "red", corrections=False) == [(0, 2)]
    assert sql(library, stored) == [("red", 0, 0.5), ("red", 1.5, 2), ("yellow", 4, 6)]
    assert ranges(library.search("red", folders=path.parent)) == [("a.mp4", 0, 0.5), ("a.mp4", 1.5, 2)]
    assert library.search("yellow")[0].corrected
    assert [row["id"] for row in json.loads(run("correct", "--list", "--json").stdout)] == [1, 2]
    run("correct", "--forget", 1, "--forget", 2)
    assert sql(library, stored) == [("red", 0, 2)]
    assert "no correction 1" in run("correct", "--forget", 1, status=1).stderr


def test_it_survives_a_move_a_removal_and_indexing_again(library, videos):
    library.correct(videos / "home/a.mp4", "red", present=False)
    library.remove(videos)
    moved = (videos / "home").rename(videos / "away")
    library.index(moved)
    assert library.result(moved / "a.mp4")["red"].verdict == "not-seen"


def test_it_follows_a_file_that_is_saved_again_but_not_another_video_of_that_name(
    library, videos, picture_of
):
    path = videos / "home/a.mp4"
    library.correct(path, "red", 0, 2, present=False)
    path.write_bytes(path.read_bytes() + bytes(8))
    library.index(path)
    assert library.corrections()[0].video == library.result(path).video.fingerprint
    clips.write_shots(path, [picture_of("blue", 1)])
    library.index(path)
    assert library.corrections()[0].video != library.result(path).video.fingerprint


@pytest.fixture
def marks(videos, tmp_path):
    """Writes a mark that was made on home/a.mp4, and names its video as given."""
    sha256 = hashlib.sha256((videos / "home/a.mp4").read_bytes()).hexdigest()

    def write(video, sha256=sha256):
        (path := tmp_path / "marks.csv").write_text(
            f"video,tag,start,end,verdict,sha256\n{video},red,0,1,no,{sha256}"
        )
        return path

    return write


def test_marks_do_not_correct_another_file_of_the_same_name(empty, videos, marks):
    path = videos / "home/a.mp4"
    shutil.copy(videos / "home/b.mp4", path)
    with pytest.raises(VidtagError, match=r"a\.mp4 is not the file that was marked"):
        empty.correct_from(marks(path))
    with pytest.raises(VidtagError, match="line 2: 'abc' is not a SHA-256"):
        empty.correct_from(marks(path, "abc"))
    assert not empty.corrections()
    assert empty.correct_from(marks(path, ""))


def test_marks_find_their_file_by_its_hash(empty, videos, marks):
    path = videos / "home/a.mp4"
    moved = path.rename(videos / "home 2/renamed.mp4")
    shutil.copy(videos / "home/b.mp4", path)
    empty.index(videos)
    assert empty.correct_from(marks(path))[0].source == str(moved)
    beside = shutil.copy(moved, marks(path).with_name("a.mp4"))
    assert empty.correct_from(marks(path))[0].source == str(beside)


def test_a_name_is_taught_from_a_video_that_was_never_indexed(empty, videos, spans, ranges):
    empty.correct(videos / "home/a.mp4", "Rex", 2, 4)
    assert empty.videos() == []
    assert spans(videos / "home/b.mp4", "Rex") == [(0, 2)]
    assert spans(videos / "home/b.mp4", "Rex", vocabulary=["red"]) == []
    assert spans(videos / "home 2/c.mp4", "Rex") == []
    empty.index(videos)
    assert ranges(empty.search("rex")) == [("a.mp4", 2, 4), ("b.mp4", 0, 2)]


def test_an_example_that_looks_like_the_rest_of_its_video_teaches_nothing(empty, videos, spans, picture_of):
    path = clips.write_shots(videos / "green.mp4", [picture_of("green", seed) for seed in range(3)])
    empty.correct(path, "Rex", 2, 4)
    assert spans(path, "Rex") == [(2, 4)]
    assert spans(videos / "home/b.mp4", "Rex") == []


def test_a_persons_name_holds_for_its_range_alone(empty, videos, spans, picture_of):
    other = clips.write_shots(videos / "other.mp4", [picture_of("yellow", 40), picture_of("red", 41)])
    empty.correct(videos / "home/b.mp4", "Priya", 2, 4)
    of_people = {"options": {"colours": {"woman": "yellow"}}}
    assert spans(videos / "home/b.mp4", "Priya", **of_people) == [(2, 4)]
    assert spans(other, "Priya", **of_people) == []
    assert spans(other, "Priya") == [(0, 2)]


def test_the_real_model_learns_a_cats_name_and_judges_no_persons(sample, tmp_path):
    copy = tmp_path / "copy.mp4"
    copy.write_bytes(sample.read_bytes() + bytes(8))
    Library().correct(sample, "Rex", 0, 4)
    result = localize(copy, "Rex, Anna")
    assert [(span.start, span.end) for span in result["Rex"].spans] == [(0, 4)]
    # The sample is silent, so the name is known not to be said. Nobody was looked for in its pictures.
    anna = result["Anna"]
    assert (anna.verdict, anna.checked, anna.scores) == ("not-seen", ("said", "written"), {})


def test_a_taught_tag_passes_the_filters(library, videos, spans):
    library.correct(videos / "home 2/c.mp4", "2019", 0, 2)
    assert spans(videos / "home/a.mp4", "2019") == [(4, 6)]


def test_a_negative_example_corrects_similar_shots_and_a_later_word_replaces_it(library, videos, ranges):
    library.correct(videos / "home/a.mp4", "red", 0, 2, present=False)
    assert library.search("red") == []
    library.correct(videos / "home/a.mp4", "red", 0, 2)
    assert ranges(library.search("red")) == [("a.mp4", 0, 2), ("c.mp4", 2, 4)]


def test_the_pages_file_is_read_even_with_the_drive_unplugged(library, videos, tmp_path, flags, run):
    rows = [
        "video;tag;start;end;verdict",
        r"C:\clips\a.mp4;red;0;2;wrong",
        f"{videos}/home/b.mp4;Rex;0;1,5;right",
    ]
    (file := tmp_path / "verdicts.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    shutil.rmtree(videos)
    for _ in range(2):
        run("correct", file, *flags)
    assert [(c.tag, c.end, c.present) for c in library.corrections()] == [
        ("red", 2, False),
        ("Rex", 1.5, True),
    ]


def test_a_file_with_a_bad_row_changes_nothing(library, tmp_path):
    (file := tmp_path / "v.csv").write_text(
        "video,tag,start,end,verdict\na.mp4,red,0,2,no\nb.mp4,red,50,60,no"
    )
    with pytest.raises(VidtagError, match="ends at 4 s"):
        library.correct_from(file)
    assert library.corrections() == []


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["a.mp4", "red", "3", "1"], 1, "not a time range"),
        (["a.mp4", "red", "soon", "1"], 1, "not a time"),
        (["a.mp4", " "], 1, "tag is empty"),
        (["gone.mp4", "red"], 1, "Cannot open"),
        (["a.mp4", "red", "3"], 2, "START END"),
        (["a.mp4"], 2, "add a TAG"),
    ],
)
def test_bad_corrections(empty, run, flags, arguments, status, message):
    assert message in run("correct", *arguments, *flags, status=status).stderr
    assert not empty.path.exists()


RANGES = st.tuples(st.integers(0, 19), st.integers(1, 20), st.booleans())


@given(st.lists(RANGES, max_size=6))
def test_at_every_moment_the_latest_word_wins(words):
    keyframes = tuple(Keyframe(start + 2, start, start + 4, 0) for start in range(0, 20, 4))
    tag = TagResult("dog", "video", "seen", (Span(4, 12, 0.9, 1),), scores={1: 0.9, 2: 0.8})
    result = Result(VideoFacts("v", "", None, 20, fingerprint="v"), (), (tag,), keyframes)
    corrections = [Correction(0, "v", "v", "Dog", a, min(20, a + length), on) for a, length, on in words]
    spans = corrected(result, corrections)["dog"].spans
    for time in (second + 0.5 for second in range(20)):
        said = [4 <= time < 12, *(c.present for c in corrections if c.start <= time < c.end)]
        assert sum(span.start <= time < span.end for span in spans) == said[-1]
