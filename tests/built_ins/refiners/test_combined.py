import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from vidtag import Block, Candidates, Collection, Profile, everyday_words, unit
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.refiners.combined.reference import Reference
from vidtag_plugins.refiners.combined.refiner import Combined

THINGS = everyday_words()[:20]
NAMES = [f"pet{number}" for number in range(len(THINGS))]


def encode(texts):
    """A model in which all words are unrelated, and a picture of a thing lies near the thing's word."""
    return unit([np.random.default_rng(zlib.crc32(text.encode())).normal(size=48) for text in texts])


def candidates(tags):
    return Candidates(tags, {"x": encode}, profile=Siglip2.profile)


def photos(count, words=THINGS, tagged=1.0, wrong=0.0, seed=0, noise=0.1):
    """Photos of each thing in turn. A share is `tagged` with its word, and a share has a `wrong` one."""
    random, things = np.random.default_rng(seed), np.arange(count) % len(THINGS)
    vectors = unit(encode(THINGS)[things] + noise * random.normal(size=(count, 48)))
    tags = [[words[thing]] if random.random() < tagged else [] for thing in things]
    for row in np.flatnonzero(random.random(count) < wrong):
        tags[row].append(words[(things[row] + random.integers(1, len(words))) % len(words)])
    return Collection([f"{seed}:{row}" for row in range(count)], {"x": Block(vectors)}, tags)


def fitted(reference, **options):
    return Combined(index=ExactIndex(), **options).fit(reference)


def shows(count):
    return np.arange(count)[:, None] % len(THINGS) == np.arange(len(THINGS))


def test_trust_follows_how_well_the_reference_predicts_its_own_tags():
    def trust(reference):
        return fitted(reference).mixture(photos(5, seed=1), candidates(THINGS))[0].trust.mean()

    assert trust(photos(400)) > 0.9
    assert trust(photos(400, tagged=0.5, wrong=1)) < 0.3
    assert trust(photos(20)) < 0.5


@pytest.mark.parametrize("k", [0, 50])
def test_a_references_own_names_are_recommended_though_the_model_does_not_know_them(k):
    new = photos(40, tagged=0, seed=1)
    values = fitted(photos(200, NAMES), k=k).score(new, candidates(NAMES)).values
    assert np.array_equal(values > 0.5, shows(40))


def test_a_trusted_reference_gives_calibrated_scores():
    new = photos(1000, tagged=0, seed=1, noise=0.35)
    values = fitted(photos(1000, NAMES, noise=0.35)).score(new, candidates(NAMES)).values
    for low, high in [(0.05, 0.3), (0.3, 0.7), (0.7, 1)]:
        band = (low < values) & (values <= high)
        assert band.sum() > 100
        assert shows(1000)[band].mean() == pytest.approx(values[band].mean(), abs=0.1)


@pytest.mark.parametrize("words", [THINGS, NAMES], ids=["known words", "names"])
def test_wrong_tags_are_counted_and_dropped(words):
    reference, right = photos(400, words, wrong=0.25), shows(400)
    refiner, own = fitted(reference), reference.carries(words)
    kept = refiner.score(reference, candidates(words)).values >= 0.5
    assert refiner.habits_.wrong_share == pytest.approx((own & ~right).sum() / own.sum(), abs=0.07)
    assert kept[right].all()
    assert kept[own & ~right].mean() < 0.4


def test_a_known_word_is_taken_for_a_name_only_if_its_photos_look_alike():
    def mean_score(every):
        plain, word = photos(200), everyday_words()[30]
        tags = [[*tags, word] if row % every == 0 else tags for row, tags in enumerate(plain.tags)]
        reference = replace(plain, tags=tags)
        return fitted(reference).score(reference, candidates([word])).values[::every].mean()

    assert mean_score(every=len(THINGS)) > 0.85 > 0.55 > mean_score(every=23)


def test_a_word_that_the_reference_lacks_is_judged_by_the_model():
    reference = photos(200, NAMES)
    query = replace(photos(1, seed=1), tags=[THINGS[:2]])
    right, wrong = fitted(reference).score(query, candidates(THINGS[:2])).values[0]
    assert right > 0.9 > 0.5 > wrong


def test_a_photo_of_the_reference_has_no_part_in_its_own_evidence():
    plain, tags = photos(60, wrong=0.5), candidates(THINGS)
    retagged = replace(plain, tags=[THINGS[:9], *plain.tags[1:]])
    evidence = []
    for collection in (plain, retagged):
        reference = Reference(collection, ExactIndex(), 10)
        reference.ridge.fit(collection)
        evidence.append(reference.evidence(plain.take([0]), tags, tags.vectors()).signals)
    for name, signal in evidence[0].items():
        assert evidence[1][name] == pytest.approx(signal, abs=1e-3), name


def test_scores_do_not_depend_on_how_many_photos_are_scored_at_once(monkeypatch):
    reference = photos(50)
    whole = fitted(reference).score(reference, candidates(THINGS))
    monkeypatch.setattr("vidtag_plugins.refiners.combined.refiner._CELLS_AT_ONCE", 20 * len(THINGS))
    in_parts = fitted(reference).score(reference, candidates(THINGS))
    assert in_parts.values == pytest.approx(whole.values, abs=1e-4)
    assert np.array_equal(in_parts.neighbours, whole.neighbours)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "reference",
    [
        Collection.empty(),
        photos(1),
        photos(30, tagged=0),
        replace(photos(30), tags=[THINGS[:2]] * 30),
        replace(photos(60), owners=["ann"] * 60),
        photos(1).take([0] * 8),
    ],
    ids=["none", "one", "untagged", "tagged alike", "one owner", "identical"],
)
def test_a_poor_reference_leaves_the_answer_to_the_model(reference):
    values = fitted(reference).score(photos(20, tagged=0, seed=1), candidates(THINGS)).values
    assert np.array_equal(values[2:, 2:].argmax(axis=1), np.arange(18))


def test_a_model_without_weights_gets_scores_that_only_rank():
    answer = fitted(photos(40)).score(photos(20, tagged=0), replace(candidates(THINGS), profile=Profile()))
    assert answer.scale == "score"
    assert np.array_equal(answer.values.argmax(axis=1), np.arange(20))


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
