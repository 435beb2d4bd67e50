"""The command and its Python form, on videos of flat colours."""

import csv
import json
import re
import shutil

import pytest

import vidtag
from evaluation.reports import PLUGIN, TRUTH, figures, table, whole_table
from vidtag.support import cache

FORMS = ["html", "json", "csv", "md", "tex", "txt"]


def after_contents(printed):
    """Without the page's list of its tables' titles."""
    return printed.rpartition("</nav>")[2]


def test_a_perfect_method_and_an_indiscriminate_one_side_by_side(evaluate):
    document = figures(evaluate("--json", "--exhaustive", refiners=["match", "everywhere"]))
    match, everywhere = document["methods"]["match"], document["methods"]["everywhere"]
    assert (document["f1"], match["f1"], match["temporal_iou"], match["decoys_claimed"]) == (1, 1, 1, 0)
    assert (match["suggestion_accuracy"], match["correct_suggestions"]) == (0.333, 0.2)
    assert (everywhere["precision"], everywhere["recall"]) == (round(4 / 14, 3), 1)
    assert (everywhere["decoys_claimed"], everywhere["temporal_iou"]) == (1, round((1 / 2 + 1 / 3) / 2, 3))
    assert match["boundary_f1"] is None
    assert table(document, "Figures")["precision"] == [1, 4 / 14, 4 / 14 - 1]
    assert document["provenance"]["methods"]["everywhere"]["refiner"] == "everywhere"
    assert match["scoring_seconds"] is not None


def test_a_plain_table_of_spans_gives_own_tags_by_category_and_by_tag(evaluate):
    document = figures(evaluate("--json", refiners=["match", "everywhere"]))
    by_category, by_tag = table(document, "Own tags by category"), table(document, "Own tags by tag")
    # Videos, tags and sightings; then F1, temporal IoU and mAP, each for both methods and their difference.
    assert by_category["Music"] == pytest.approx([1, 1, 2, 1, 0.4, -0.6, 1, 0.5, -0.5, 1, 0.5, -0.5])
    assert by_category["Sports"] == pytest.approx([1, 1, 2, 1, 0.5, -0.5, *[1, 1 / 3, -2 / 3] * 2])
    # Green is a decoy in one video, where it counts against F1 and mAP but has no overlap to measure.
    assert by_tag["green"] == pytest.approx([2, 2, 1, 1 / 3, -2 / 3, 1, 1 / 3, -2 / 3, 1, 0.2, -0.8])
    assert list(by_tag) == ["green", "red"]
    best = whole_table(document, "Own tags by category")["best"]
    assert best == [[row, column] for row in range(3) for column in (4, 7, 10)]
    rows = whole_table(document, "Figures")
    assert [[row[0] for row in rows["rows"]].index("decoys_claimed"), 1] in rows["best"]  # lower is better


@pytest.mark.parametrize("form", ["html", "md", "tex", "txt", "csv"])
def test_every_form_marks_the_better_method_and_gives_the_difference(evaluate, form):
    printed = after_contents(evaluate("-o", f"{form}:-", refiners=["everywhere", "match"]).stdout)
    for title, name in {"Own tags by category": "Music", "Own tags by tag": "red"}.items():
        text = printed.split(title, 1)[1].replace("\\*", "*").replace("{*}", "*")
        if form == "csv":
            assert f"{name},F1,match,1.0,,,yes," in text and f"{name},Temporal IoU,diff.,0.5,,,," in text
        else:
            assert re.search(rf"\b{name}\b.*?0\.50.*?\*1\.00.*?\+0\.50", text, re.DOTALL)


def test_a_missing_interval_is_explained(evaluate, dataset):
    copies = [f"copy{number}.mp4" for number in range(4)]
    for name in copies:
        shutil.copy(dataset / "one.mp4", dataset / name)
    (dataset / "truth.csv").write_text(TRUTH + "".join(f"{name},Music,red,0,3\n" for name in copies))
    lines = {
        line.split()[0]: line
        for line in reversed(evaluate("-o", "txt:-").stdout.splitlines())
        if line.strip()
    }
    assert re.search(r"0\.750 \[0\.\d+, 0\.\d+\]", lines["recall"])
    assert "1.000 (videos agree)" in lines["precision"]
    assert "0.000 (only 1 video)" in lines["decoys_claimed"]
    assert "precision" not in figures(evaluate("--json"))["methods"]["match"]["intervals"]


def test_a_repeated_threshold_compares_settings(evaluate):
    document = figures(evaluate("--json", "--threshold", "0.4", "--threshold", "0.9"))
    assert [(name, each["threshold"], each["f1"]) for name, each in document["methods"].items()] == [
        ("match, threshold 0.4", 0.4, 0.8),  # yellow passes for green
        ("match, threshold 0.9", 0.9, 1),
    ]
    assert table(document, f"Suggestions by category and threshold: {', '.join(document['methods'])}")
    assert figures(evaluate("--json", "--threshold", "0.4"))["methods"]["match"]["f1"] == 0.8


@pytest.mark.parametrize(
    ("compare", "message"),
    [({"treshold": [1]}, "Did you mean 'threshold'"), ({"threshold": 1}, "Give a list")],
)
def test_what_cannot_be_compared_is_refused(dataset, compare, message):
    with pytest.raises(vidtag.VidtagError, match=message):
        vidtag.evaluate(dataset, compare=compare)


def test_other_column_names_are_told_which_are_needed(evaluate, dataset):
    (dataset / "truth.csv").write_text("My labels\nclip;tag;from;to\none.mp4;red;0;2\n")
    message = " ".join(evaluate(status=1).stderr.split())
    assert "the columns video, tag, start, end. Line 2 has 'clip, tag, from, to'" in message
    assert "to give it video, start, end." in message


def test_the_table_by_category_has_thresholds_for_each_scale_and_blank_cells(evaluate):
    document = figures(evaluate("--json", "--exhaustive", refiners=["match", "everywhere"]))
    rows = table(document, "Suggestions by category and threshold: everywhere")
    assert rows["Sports"] == [1, *[1 / 9, 1 / 3, 9] * 2, *[None, None, 0] * 3]  # 4 votes pass 1 and 3
    assert rows["Mean of categories"][1:3] == [1 / 18, 1 / 6]
    assert rows["Mean of categories"][-3:] == [None] * 3
    assert rows["All videos"][:4] == [2, 1 / 13, 1 / 5, 13]
    sports = table(document, "Suggestions by category and threshold: match")["Sports"]
    assert (sports[3], sports[-1]) == (4, 2)  # at 0.3, yellow and red pass for each other's shots


def test_chosen_thresholds_go_to_the_methods_whose_scale_they_suit(evaluate):
    document = figures(evaluate("--json", "--thresholds", "0.6, 2", refiners=["match", "everywhere"]))
    groups = [t["columns"][2:] for t in document["tables"] if "and threshold" in t["title"]]
    assert [{group for group, _ in columns} for columns in groups] == [{"threshold 0.6"}, {"threshold 2"}]


def test_unjudged_suggestions_go_out_and_come_back_as_verdicts(evaluate, tmp_path):
    folder = tmp_path / "judge"
    before = figures(evaluate("--json", "--thresholds", "0.9", "--unjudged", folder))
    assert (before["suggestions_judged"], before["suggestions_unjudged"]) == (1, 2)
    assert (before["suggestion_accuracy"], before["correct_suggestions"]) == (None, None)
    assert "--verdicts" in before["notices"][0]

    with (folder / "verdicts.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["video"], row["tag"], float(row["start"])) for row in rows] == [
        ("one.mp4", "blue", 2),
        ("two.mp4", "yellow", 2),
    ]
    assert vidtag.load_image(folder / rows[0]["keyframe"]).mean(axis=(0, 1)).argmax() == 2
    rows[0]["verdict"], rows[1]["verdict"] = "Right", "wrong"
    with (folder / "verdicts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])

    after = figures(evaluate("--json", "--verdicts", folder / "verdicts.csv"))
    assert (after["suggestions_unjudged"], after["suggestion_accuracy"]) == (0, 0.667)
    assert "may hold verdicts" in evaluate("--unjudged", folder, status=1).stderr


def test_bad_videos_are_reported_and_the_rest_go_on(evaluate, dataset):
    (dataset / "junk.mp4").write_bytes(b"not a video")
    shutil.copy(dataset / "one.mp4", dataset / "short.mp4")
    (dataset / "truth.csv").write_text(TRUTH + "junk.mp4,,red\ngone.mp4,,red\nshort.mp4,,red,0:00:00,0:02:00")
    document = figures(evaluate("--json"))
    assert (document["videos"], document["f1"]) == (2, 1)
    assert set(document["failures"]) == {"junk.mp4", "gone.mp4", "short.mp4"}
    assert "spreadsheet" in document["failures"]["short.mp4"]
    assert "Left out gone.mp4" in evaluate().stdout


def test_a_method_that_always_fails_does_not_stop_the_others(evaluate):
    document = figures(evaluate("--json", refiners=["broken", "match"]))
    assert list(document["methods"]) == ["match"]
    assert "no paint" in document["failures"]["the method broken"]
    assert "No video could be evaluated" in evaluate(refiners=["broken"], status=1).stderr
    with pytest.raises(vidtag.PluginError, match="no paint"):
        evaluate("--debug", refiners=["broken", "match"])


def test_a_failed_method_is_not_blamed_on_a_missing_video(evaluate, dataset):
    (dataset / "truth.csv").write_text(TRUTH + "gone.mp4,,red")
    document = figures(evaluate("--json", refiners=["broken", "match"]))
    assert "no paint" in document["failures"]["the method broken"]


def test_a_strangers_evaluators_join_in_and_a_broken_one_stops_only_who_asks(evaluate):
    outcome = evaluate("--json")
    assert (figures(outcome)["chosen"], figures(outcome)["chosen.f1"]) == (10, None)
    assert outcome.stderr.count("'broken'") == 1
    assert "no paint" in evaluate("--evaluators", "f1,broken", status=1).stderr
    only = figures(evaluate("--json", "--evaluators", "f1"))
    assert "f1" in only and "suggestion_accuracy" not in only


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "report.pdf"], "Choose from: .csv"),
        (["-o", "set/truth.csv"], "is an input"),
        (["-o", "set/words.txt"], "is an input"),
        (["-o", "nowhere/report.md"], "no folder"),
        (["--thresholds", "high"], "thresholds"),
        (["--evaluators", "ranking"], "is for photos"),
        (["--refiner", "mach"], "Did you mean 'match'"),
        (["--method", "papre"], "Did you mean 'paper'"),
    ],
)
def test_wrong_choices_are_refused_before_any_decoding(evaluate, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in evaluate(*arguments, status=1).stderr
    assert "analyses" not in cache.usage()


def test_a_method_that_lacks_its_photos_decodes_nothing(evaluate):
    assert "needs photos" in evaluate(refiners=["tagrel"], status=1).stderr
    assert "analyses" not in cache.usage()


def test_every_form_is_written(evaluate, tmp_path):
    paths = [tmp_path / f"report.{extension}" for extension in FORMS]
    evaluate("--exhaustive", *(f"-o{path}" for path in paths))
    assert all("Mean of categories" in path.read_text("utf-8") for path in paths)
    assert paths[0].read_text("utf-8").count("data:image/jpeg") == 4  # two frames of two wrong suggestions


def test_a_printed_format_takes_the_place_of_the_tables(evaluate):
    assert evaluate("-o", "md:-").stdout.startswith("# Evaluation on")


def test_other_videos_serve_as_reference_with_their_input_tags_alone(dataset):
    evaluation = vidtag.evaluate(
        dataset,
        refiner="elsewhere",
        reference="videos",
        plugins=[PLUGIN],
        features=["paint"],
        filters=["rules"],
        vocabulary=["blue"],
    )
    one = evaluation.methods["elsewhere"].run.results["one.mp4"]
    votes = {tag.tag: tag.best_score for tag in (*one.tags, *one.near_misses)}
    assert votes == {"red": 0, "green": 1, "blue": 0}  # two.mp4 has blue as a label, not as an input tag


def test_the_default_method_on_the_sample(sample, tmp_path):
    found = vidtag.localize(sample, vocabulary=[])
    tag = found.seen[0]
    spans = [[span.start, span.end] for span in tag.spans]
    truth = {
        str(sample): {"tags": [tag.tag, "submarine"], "decoys": ["submarine"], "spans": {tag.tag: spans}}
    }
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    evaluation = vidtag.evaluate(tmp_path, vocabulary=[])
    assert (evaluation.figures["f1"], evaluation.figures["decoys_claimed"]) == (1, 0)
    evaluation.save(tmp_path / "report.md")
    assert "features: siglip2" in (tmp_path / "report.md").read_text("utf-8")

    truth = {str(sample): {"tags": [tag.tag], "spans": {tag.tag: []}}}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    [placed_wrongly] = vidtag.evaluate(tmp_path, vocabulary=[]).report.page_extras().galleries
    best = max(tag.spans, key=lambda span: span.score)
    assert best.region and placed_wrongly.cards[0].pictures[1].region == best.region


SUBTITLES = "1\n00:00:00,000 --> 00:00:04,000\nThis wall was painted by the sculptor.\n"
EVIDENCE = {
    "one.mp4": {
        "category": "Music",
        "tags": ["red", "sculptor", "green"],
        "decoys": ["green"],
        "evidence": {"red": {"visible": [[0, 2]]}, "sculptor": {"said": [[3, 4]]}},
    },
    "two.mp4": {"category": "Sports", "tags": ["blue"], "evidence": {"blue": {"visible": [[4, 6]]}}},
}


@pytest.fixture
def spoken(dataset):
    """The data set, with labels of what is said, and subtitles that say it."""
    (dataset / "truth.csv").unlink()
    (dataset / "truth.json").write_text(json.dumps(EVIDENCE))
    (dataset / "one.srt").write_text(SUBTITLES)
    return dataset


def test_each_method_runs_its_own_text_sources(evaluate, spoken):
    document = figures(evaluate("--json", "--method=default", "--method=paper", "--threshold=0.75"))
    default, paper = document["methods"]["default+match"], document["methods"]["paper+match"]
    assert (default["found"], default["said_recall"], default["decoys_claimed"]) == (1, 1, 0)
    assert (paper["found"], paper["said_recall"], paper["said_precision"]) == (0.667, 0, None)
    assert (paper["by_category"]["Music"]["found"], paper["by_category"]["Sports"]["found"]) == (0.5, 1)
    rows = table(document, "Said and written by category")
    # Videos; present, decoy, said and written tags; and what each method found.
    assert rows["Music"][:8] == [1, 2, 1, 1, 0, 1, 0.5, -0.5]
    assert rows["All videos"][:7] == [2, 3, 1, 1, 0, 1, 2 / 3]
    assert [method["by_tag"]["sculptor"]["said_recall"] for method in (default, paper)] == [1, 0]


def test_subtitles_in_a_folder_of_their_own_are_not_read(evaluate, spoken):
    (spoken / "captions").mkdir()
    (spoken / "one.srt").rename(spoken / "captions" / "one.srt")
    assert figures(evaluate("--json", "--text-sources=captions"))["said_recall"] == 0


@pytest.mark.parametrize("form", FORMS)
def test_every_format_has_the_evidence_overall_and_by_category(evaluate, spoken, form):
    printed = after_contents(evaluate("--text-sources=captions", "-o", f"{form}:-").stdout).replace(
        "\\_", "_"
    )
    assert "said_recall" in printed
    by_category, by_tag = printed.split("Said and written by category", 1)[1].split(
        "Said and written by tag", 1
    )
    assert "Sports" in by_category and "sculptor" in by_tag


def test_evidence_past_the_end_of_a_video_leaves_it_out(evaluate, spoken):
    late = {"tags": ["blue"], "evidence": {"blue": {"said": [[90, 91]]}}}
    (spoken / "truth.json").write_text(json.dumps(EVIDENCE | {"two.mp4": late}))
    document = figures(evaluate("--json", "--text-sources=captions"))
    assert "Its labels run to 91 s" in document["failures"]["two.mp4"]
