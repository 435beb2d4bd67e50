import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Block, Collection, VidtagError, unit
from vidtag.core.arrays import directions


def photos(model="m"):
    tags = [("wildhorses", "beach"), (), ("Beach", "beach")]
    return Collection(list("abc"), {"x": Block(np.eye(3), model=model)}, tags, times=np.arange(3.0))


def test_tags_match_however_they_are_spelled():
    expected = [[1, 1, 0], [0, 0, 0], [0, 1, 0]]
    assert photos().tag_matrix(["Wild Horses", "BEACH", "dog"]).toarray().tolist() == expected
    assert photos().carries(["Wild Horses", "BEACH", "dog"]).tolist() == expected
    assert photos().tag_counts() == {"beach": 2, "wildhorses": 1}


@given(st.lists(st.integers(0, 2), min_size=1), st.lists(st.integers(0, 2)))
def test_joining_two_takes_is_one_take(first, second):
    joined = Collection.joined([photos().take(first), photos().take(second)])
    assert joined.digest() == photos().take(first + second).digest()
    assert joined.rows_in(photos()).tolist() == first + second


def test_vectors_of_different_models_are_never_joined():
    with pytest.raises(VidtagError, match="different models"):
        Collection.joined([photos("old"), photos("new")])


def test_directions_keep_a_vectors_angle():
    vectors = unit(np.random.default_rng(0).normal(size=(50, 768)))
    assert (unit(directions(vectors)) * vectors).sum(axis=1).min() > 0.9999
