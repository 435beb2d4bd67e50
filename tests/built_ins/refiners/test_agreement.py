import numpy as np
import pytest

from vidtag import unit
from vidtag_plugins.refiners.taught.agreement import agreeing
from vidtag_plugins.refiners.taught.space import fitted_spaces

[SPACE] = fitted_spaces().values()


def photos(right, wrong, seed, strength=0.65):
    """Unit vectors. The first `right` share a look, by default with cosines of 0.3, as one class does."""
    random = np.random.default_rng(seed)
    look, own = unit(random.normal(size=256)), unit(random.normal(size=(right + wrong, 256)))
    return unit(own + strength * look * (np.arange(right + wrong) < right)[:, None])


@pytest.mark.parametrize("seed", range(10))
def test_six_strays_are_outvoted_but_a_minority_is_no_look(seed):
    assert sorted(agreeing(photos(9, 6, seed), SPACE)) == list(range(9))
    assert not len(agreeing(photos(3, 12, seed), SPACE))


@pytest.mark.parametrize("count", [0, 1, 40])
def test_any_number_of_like_photos_is_kept(count):
    assert sorted(agreeing(photos(count, 0, 0), SPACE)) == list(range(count))


def test_a_general_tag_needs_photos_that_are_more_alike():
    vague, alike = photos(15, 0, 0, strength=0.35), photos(15, 0, 0)
    assert len(agreeing(vague, SPACE))
    assert [len(agreeing(each, SPACE, general=True)) for each in (vague, alike, alike[:1])] == [0, 15, 0]
