"""The graph and matrix methods for photos, each by the property that defines it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from points import THEMES, assert_gradients, on_a_line, refiner, scores, themed
from vidtag import Block, Candidates, Collection, VidtagError
from vidtag_plugins.refiners import trvsc
from vidtag_plugins.refiners.lres import shrink_singular_values
from vidtag_plugins.refiners.shared import matrices
from vidtag_plugins.refiners.shared.graphs import tag_graph, unit_laplacian
from vidtag_plugins.refiners.shared.walks import walk

WHOLE = ["trvsc", "lres", "mpmf", "rmtf", "tag-graphs"]
ALL = ["rwr", "rwtr", "synsets", "reliable-tags", "slt-lasso", *WHOLE]


def owned(photos, owners=5):
    return replace(photos, owners=[f"owner{row % owners}" for row in range(len(photos))])


def planted(seed=0):
    """Photos without telling looks, whose tags are a matrix of rank 3 with one entry in 25 flipped."""
    random, words = np.random.default_rng(seed), [f"tag{number}" for number in range(30)]
    clean = np.arange(150)[:, None] % 3 == np.arange(30) % 3
    noisy = clean ^ (random.random(clean.shape) < 0.04)
    tags = [[word for word, carried in zip(words, row, strict=True) if carried] for row in noisy]
    blocks = {"noise": Block(random.normal(size=(150, 4)).astype(np.float32), "l2")}
    return owned(Collection(list(map(str, range(150))), blocks, tags), 20), words, clean, noisy


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    arrays(float, (4, 4), elements=st.sampled_from([0, 0, 0.1, 1, 5])),
    arrays(float, 4, elements=st.floats(0.01, 1)),
    st.floats(0.05, 1),
)
def test_the_walk_ends_at_its_fixed_point(edges, start, restart):
    shares, start = walk(edges, start, restart), start / start.sum()
    steps = np.array([row / row.sum() if row.any() else start for row in edges])
    assert shares.sum() == pytest.approx(1)
    assert shares == pytest.approx((1 - restart) * shares @ steps + restart * start)


@pytest.mark.parametrize(("name", "options"), [("rwr", {"base": "user-tags"}), ("rwtr", {})])
def test_a_walk_favours_tags_that_go_together(name, options):
    photos = on_a_line(*[(0, "sea sand")] * 3, *[(0, "sea"), (0, "sand"), (0, "desk"), (0, "desk")] * 2)
    photos = Collection.joined([photos, on_a_line((0, "sea sky"), (0, "sky"), prefix="more")])
    query = on_a_line((0, "sea sand sky desk"), prefix="query")
    sea, _, sky, desk, absent = scores(name, photos, query, "sea sand sky desk snow", **options).values[0]
    assert sea > desk > sky > absent == 0


def test_rwr_adds_only_the_bases_best_tags():
    photos = on_a_line((0, "sea sky"), (1, "sea"), *[(9, "desk")] * 6)
    query = on_a_line((0, "desk"), prefix="query")
    sea, sky, desk = scores("rwr", photos, query, "sea sky desk", proposed=1).values[0]
    assert sky == 0
    assert (sea, desk) == pytest.approx((1 / 3, 2 / 3))


def test_rwtr_ranks_by_density_and_ignores_the_photo_itself():
    photos = on_a_line((0, "sea desk mine"), (0.5, "sea"), (1, "sea sky"), (8, "desk"), (9, "desk"))
    sea, desk, mine, sky = scores("rwtr", photos, photos.take([0]), "sea desk mine sky").values[0]
    assert sea > desk > mine > sky == 0
    assert mine < 1e-5


def test_lres_removes_noise_planted_in_a_low_rank_matrix():
    photos, words, clean, noisy = planted()
    options = {"visual": 0, "semantic": 0, "shrinkage": 1.5, "tolerance": 0.3}
    values = scores("lres", photos, photos, " ".join(words), **options).values
    assert (noisy != clean).sum() > 100
    assert np.array_equal(values > 0.5, clean)
    assert np.linalg.matrix_rank(values, tol=1e-3) == 3


def test_singular_values_shrink_as_with_an_svd():
    matrix = np.random.default_rng(0).normal(size=(20, 6))
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    assert shrink_singular_values(matrix, 4) == pytest.approx(left * np.maximum(values - 4, 0) @ right)


@pytest.mark.parametrize("name", ["trvsc", "mpmf", "rmtf"])
def test_the_objective_falls(name):
    photos, words, *_ = planted()
    fitted = refiner(name).fit(photos)
    fitted.score(photos, Candidates(words))
    assert fitted.losses_[-1] < fitted.losses_[len(fitted.losses_) // 4] < fitted.losses_[0]


@pytest.mark.parametrize("name", ["rwr", *WHOLE])
def test_a_missing_tag_comes_from_photos_that_look_alike(name):
    photos = owned(themed(150), 75)
    values = scores(name, photos, photos, "sea snow city").values
    assert (values[::5].argmax(axis=1) == np.arange(0, 150, 5) % len(THEMES)).mean() > 0.9


def test_the_gradients_are_the_objectives():
    random, photos = np.random.default_rng(0), owned(themed(9), 3)
    tags = csr_array((random.random((9, 4)) < 0.5).astype(float))
    graph, normal = tag_graph(tags), random.standard_normal
    mpmf, rmtf = (refiner(name, rank=2).fit(photos) for name in ("mpmf", "rmtf"))
    meanings = graph.toarray() + np.eye(4)
    assert_gradients(partial(trvsc.objective, mpmf.graph_, meanings, tags.toarray(), 2), normal((9, 4)))
    assert_gradients(partial(mpmf.objective, tags, graph), *map(normal, [(9, 2), (4, 2)] * 2))
    ranking = partial(rmtf.objective, random.integers(4, size=(3, 20)), unit_laplacian(graph))
    assert_gradients(ranking, *map(normal, [(3, 4), (9, 2), (4, 2), (8, 2)]))


def test_rmtf_gives_an_untagged_photo_its_owners_word():
    words = {"ann": ["sea", "mer"], "bob": ["sea", "mar"]}
    owners = ["ann", "bob"] * 20
    photos = on_a_line(*[(0, "")] * 2, *[(0, " ".join(words[owner])) for owner in owners[2:]], owners=owners)
    (anns_mer, anns_mar), (bobs_mer, bobs_mar) = scores("rmtf", photos, photos, "mer mar").values[:2]
    assert anns_mer > anns_mar
    assert bobs_mar > bobs_mer


def test_rmtf_asks_for_owners():
    with pytest.raises(VidtagError, match="needs each photo's owner"):
        refiner("rmtf").fit(themed(9))


def test_a_tag_is_reliable_only_if_another_owner_gives_it_to_a_similar_photo():
    near = [(0, "sea holiday desk"), (1, "holiday"), (1, "sea boat"), (2, "sea boat"), (2, "boat")]
    photos = on_a_line(*near, *[(50, "desk")] * 15, owners=["ann", "ann", "bob", "bob", *[None] * 16])
    answer = scores("reliable-tags", photos, photos.take([0]), "sea holiday desk boat", k=4)
    assert answer.values[0].tolist() == [2, 1, 1, 2]
    assert (answer.values[0, :3] >= answer.threshold).tolist() == [True, False, False]
    anns_new = on_a_line((0, "holiday"), prefix="new", owners=["ann"])
    assert scores("reliable-tags", photos, anns_new, "holiday", k=4).values.item() == 1


def two_traits(count=200):
    """Photos with a colour and a shape, each one value among 30 of noise. A fifth lack their tags."""
    random = np.random.default_rng(0)
    traits = random.random((count, 2)) < 0.5
    vectors = np.hstack([traits + random.normal(size=traits.shape) / 10, random.normal(size=(count, 30))])
    words = np.where(traits, ["red", "round"], ["blue", "square"]).tolist()
    tags = [pair if row % 5 else [] for row, pair in enumerate(words)]
    return Collection(
        list(map(str, range(count))), {"x": Block(vectors.astype(np.float32), "l2")}, tags
    ), traits


def share_right(name, **options):
    """The share of the untagged photos' traits for which the right word outscores its opposite."""
    photos, traits = two_traits()
    values = scores(name, photos, photos, "red round blue square", **options).values
    return ((values[:, :2] > values[:, 2:]) == traits)[::5].mean()


def test_tag_graphs_follow_each_tags_own_features_where_one_graph_cannot():
    assert share_right("tag-graphs") == 1
    assert share_right("lres") < 0.85


def test_tag_graphs_spread_to_related_tags():
    photos = on_a_line((0, "sea"), *[(0, "sea sand")] * 3, *[(0, "desk lamp")] * 3)
    together, apart = (
        scores("tag-graphs", photos, photos, "sea sand desk lamp", semantic=weight).values[0]
        for weight in (1, 0)
    )
    assert together[1] > together[3]
    assert apart[1] == pytest.approx(apart[3])


def test_the_lasso_weighs_only_the_values_that_tags_depend_on():
    weights = refiner("slt-lasso", penalty=0.03).fit(two_traits()[0]).weights_
    assert np.flatnonzero(weights).tolist() == [0, 1]
    assert share_right("slt-lasso") > 0.95 > 0.8 > share_right("slt")


def test_synsets_find_both_looks_of_a_tag_and_lend_the_tags_of_the_right_one():
    random, looks = np.random.default_rng(0), np.arange(300) % 12
    vectors = (np.eye(12)[looks] + random.normal(size=(300, 12)) / 20).astype(np.float32)
    tags = [{0: ["jaguar", "cat"], 1: ["jaguar", "car"]}.get(look, ["other"]) for look in looks]
    photos = Collection(list(map(str, range(300))), {"looks": Block(vectors, "l2")}, tags)
    queries = Collection(list("abc"), {"looks": Block(np.eye(12, dtype=np.float32)[:3], "l2")}, [()] * 3)
    values = scores("synsets", photos, queries, "jaguar cat car").values
    assert np.array_equal(values > 0, [[1, 1, 0], [1, 0, 1], [0, 0, 0]])


def test_synsets_do_not_lend_a_photo_its_own_tag():
    photos = themed(90)
    values = scores("synsets", photos, photos.take([3, 6]), "sea only3", strictness=1).values
    assert values[0, 1] == 0 < values[1, 1]


@pytest.mark.parametrize("name", WHOLE)
def test_the_thresholds_keep_most_tags_add_some_and_leave_a_lone_tag_alone(name):
    photos, words = owned(themed(60)), [*THEMES, "only1", "unknown"]
    answer, own = refiner(name).fit(photos).score(photos, Candidates(words)), photos.carries(words)
    assert (answer.values[own] >= answer.threshold).mean() == pytest.approx(0.9, abs=0.05)
    assert 0 < (answer.values[~own] >= answer.suggestion_threshold).sum() <= own.sum() / 2
    assert answer.values[1, 3] >= answer.threshold
    assert (answer.values[:, 3:] == answer.values.min()).sum() == 119


@pytest.mark.parametrize("name", WHOLE)
def test_a_collection_past_the_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(matrices, "MOST_CELLS", 50)
    with pytest.raises(VidtagError, match="20 photos x 3 tags is past this refiner's limit"):
        scores(name, owned(themed(20)), themed(20), "sea snow city")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "photos",
    [themed(1), themed(5), replace(themed(12), tags=[()] * 12), on_a_line(*[(0, "sea snow")] * 6)],
    ids=["one", "few", "untagged", "identical"],
)
def test_a_poor_collection_still_gives_finite_scores(name, photos):
    fitted = refiner(name).fit(owned(photos))
    assert np.isfinite(fitted.score(photos, Candidates(THEMES)).values).all()
    assert fitted.score(photos.take([]), Candidates(THEMES)).values.shape == (0, 3)
    assert fitted.score(photos, Candidates([])).values.shape == (len(photos), 0)


@pytest.mark.parametrize(
    "setting",
    [
        "rwr.restart=0",
        "rwtr.restart=2",
        "trvsc.fidelity=nan",
        "lres.visual=-1",
        "mpmf.rank=0",
        "rmtf.seed=-1",
        "tag-graphs.words=0",
        "reliable-tags.k=0",
        "slt-lasso.n=0",
    ],
)
def test_a_wrong_option_is_refused(setting):
    name, option, value = setting.replace("=", ".").split(".")
    with pytest.raises(VidtagError, match=f"{option} must be"):
        refiner(name, **{option: value})
