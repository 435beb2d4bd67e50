"""What the papers' refiners must all do, as the host runs them."""

from dataclasses import replace

import numpy as np
import pytest

from points import THEMES, on_a_line, refiner, scores, themed
from vidtag import Candidates, VidtagError

VISUAL = [
    ("tagrel", {}),
    ("tagrel", {"weighted": True, "index": "kmeans"}),
    ("tagrel-fusion", {}),
    ("slt", {"n": 2}),
    ("tagprop", {}),
    ("tagprop", {"weights": "rank", "index": "kmeans"}),
    ("tagprop", {"sigmoids": False}),
    ("fisher", {}),
]
ALL = [*VISUAL, ("tagrel-fusion", {"rule": "borda"}), ("cooccurrence", {})]


@pytest.mark.parametrize("photos", [30, 300])
@pytest.mark.parametrize(("name", "options"), VISUAL)
def test_the_threshold_finds_most_themes_and_little_else(name, options, photos):
    answer = scores(name, themed(photos), themed(60, 1, "frame"), "sea snow city unknown", **options)
    truth = np.arange(60)[:, None] % len(THEMES) == np.arange(4)
    seen = answer.values >= answer.threshold
    assert seen[truth].mean() > 0.5
    assert seen[~truth].mean() < 0.2
    assert not seen[:, 3].any()


@pytest.mark.parametrize(("name", "options"), ALL)
def test_nothing_to_score_and_a_cached_fit(name, options):
    photos, frames, candidates = themed(40), themed(5, 1, "frame"), Candidates(THEMES)
    fitted = refiner(name, **options).fit(photos)
    assert fitted.score(frames.take([]), candidates).values.shape == (0, 3)
    assert fitted.score(frames, Candidates([])).values.shape == (5, 0)
    again = refiner(name, **options).fit(photos)
    assert np.array_equal(fitted.score(frames, candidates).values, again.score(frames, candidates).values)


@pytest.mark.parametrize(("name", "options"), ALL)
@pytest.mark.parametrize(
    "photos",
    [
        themed(1),
        themed(2),
        themed(12).take([1] * 12),
        replace(themed(12), tags=[()] * 12),
        on_a_line((0, "sea")),
    ],
    ids=["one", "two", "identical", "untagged", "one feature"],
)
def test_a_poor_reference_still_gives_finite_scores(name, options, photos):
    assert np.isfinite(scores(name, photos, photos, "sea snow", **options).values).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tagrel", {"k": 0}),
        ("tagrel-fusion", {"k": "5,0"}),
        ("slt", {"n": 0}),
        ("tagprop", {"weights": "colour"}),
        ("fisher", {"cost": 0}),
        ("cooccurrence", {"listed": 0}),
    ],
)
def test_a_wrong_option_is_refused(name, options):
    with pytest.raises(VidtagError, match=next(iter(options))):
        refiner(name, **options)
