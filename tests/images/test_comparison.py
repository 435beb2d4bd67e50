import json
import time

import numpy as np
import pytest

from vidtag import Collection, VidtagError, images
from vidtag.images.cost import measure_cost
from vidtag.images.experiments import Experiment

SPY = """
import numpy as np
import vidtag

class Spy:
    '''Likes the last candidate, and fails if it is shown only the concepts.'''
    def fit(self, reference): ...
    def score(self, queries, candidates):
        assert set(candidates.tags) == {"red", "green", "blue", "xqzt"}
        liked = np.array([tag == "xqzt" for tag in candidates.tags]) + 0.5 * queries.carries(candidates.tags)
        return vidtag.Scores(liked, "score")

@vidtag.hookimpl
def vidtag_refiners():
    return {"spy": Spy}
"""


@pytest.fixture
def evaluate(run, folder):
    def invoke(*arguments):
        outcome = run("images", "evaluate", folder, "--features", "colour-moments", "--json", *arguments)
        return json.loads(outcome.stdout)

    return invoke


def test_users_tags_get_the_figures_worked_out_by_hand(evaluate):
    report = evaluate("--refiner", "user-tags")
    # Each colour has 7 right, 1 wrong and 3 missed. Its 8 tagged photos tie, as do the other 22.
    assert report["macro_f"] == pytest.approx(14 / 18)
    assert report["map"] == pytest.approx(0.7 * 7 / 8 + 0.3 * 10 / 30)
    assert (report["photos"], report["vocabulary_size"]) == (30, 3)


def test_refiners_stand_side_by_side_and_one_that_fails_is_left_out(evaluate):
    report = evaluate("--refiner", "ridge", "--refiner", "combined", "--refiner", "user-tags", "--keep", 1)
    assert [row["name"] for row in report["refiners"]] == ["ridge", "user-tags"]
    assert report["macro_f"] == report["refiners"][0]["macro_f"] > 0.9
    assert all("peak_mb" in row and "cpu_seconds" in row for row in report["refiners"])
    assert "Left out combined" in report["notices"][0]


def test_the_peak_memory_is_that_of_the_block_even_if_it_is_freed():
    _earlier = np.ones(100_000_000, np.uint8)
    with measure_cost() as cost:
        held = np.ones(100_000_000, np.uint8)
        for _ in range(500):  # until it has been sampled
            time.sleep(0.01 * (cost.peak_mb < 80))
        del held
    assert 80 < cost.peak_mb < 150


def test_concepts_compete_with_the_whole_vocabulary(evaluate, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    report = evaluate("--plugin", tmp_path / "spy.py", "--refiner", "spy", "--filters", "")
    curve = report["refiners"][0]["by_tags_kept"]
    assert [curve[m]["macro_f"] for m in ("1", "2", "10")] == pytest.approx([0, 14 / 18, 14 / 18])


def test_varying_k_plots_a_line_for_each_value(run, folder, tmp_path):
    page = tmp_path / "figure.html"
    arguments = [
        "--refiner",
        "tagrel",
        "--refiner",
        "user-tags",
        "--vary",
        "tagrel.k=3,9",
        "-o",
        page,
        "--json",
    ]
    outcome = run("images", "evaluate", folder, "--features", "colour-moments", *arguments)
    names = [row["name"] for row in json.loads(outcome.stdout)["refiners"]]
    assert names == ["tagrel k=3", "tagrel k=9", "user-tags"]
    assert "<svg" in (text := page.read_text("utf-8"))
    assert "tagrel k=9" in text


def test_the_posters_protocol_learns_the_labels_and_hides_all_tags(folder):
    settings = {"features": "colour-moments", "protocol": "poster", "seeds": 5}
    ridge, user_tags = images.evaluate(folder, refiners=["ridge", "user-tags"], **settings).outcomes
    assert ridge.figures["mrr"] == 1
    assert user_tags.figures["macro_f"] == 0
    assert ridge.to_dict()["intervals"]["mrr"] == [1, 1]


@pytest.mark.parametrize("protocol", ["split", "poster"])
def test_splits_are_disjoint_repeatable_and_keep_the_test_labels_out(protocol):
    ids = [f"p{row}" for row in range(22)]
    photos, labels = Collection(ids, {}, [["typed"]] * 22), {photo: ["true"] for photo in ids[:20]}

    def draw():
        return list(Experiment(protocol, seeds=3).splits(photos, labels, ["typed", "true"], 0.6))

    for split in draw():
        assert (len(split.reference), len(split.queries)) == (14 if protocol == "split" else 12, 8)
        assert np.all(split.queries.rows_in(split.reference) == -1)
        assert set(split.reference.tag_counts()) == {"typed" if protocol == "split" else "true"}
        assert "true" not in split.queries.tag_counts()
    tests = [tuple(split.queries.ids) for split in draw()]
    assert len(set(tests)) == 3
    assert tests == [tuple(split.queries.ids) for split in draw()]


def test_ground_truth_outside_the_vocabulary_is_explained(folder, write_table):
    write_table(folder / "truth.csv", [("red0.png", "crimson")])
    with pytest.raises(VidtagError, match="No tag of the ground truth is in the vocabulary"):
        images.evaluate(folder, features="colour-moments", refiner="ridge")


def test_a_wrong_option_is_refused_before_any_photo_is_described(folder, vidtag_home):
    with pytest.raises(VidtagError, match="k must be at least 1"):
        images.evaluate(folder, refiners=["ridge", "tagrel"], vary={"tagrel": {"k": [5, 0]}})
    assert not (vidtag_home / "cache").exists()
