import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vidtag import Block, unit
from vidtag_plugins.indexes.exact import ExactIndex
from vidtag_plugins.indexes.kmeans import KMeansIndex

DISTANCES = {
    "l1": lambda a, b: np.abs(a - b).sum(axis=-1),
    "l2": lambda a, b: np.linalg.norm(a - b, axis=-1),
    "cosine": lambda a, b: 1 - (a * b).sum(axis=-1),
}


@pytest.mark.parametrize("metric", DISTANCES)
def test_exact_agrees_with_a_full_sort_over_several_chunks(metric):
    vectors = unit(np.random.default_rng(0).normal(size=(900, 6)))
    rows, queries = vectors[:300], vectors[300:]
    found = ExactIndex().fit(Block(rows, metric)).search(queries, 7)
    distances = DISTANCES[metric](queries[:, None], rows)
    assert found.distances == pytest.approx(np.sort(distances)[:, :7], abs=1e-5)
    assert found.distances == pytest.approx(np.take_along_axis(distances, found.rows, 1), abs=1e-5)


@given(arrays(np.float32, (40, 2), elements=st.integers(0, 2)), st.integers(1, 40))
def test_ties_go_to_the_earlier_row(vectors, k):
    found = ExactIndex().fit(Block(vectors, "l1")).search(vectors, k)
    expected = np.argsort(DISTANCES["l1"](vectors[:, None], vectors), kind="stable")[:, :k]
    assert (found.rows == expected).all()


def test_distances_survive_far_from_the_origin():
    vectors = np.array([[10_000], [10_003], [10_001]], np.float32)
    found = ExactIndex().fit(Block(vectors, "l2")).search(vectors[:1], 3)
    assert found.distances[0] == pytest.approx([0, 1, 3], abs=1e-3)


@pytest.mark.parametrize("index", [ExactIndex, KMeansIndex])
@pytest.mark.parametrize("count", [0, 1, 3])
def test_too_few_rows_are_padded(index, count):
    fitted = index().fit(Block(np.ones((count, 2), np.float32), "l2"))
    found = fitted.search(np.zeros((1, 2), np.float32), 4)
    assert found.rows.tolist() == [[*range(count), *[-1] * (4 - count)]]
    assert np.isinf(found.distances[0, count:]).all()
    assert fitted.search(np.zeros((0, 2), np.float32), 4).rows.shape == (0, 4)


def test_kmeans_gives_the_nearest_cluster_and_no_one_else():
    line = np.array([[0], [100], [2], [101], [1]], np.float32)
    found = KMeansIndex(clusters=2).fit(Block(line, "l2")).search(np.array([[3], [90]], np.float32), 4)
    assert found.rows.tolist() == [[2, 4, 0, -1], [1, 3, -1, -1]]
    assert found.distances[0, :3] == pytest.approx([1, 2, 3])
