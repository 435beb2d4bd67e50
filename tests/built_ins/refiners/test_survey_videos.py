"""The methods for video, each by the property that defines it."""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pytest
from scipy import linalg
from scipy.sparse import csr_array

from points import assert_gradients, on_a_line, refiner, scores, themed
from vidtag import Block, Candidates, Collection, VidtagError, unit
from vidtag_plugins.refiners import mil
from vidtag_plugins.refiners.bipartite import matching_scores
from vidtag_plugins.refiners.shared.graphs import laplacian
from vidtag_plugins.refiners.shottagger import solve_sylvester

ALL = ["suggestion-score", "smoothing", "mil", "shottagger", "bipartite", "video-detectors"]


def as_video(items, name="clip", shots=None):
    rows = np.arange(len(items))
    ids, shots = [f"{name}@{row}" for row in rows], rows if shots is None else np.array(shots)
    return replace(items, ids=ids, videos=[name] * len(items), shots=shots, times=rows.astype(float))


def showing(name, looks, tags):
    """A video with a keyframe for each of the `looks`, which are numbers up to 5."""
    noise = np.random.default_rng(list(name.encode())).normal(size=(len(looks), 6)) / 10
    block = Block((np.eye(6)[looks] + noise).astype(np.float32), "l2")
    return as_video(Collection(looks, {"looks": block}, [tags.split()] * len(looks)), name)


def test_suggestions_go_with_a_confirmed_tag_and_follow_the_votes():
    photos = on_a_line(
        *[(0, "sea sand"), (1, "sea sand boat"), (2, "sea sand gull"), (3, "stray")],
        *[(20, "sea boat")] * 2,
        *[(50, "desk lamp")] * 10,
    )
    frame, words = on_a_line((0, "sea desk"), prefix="frame"), "sea desk sand boat gull stray lamp"
    answer, base = (scores(name, photos, frame, words) for name in ("suggestion-score", "tagrel"))
    assert np.array_equal(answer.values[0, :2], base.values[0, :2])
    assert answer.threshold == base.threshold
    sand, boat, *others = answer.values[0, 2:]
    assert sand > boat > answer.suggestion_threshold
    assert others == [0, 0, 0]
    votes = scores("cooccurrence", photos, replace(frame, tags=[["sea"]]), words).values[0]
    assert (sand, boat) == pytest.approx((votes[2] / 1, votes[3] / 4))
    assert np.count_nonzero(scores("suggestion-score", photos, frame, words, added=1).values[0, 2:]) == 1


def test_smoothing_fills_a_gap_and_hardly_crosses_a_cut():
    video = as_video(on_a_line((0, "sea"), (0, "sea"), (0, ""), (0, "sea"), (9, ""), (1, ""), (2, "")))
    values = scores("smoothing", Collection.empty(), video, "sea", base="user-tags").values[:, 0]
    assert values[2] > 0.5
    assert values[4] < 0.01


@pytest.mark.parametrize("name", ["smoothing", "shottagger"])
def test_nothing_passes_from_one_video_to_the_next(name):
    videos = [as_video(on_a_line((0, tags), (1, tags)), video) for video, tags in [("a", "sea"), ("b", "")]]
    values = scores(name, Collection.empty(), Collection.joined(videos), "sea", base="user-tags").values
    assert values[:, 0] == pytest.approx([1, 1, 0, 0])


def test_mil_finds_the_keyframes_that_only_videos_with_the_tag_have():
    others = [showing("a", [0, 1, 2], "cat"), showing("b", [1, 2, 3], "dog"), showing("c", [1, 2, 4, 5], "")]
    video = showing("clip", [1, 0, 2, 3, 0, 4], "cat dog")
    fitted = refiner("mil").fit(Collection.joined(others))
    values = fitted.score(video, Candidates(["cat", "dog", "unknown"])).values
    assert [np.flatnonzero(column > 0.5).tolist() for column in values.T] == [[1, 4], [3], []]
    assert fitted.losses_[-1] < fitted.losses_[0] / 5
    assert fitted.score(video, Candidates(["dog"])).values[:, 0] == pytest.approx(values[:, 1], abs=1e-4)


def test_mil_has_the_gradient_of_its_objective():
    normal = np.random.default_rng(0).standard_normal
    labels = np.array([[True, False, False], [False, True, True]])
    objective = partial(mil.objective, normal((6, 3)), np.array([0, 0, 0, 1, 2, 2]), labels)
    assert_gradients(objective, *map(normal, [(2, 3, 4), (2, 4), (2, 1)]))


def test_mil_asks_for_negative_videos_and_has_a_limit(monkeypatch):
    with pytest.raises(VidtagError, match=r"needs negative videos.*'cat'"):
        scores("mil", showing("a", [0, 1], "cat"), showing("b", [0, 2], "cat dog"), "dog cat")
    monkeypatch.setattr(mil, "MOST_INSTANCES", 5)
    with pytest.raises(VidtagError, match="at most 5 keyframes or photos, and has 6"):
        refiner("mil").fit(themed(6))


def test_video_detectors_discount_the_keyframes_that_do_not_show_the_tag():
    # Half of the keyframes of the videos with cats show a studio, 1, as those of another video do.
    cats = [showing(name, [0, 0, 1, 1], "cat") for name in "ab"]
    others = Collection.joined([*cats, showing("c", [1, 1, 2, 3, 4, 5], "")])
    video = showing("clip", [0, 1, 2], "cat")
    cat, studio, other = scores("video-detectors", others, video, "cat", relevant=0.4).values[:, 0]
    assert cat > 0.9 > 0.2 > studio > other
    trusting = scores("video-detectors", others, video, "cat", relevant=0.99).values[:, 0]
    assert trusting[1] > 0.9


def test_video_detectors_do_not_learn_from_the_video_that_they_score():
    video = showing("clip", [0, 1], "cat")
    videos = Collection.joined([video, showing("a", [2, 3], "dog"), showing("b", [4, 5], "")])
    assert not scores("video-detectors", videos, video, "cat").values.any()


def test_shottagger_solves_its_sylvester_equation():
    random = np.random.default_rng(0)
    left, right = (laplacian(csr_array(w + w.T)) for w in (random.random((5, 5)), random.random((3, 3))))
    first = random.random((5, 3))
    exact = linalg.solve_sylvester(np.eye(5) + left.toarray(), right.toarray(), first)
    assert solve_sylvester(first, left, right) == pytest.approx(exact)


def test_shottagger_scores_shots_and_spreads_to_neighbours_and_related_tags():
    video = as_video(on_a_line((0, "sea"), (0, "sea"), (1, ""), (9, "")), shots=[0, 0, 1, 2])
    photos = on_a_line((0, "sea sand"), (1, "desk"))
    sea, sand, desk = scores("shottagger", photos, video, "sea sand desk", base="user-tags").values.T
    assert sea[0] == sea[1] > sea[2] > sea[3]
    assert sea[0] > sand[0] > desk[0] == 0


def test_the_matching_is_the_heaviest_and_uses_a_tag_once():
    weights = np.random.default_rng(0).random((3, 7))
    best = max(weights[range(3), tags].sum() for tags in permutations(range(7), 3))
    assert matching_scores(weights, 1).sum() == pytest.approx(best)
    assert [np.count_nonzero(matching_scores(weights, rounds)) for rounds in (1, 2, 9)] == [3, 6, 7]


def test_bipartite_gives_each_shot_the_tags_of_photos_like_it():
    photos = on_a_line((0, "sea sand"), (1, "sea sand"), (9, "desk lamp"), (10, "desk lamp"), (5, "stray"))
    video = as_video(on_a_line((0, "sea desk"), (10, "sea desk")))
    answer = scores("bipartite", photos, video, "sea sand desk lamp stray unknown", rounds=2)
    assert np.array_equal(answer.values >= answer.threshold, [[1, 1, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0]])


def test_concepts_compare_only_what_is_detected_and_vote_for_whole_shots():
    def pictures(*rows):
        block = Block(unit(np.array([vector for vector, _ in rows])))
        return Collection([str(row) for row in range(len(rows))], {"model": block}, [[t] for _, t in rows])

    # The third dimension is no concept, and by it the keyframes are nearer to the desks.
    photos = pictures(*[([1, 0, 2], "sea")] * 4, *[([0, 1, -2], "desk")] * 4)
    video = as_video(pictures(([1, 0, -2], ""), ([1, 0.2, -2], "")), shots=[0, 0])
    candidates = Candidates(["sea", "desk"], {"model": lambda words: np.eye(3, dtype=np.float32)[:2]})
    values = refiner("concepts", concepts="water,room").fit(photos).score(video, candidates).values
    assert values[0] == pytest.approx([1, -1], abs=0.01)
    assert np.array_equal(values[0], values[1])
    assert refiner("tagrel").fit(photos).score(video, candidates).values[0].tolist() == [-1, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("photos", [themed(1), themed(12)], ids=["one photo", "twelve"])
def test_little_to_score(name, photos):
    fitted, video = refiner(name).fit(photos), as_video(themed(3, 1))
    for queries in (video, video.take([0]), video.take([])):
        for words in (["sea", "unknown"], []):
            assert fitted.score(queries, Candidates(words)).values.shape == (len(queries), len(words))


@pytest.mark.parametrize("name", ALL[1:])
def test_photos_are_refused_where_a_video_is_needed(name):
    with pytest.raises(VidtagError, match="needs the keyframes of a video"):
        scores(name, themed(9), themed(3, 1, "query"), "sea")
