import numpy as np
import pytest
from sklearn.linear_model import Ridge as ScikitRidge

from vidtag import Block, Candidates, Collection, Settings, VidtagError
from vidtag.plugins.engine import Engine


def build(name, **options):
    return Engine(Settings(options={name: options} if options else {})).build("refiner", name)


def photos(tags, vectors=None, prefix="p"):
    vectors = np.zeros((len(tags), 1)) if vectors is None else vectors
    ids = [f"{prefix}{row}" for row in range(len(tags))]
    return Collection(ids, {"x": Block(np.float32(vectors), "l2")}, tags)


def test_user_tags_are_left_as_they_are():
    refiner = build("user-tags").fit(Collection.empty())
    scores = refiner.score(photos([["Wild Horses"], []]), Candidates(["cat", "wildhorses"]))
    assert scores.values.tolist() == [[0, 1], [0, 0]]


def test_frequency_counts_the_other_photos():
    reference, candidates = photos([["a", "b"], ["a"], []]), Candidates(["a", "b", "c"])
    refiner = build("frequency").fit(reference)
    assert refiner.score(reference, candidates).values.tolist() == [[0.5, 0, 0], [0.5, 0.5, 0], [1, 0.5, 0]]
    new = refiner.score(photos([["c"]], prefix="new"), candidates)
    assert new.values[0] == pytest.approx([2 / 3, 1 / 3, 0])


@pytest.mark.parametrize("dimensions", [4, 30])
def test_ridge_agrees_with_scikit_learn_refitted_without_each_photo(dimensions):
    random = np.random.default_rng(0)
    vectors, carried = random.normal(3, 2, (12, dimensions)), random.random((12, 2)) < 0.4
    reference = photos([np.array(["a", "b"])[row].tolist() for row in carried], vectors)
    model = ScikitRidge(alpha=0.5 * vectors.var(axis=0).sum())
    left_out = [
        model.fit(np.delete(vectors, row, 0), np.delete(carried, row, 0)).predict(vectors[[row]])[0]
        for row in range(12)
    ]
    unseen = random.normal(3, 2, (3, dimensions))
    expected = np.vstack([model.fit(vectors, carried).predict(unseen), left_out])
    queries = Collection.joined([photos([[]] * 3, unseen, "new"), reference])
    for _ in ("fitted", "restored from the cache"):
        scores = build("ridge", penalty=0.5).fit(reference).score(queries, Candidates(["a", "b"]))
        assert scores.values == pytest.approx(expected, abs=1e-4)


def test_ridge_has_nothing_to_say_of_its_only_photo():
    reference = photos([["a"]], [[1.0, 2.0]])
    assert build("ridge").fit(reference).score(reference, Candidates(["a"])).values.tolist() == [[0]]


def test_ridge_refuses_a_penalty_of_zero():
    with pytest.raises(VidtagError, match="penalty must be above 0"):
        build("ridge", penalty=0)
