import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Labels, VidtagError
from vidtag.core.labels import Judgement
from vidtag.evaluation.video_dataset import read_dataset
from vidtag.inputs.times import parse_time
from vidtag.inputs.verdict_table import read_verdicts
from vidtag.support.text import clock

HEADER = "video,category,tag,start,end,input,exhaustive\n"


@pytest.fixture
def write(tmp_path):
    def write(text, name="truth.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("65", 65),
        (".5", 0.5),
        ("65,5", 65.5),
        ("0,250", 0.25),
        ("90:00", 5400),
        ("0:01:05,500", 65.5),
        ("５ s", 5),
    ],
)
def test_times(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "1e3", "1:75", "1:75:00", "1,200", "12:05:00 AM", "1:2:3:4"]
)
def test_what_is_not_one_time_is_refused(text):
    with pytest.raises(VidtagError):
        parse_time(text)


@given(st.integers(0, 10**6))
def test_any_time_that_is_printed_can_be_typed_back(tenths):
    assert parse_time(clock(tenths / 10)) == pytest.approx(tenths / 10)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.mp4,Pets,Café,1.25,65\na.mp4,Pets,cat\na.mp4,Pets,sky,0,5,no,yes\n",
        "\ufeffMy labels\r\n\r\nVideo;Tag;Start;End;Category;Input;Exhaustive;Notes\r\n"
        "a.mp4;Café;1,250;1:05,0;Pets;;Y;nice\r\n;;;\r\n;cat\r\nA.MP4;sky;00:00;5;pets;FALSE\r\n",
    ],
)
def test_a_typed_table(write, text):
    assert read_dataset(write(text).parent).labels == {
        "a.mp4": Labels(
            tags=("Café", "cat"),
            category="Pets",
            spans={"Café": ((1.25, 65),), "cat": (), "sky": ((0, 5),)},
            decoys=("cat",),
            exhaustive=True,
        )
    }


def test_a_table_is_exhaustive_only_if_it_says_so(write):
    path = write("video,tag,start,end\na.mp4,dog,0,1")
    assert not read_dataset(path).labels["a.mp4"].exhaustive
    assert read_dataset(path, exhaustive=True).labels["a.mp4"].exhaustive


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "lists no video"),
        ("a.mp4,,dog,5,", "line 2: there is a start or an end"),
        ("a.mp4,,dog,5,3", "line 2: the end, 3, is not after"),
        ("a.mp4,,dog,soon,3", "line 2: 'soon' is not a time"),
        ('a.mp4,,dog,"1,200","1,300"', "1.200 or 1200"),
        (",,dog,1,3", "no video"),
        ("a.mp4,,,1,3", "no tag"),
        ("a.mp4,,dog,1,3,maybe", "Write yes or no"),
        ("a.mp4,Pets,dog,1,3\na.mp4,Music,cat", "line 3: category is 'Music' here and 'Pets' on line 2"),
        ("a.mp4,,dog,1,3,yes\na.mp4,,Dog,4,5,no", "line 3: input"),
    ],
)
def test_faults_in_a_table_name_their_line(write, rows, message):
    with pytest.raises(VidtagError, match=message):
        read_dataset(write(HEADER + rows))


@pytest.mark.parametrize(
    ("video", "message"),
    [
        ({}, "a.mp4, tags: Field required"),
        ({"tags": "dog, cat"}, "a.mp4, tags: Input should be a valid array"),
        ({"tags": [], "moments": [{"time": "soon", "visible": []}]}, "moments, 0, time"),
        ({"tags": [], "moments": [{"time": float("nan"), "visible": []}]}, "finite"),
        ({"tags": [], "spans": {"dog": [[3, 1]]}}, "not after its start"),
        ({"tags": ["dog"], "decoys": ["cat"]}, "'cat' is not among the tags"),
        ({"tags": [], "boundaries": {"fps": 0}}, "fps"),
    ],
)
def test_faults_in_json_name_their_place(write, video, message):
    with pytest.raises(VidtagError, match=message):
        read_dataset(write(json.dumps({"a.mp4": video}), "truth.json"))


SAID = {"said": [[1, 2]]}


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"evidence": {"dog": {"spoken": [[1, 2]]}}}, "dog, spoken: Input should be 'visible', 'said', 'wri"),
        ({"evidence": {"dog": {"said": [1, 2]}}}, "dog, said, 0: Input should be a valid array"),
        ({"evidence": {"dog": {"said": [[2, 1]]}}}, "'dog' is said from 2 to 1. Give a start"),
        ({"evidence": {"dog": SAID | {"unsure": [[-1, 1]]}}}, "'dog' is unsure from -1 to 1. Give a start"),
        ({"evidence": {"dog": {"unsure": [[1, 2]], "said": []}}}, "never visible, said or written. Give it"),
        ({"evidence": {"cat": SAID}}, "'cat' is in evidence, but not among the tags. Add it"),
        ({"evidence": {}, "general": ["fun"]}, "'fun' is in general, but not among the tags. Add it"),
        ({"evidence": {"dog": SAID}, "decoys": ["Dog"]}, "in evidence, and again in decoys. Keep one"),
        ({"evidence": {"dog": SAID, "DOG": SAID}}, "in evidence, and again in evidence. Keep one"),
        ({"evidence": {}, "spans": {"dog": [[1, 2]]}}, "as well as moments or spans. Keep one"),
        ({"evidence": {}, "tolerance": -1}, "the tolerance is -1. Give 0 or more"),
    ],
)
def test_faults_in_evidence_get_one_line_with_the_remedy(write, labels, message):
    with pytest.raises(VidtagError, match=f"^[^\n]*truth.json, a.mp4[^\n]*{message}[^\n]*$"):
        read_dataset(write(json.dumps({"a.mp4": {"tags": ["dog"], **labels}}), "truth.json"))


def test_evidence_is_never_exhaustive_and_other_keys_are_ignored(write):
    video = {"tags": ["dog"], "evidence": {"dog": SAID}, "tolerance": 0.5, "sections": [[0, "Start"]]}
    labels = read_dataset(write(json.dumps({"a.mp4": video}), "truth.json"), exhaustive=True).labels["a.mp4"]
    assert (labels.evidence, labels.tolerance) == ({"dog": {"said": ((1, 2),)}}, 0.5)
    assert labels.labelled
    assert not labels.exhaustive


def test_a_folder_needs_exactly_one_truth_file(write, tmp_path):
    with pytest.raises(VidtagError, match="has no truth"):
        read_dataset(tmp_path)
    write("{}", "truth.json"), write("")
    with pytest.raises(VidtagError, match="has both"):
        read_dataset(tmp_path)


def test_boundaries_come_from_the_file_beside(write):
    write('{"a.mp4": {"fps": 25, "cuts": [10], "gradual": [[20, 30]]}}', "boundaries.json")
    labels = read_dataset(write('{"a.mp4": {"tags": []}, "b.mp4": {"tags": []}}', "truth.json")).labels
    assert (labels["a.mp4"].boundaries.gradual, labels["b.mp4"].boundaries) == (((20, 30),), None)


def test_verdicts(write):
    path = write(
        "video,tag,start,end,verdict\na.mp4,'=dog,1,0:02,Yes\na.mp4,cat,1,2,\na.mp4,cat,3,4,wrong\n"
        "a.mp4,cat,5,6,unsure",
        "v.csv",
    )
    assert read_verdicts(path) == [
        Judgement("a.mp4", "=dog", 1, 2, True),
        Judgement("a.mp4", "cat", 3, 4, False),
    ]


def test_a_verdict_finds_its_video_by_any_path_unless_two_share_the_name(write, caplog):
    truth = write(HEADER + "a.mp4,,dog\nx/b.mp4,,dog\ny/b.mp4,,dog")
    rows = [f"{video},sky,0,1,right" for video in (r"C:\clips\A.mp4", "y/b.mp4", "b.mp4")]
    labels = read_dataset(truth, [write("\n".join(["video,tag,start,end,verdict", *rows]), "v.csv")]).labels
    assert [len(video.verdicts) for video in labels.values()] == [1, 0, 1]
    assert "'b.mp4'" in caplog.text
