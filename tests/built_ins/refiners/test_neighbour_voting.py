"""tagRelevance, its fusion and label transfer, against examples worked out on paper."""

from dataclasses import replace

import numpy as np
import pytest

from points import on_a_line, scores
from vidtag import Block, Collection, VidtagError, localize
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.refiners.fusion import borda_points
from vidtag_plugins.refiners.shared.neighbours import Voters
from vidtag_plugins.refiners.shared.space import FeatureSpace

ORIGIN = on_a_line((0, ""), prefix="query")


def with_features(collection, **columns):
    blocks = {name: Block(np.array(column, np.float32)[:, None], "l2") for name, column in columns.items()}
    return replace(collection, blocks=blocks)


def test_twelve_votes_of_a_hundred_for_a_tag_on_one_photo_in_twenty_give_seven():
    photos = on_a_line(*[(row / 100, "sea" * (row < 12 or row >= 9512)) for row in range(10_000)])
    answer = scores("tagrel", photos, ORIGIN, "sea unknown", k=100)
    assert answer.values.tolist() == [[7, 0]]
    assert answer.scale == "votes"
    assert sorted(answer.neighbours[0]) == list(range(100))


def test_a_photo_does_not_vote_for_itself_but_its_twin_does():
    photos = on_a_line((0, "a"), (0, "b"), (5, "c"), (9, "c"))
    assert scores("tagrel", photos, photos.take([1]), "a b", k=1).values.tolist() == [[0.75, -0.25]]


def test_an_owner_votes_once_and_never_on_their_own_photo():
    owners = ["ann", "ann", "bo", None, None, "cy"]
    photos = on_a_line((1, "a"), (2, "a"), (3, "b"), (4, "b"), (5, "b"), (6, "a"), owners=owners)
    queries = on_a_line((0, ""), (0, ""), prefix="query", owners=[None, "bo"])
    answer = scores("tagrel", photos, queries, "a b", k=5)
    assert answer.neighbours.tolist() == [[0, 2, 3, 4, 5], [0, 3, 4, 5, -1]]
    # The second has only four voters, and its prior counts only those.
    assert answer.values.tolist() == [[2 - 2.5, 3 - 2.5], [2 - 2, 2 - 2]]
    assert scores("tagrel", photos, photos.take([0]), "a", k=2).neighbours.tolist() == [[2, 3]]


def test_weighted_votes_fall_with_the_square_of_the_distance():
    photos = on_a_line((1, "a"), (2, "b"), (9, "b"), (10, "b"))
    values = scores("tagrel", photos, ORIGIN, "a b", k=2, weighted=True).values
    assert values[0] == pytest.approx([2 * 0.8 - 0.5, 2 * 0.2 - 1.5], abs=1e-4)
    twin = scores("tagrel", photos, on_a_line((1, ""), prefix="query"), "a", k=2, weighted=True)
    assert twin.values[0] == pytest.approx([2 - 0.5], abs=1e-4)


def test_only_the_nearest_cluster_votes():
    photos = on_a_line(*[(100 * (row % 4) + row / 100, "abcd"[row % 4]) for row in range(12)])
    answer = scores("tagrel", photos, ORIGIN, "a b", k=12, index="kmeans")
    assert answer.values.tolist() == [[3 - 0.75, -0.75]]


def test_distances_between_unit_vectors_are_euclidean():
    photos = Collection("abc", {"f": Block(np.array([[1, 0], [0, 1], [-1, 0]], np.float32))}, [()] * 3)
    assert Voters(ExactIndex(), photos, 2).find(photos).distances[0] == pytest.approx([2**0.5, 2])


@pytest.mark.parametrize("joining", ["early", "jec"])
def test_features_count_equally_whatever_their_units(joining):
    # The variances are 750,000 and 1.25, and the largest distances 2,000 and 3.
    photos = with_features(on_a_line(*[(0, "")] * 4), large=[0, 2000, 0, 0], small=[0, 1, 2, 3])
    expected = {"early": ((2000**2 / 750_000 + 1 / 1.25) / 2) ** 0.5, "jec": (1 + 1 / 3) / 2}[joining]
    found = Voters(ExactIndex(), photos, 3, joining).find(photos)
    assert found.distances[0, found.rows[0] == 1] == pytest.approx(expected)


def test_missing_features_are_named():
    with pytest.raises(VidtagError, match="lack the photos' line feature"):
        FeatureSpace.of(ORIGIN).block(with_features(ORIGIN, other=[0]))


def test_fusion_averages_relevance_per_voter_over_features_and_k():
    photos = on_a_line((0, "a"), (0, "a b"), (0, "b"), (0, "c"))
    photos, query = with_features(photos, x=[1, 2, 3, 4], y=[4, 3, 1, 2]), with_features(ORIGIN, x=[0], y=[0])
    uniform = scores("tagrel-fusion", photos, query, "a b c", k=(1, 2))
    shares = np.array([[1, 0, 0], [1, 0.5, 0], [0, 1, 0], [0, 0.5, 0.5]])
    assert uniform.values[0] == pytest.approx(shares.mean(axis=0) - [0.5, 0.5, 0.25])
    assert uniform.neighbours.tolist() == [[0, 1]]
    borda = scores("tagrel-fusion", photos, query, "a b c", k=(1, 2), rule="borda")
    assert borda.values.tolist() == [[0.5, 0.25, 0.25]]


def test_borda_ties_share_their_points():
    assert borda_points(np.array([[2.0, 5, 2, -1]])).tolist() == [[2.5 / 4, 1, 2.5 / 4, 0]]


def test_label_transfer_takes_the_nearest_photos_tags_then_those_that_go_with_them():
    photos = on_a_line(
        (1, "boat sea"),
        (2, "car road"),
        (3, "car sand"),
        (4, "car gull"),
        (5, "gull"),
        (50, "sea sand"),
        (51, "sea sand"),
        (52, "sea sand"),
        (53, "sea gull whale"),
    )
    answer = scores("slt", photos, ORIGIN, "sea boat sand gull car road whale", k=5, n=3)
    # sand: 1 x 3/5, and gull: 2 x 1/5. car and road never go with sea or boat, so their counts decide.
    assert answer.values[0] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6, 0])
    assert (answer.values >= answer.threshold).sum() == 3


def test_one_persons_photos_get_a_warning_with_the_remedy(caplog):
    photos = on_a_line(*[(row, "a") for row in range(12)], owners=["ann"] * 12)
    assert not scores("tagrel", photos, photos, "a").values.any()
    assert "remove the owner column" in caplog.text


def test_a_tag_that_no_photo_carries_is_not_called_absent(photos, clip):
    settings = {"method": "paper", "features": "correlogram", "photos": photos, "expanders": ""}
    result = localize(clip, "koala, wild horses, eucalyptus, wombat", **settings)
    assert [tag.verdict for tag in result.tags[:4]] == ["seen", "seen", "not-seen", "filtered"]
