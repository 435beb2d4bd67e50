import json
import math
from dataclasses import replace

import numpy as np
import pytest

from vidtag import Block, Candidates, Collection, Profile, unit
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.refiners.combined import Combined

WORDS = {"east": (1, 0), "west": (-1, 0), "north": (0, 1), "south": (0, -1), "dawn": (1, 0)}


@pytest.fixture
def compass(monkeypatch):
    """A plane in which the everyday words have mean 0 and variance 1/2 on each axis."""
    monkeypatch.setattr("vidtag_plugins.refiners.combined.everyday_words", lambda: list(WORDS)[:4] * 10)
    encoders = {"x": lambda texts: unit([WORDS[text] for text in texts])}
    return Candidates(["east", "north", "dawn"], encoders, profile=Siglip2.profile)


def photos(vectors, tags, prefix="p"):
    return Collection([f"{prefix}{row}" for row in range(len(tags))], {"x": Block(unit(vectors))}, tags)


def scores(reference, queries, candidates, **options):
    return Combined(index=ExactIndex(), **options).fit(reference).score(queries, candidates).values


def expected(log_odds, weight):
    return math.sqrt(weight / (1 + math.exp(-log_odds)))


def test_a_worked_example_without_photos(compass):
    untagged, tagged = scores(Collection.empty(), photos([(1, 0), (1, 0)], [[], ["east"]]), compass)
    match, weight = -3.3 + 1.2 * math.sqrt(2), (2 / 16) ** 0.25
    assert untagged == pytest.approx([expected(odds, weight) for odds in (match, -3.3, match)])
    assert tagged == pytest.approx([expected(odds, weight) for odds in (match + 1, -3.3, match + 0.3)])


def test_a_model_without_weights_gets_scores_that_only_rank(compass):
    refiner = Combined(index=ExactIndex()).fit(Collection.empty())
    answer = refiner.score(photos([(1, 0)], [[]]), replace(compass, profile=Profile()))
    assert answer.scale == "score"
    assert answer.values[0, :2] == pytest.approx(
        [expected(z - 3, (2 / 16) ** 0.25) for z in (math.sqrt(2), 0)]
    )


def test_a_worked_example_with_photos(compass):
    reference = photos([(1, 0), (1, 0), (-1, 0), (-1, 0)], [["dawn"], ["dawn"], [], []])
    [[east, _, dawn]] = scores(reference, photos([(1, 0)], [[]], "new"), compass)
    # Ridge gives 1/2 + 2/(4 + 10), and the one neighbour votes 1. By chance the share would be 3/4.
    match, share = -3.3 + 1.2 * math.sqrt(2), (1 / 2 + 2 / 14 + 1) / 2
    assert dawn == pytest.approx(
        expected(match + 0.7 * math.log((1 + share / 0.75) / 2), (4 / 16.24) ** 0.25)
    )
    assert east == pytest.approx(expected(match + 0.7 * math.log(1 / 2), (2 / 16.24) ** 0.25))


@pytest.mark.parametrize("k", [0, 3])
def test_a_photo_of_the_reference_does_not_vote_for_itself(compass, k):
    random = np.random.default_rng(0)
    reference = photos(random.normal(size=(12, 2)), [["east"], ["north", "dawn"], []] * 4)
    retagged = replace(reference, tags=[["east", "north", "dawn"], *reference.tags[1:]])
    query = reference.take([0])
    assert scores(retagged, query, compass, k=k) == pytest.approx(
        scores(reference, query, compass, k=k), 1e-4
    )


def test_the_real_model_refines_and_recommends_by_default(run, tmp_path, paint, write_table):
    paint(tmp_path / "a.png", "red"), paint(tmp_path / "b.png", "blue")
    write_table(tmp_path / "tags.csv", [("a.png", "red, giraffe, 2019"), ("b.png", "blue")])
    first = json.loads(run("images", "refine", tmp_path, "--json").stdout)["photos"][0]
    assert [[entry["tag"] for entry in first[action]] for action in ("keep", "drop")] == [
        ["red"],
        ["giraffe"],
    ]
    assert list(first["filtered"]) == ["2019"]
    learned = run("images", "recommend", paint(tmp_path / "c.png", "blue", 1), "--photos", tmp_path, "--json")
    assert json.loads(learned.stdout)["photos"][0]["add"][0]["tag"] == "blue"
    built_in = run("images", "recommend", tmp_path / "c.png", "--json")
    assert len(json.loads(built_in.stdout)["photos"][0]["add"]) == 10
