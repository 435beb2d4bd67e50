"""Verdicts fill in what the labels leave open, and no figure rests on only some of them."""

import pytest

from evaluation.reports import figures, table, whole_table

BY_THRESHOLD = "Suggestions by category and threshold: match"
UNLABELLED = "video,tag,start,end\none.mp4,red,0,2\ntwo.mp4,green,0,2\n"
# All that is suggested at 0.8. At 0.3, yellow also passes for red and green, and red for yellow.
AT_HIGH_THRESHOLD = ["one.mp4,blue,2,4,right", "two.mp4,yellow,2,4,wrong", "two.mp4,blue,4,6,right"]


@pytest.fixture
def judge(evaluate, tmp_path):
    def with_verdicts(rows, *arguments):
        (tmp_path / "verdicts.csv").write_text("\n".join(["video,tag,start,end,verdict,kind", *rows]))
        verdicts = ["--verdicts", tmp_path / "verdicts.csv"]
        return figures(evaluate("--json", "--thresholds=0.3,0.8", *verdicts, *arguments))

    return with_verdicts


def test_with_nothing_judged_the_figures_are_blank_and_say_why(judge):
    document = judge([])
    assert (document["suggestion_accuracy"], document["correct_suggestions"]) == (None, None)
    overall = whole_table(document, "Figures")
    remarks = {overall["rows"][row][0]: remark for row, _, remark in overall["remarks"]}
    assert remarks == {"suggestion_accuracy": "2 unjudged", "correct_suggestions": "2 unjudged"}
    assert table(document, BY_THRESHOLD)["All videos"] == [2, None, None, 1, 5, None, None, 1, 2]
    assert not [plot for plot in document["plots"] if plot["title"] == "Suggestions"]
    assert "holds no verdict" in document["notices"][-1]


def test_judging_at_one_threshold_fills_no_lower_one_and_measures_no_recall(judge, dataset):
    (dataset / "truth.csv").write_text(UNLABELLED)
    document = judge(AT_HIGH_THRESHOLD)
    rows = table(document, BY_THRESHOLD)
    assert rows["All videos"] == [2, None, None, 3, 3, 2 / 3, 2 / 5, 3, 0]
    assert rows["Mean of categories"][1:3] == [None, None]
    assert (document["suggestion_accuracy"], document["word_recall"]) == (0.667, None)


def test_a_video_without_labels_is_told_how_its_own_tags_can_be_measured(judge, dataset):
    (dataset / "truth.csv").unlink()
    (dataset / "truth.json").write_text('{"one.mp4": {"tags": ["red"]}}')
    assert "marks.csv" in judge(["one.mp4,blue,2,4,right"])["notices"][-1]
    document = judge(["one.mp4,red,0,2,right"])
    assert (document["precision"], document["recall"], document["f1"]) == (1, None, None)


def test_unsure_is_neither_scored_nor_asked_again(judge, dataset, tmp_path):
    (dataset / "truth.csv").write_text(UNLABELLED)
    document = judge([*AT_HIGH_THRESHOLD, "two.mp4,Yellow,2,4,Unsure"], "--unjudged", tmp_path / "more")
    assert [document[f"suggestions_{name}"] for name in ("judged", "unsure", "unjudged")] == [2, 1, 0]
    assert document["suggestion_accuracy"] == 1
    asked = [
        line.split(",")[:3] for line in (tmp_path / "more" / "verdicts.csv").read_text().splitlines()[1:]
    ]
    assert asked == [["one.mp4", "yellow", "0.0"], ["two.mp4", "yellow", "0.0"], ["two.mp4", "red", "2.0"]]


def test_labels_stand_and_each_verdict_is_recorded_with_what_became_of_it(judge):
    rows = [
        "one.mp4,blue,2,4,right",  # absent, as the labels are exhaustive
        "one.mp4,red,0,2,right",
        "two.mp4,blue,4,6,wrong",
        "one.mp4,red,0.6,0.9,wrong",
        "one.mp4,red,0,2,wrong,said",
        "three.mp4,red,0,2,unsure",
    ]
    document = judge(rows, "--exhaustive")
    assert (document["suggestion_accuracy"], document["f1"]) == (0.333, 1)
    assert table(document, "Verdicts") == {
        "not used: a label says otherwise": [1, 1, 0],
        "not used: a label covers it": [1, 0, 0],
        "not used: it holds no scored moment": [0, 1, 0],
        "not used: it is about words": [0, 1, 0],
        "not used: its video is not among these": [0, 0, 1],
    }
    assert "contradict 2 verdicts" in document["notices"][-1]
    document = judge(rows)
    assert whole_table(document, "Each verdict")["rows"][0] == ["one.mp4", "blue", 2, 4, "right", "used"]
    recorded = document["provenance"]["verdicts"]["1"]
    assert recorded["file"].endswith("verdicts.csv") and recorded["verdicts"] == 6
