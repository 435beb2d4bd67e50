"""Small collections of points for the refiners' tests."""

import numpy as np

from vidtag import Block, Candidates, Collection, Settings, unit
from vidtag.plugins.engine import Engine

THEMES = ("sea", "snow", "city")


def on_a_line(*photos, prefix="photo", owners=None):
    """From (position, "space-separated tags") pairs."""
    vectors = np.array([[position] for position, _ in photos], np.float32)
    ids = [f"{prefix}{row}" for row in range(len(photos))]
    return Collection(ids, {"line": Block(vectors, "l2")}, [tags.split() for _, tags in photos], owners)


def themed(count, seed=0, prefix="photo"):
    """Photos of three themes in turn, with a telling feature and a useless one. A fifth lack their tag."""
    random, themes = np.random.default_rng(seed), np.arange(count) % len(THEMES)
    telling = 4 * np.eye(len(THEMES))[themes] + random.normal(size=(count, len(THEMES))) / 2
    blocks = {
        "telling": Block(telling.astype(np.float32), "l2"),
        "useless": Block(unit(random.normal(size=(count, 8)))),
    }
    tags = [[f"only{row}", *([THEMES[theme]] if row % 5 else [])] for row, theme in enumerate(themes)]
    return Collection([f"{prefix}{row}" for row in range(count)], blocks, tags)


def refiner(name, **options):
    return Engine(Settings(refiner=name, options={name: options})).refiner()


def scores(name, reference, queries, tags, **options):
    return refiner(name, **options).fit(reference).score(queries, Candidates(tags.split()))


def assert_gradients(objective, *arrays):
    """Along a random direction in each array, the loss changes as its gradient says."""
    random, step = np.random.default_rng(0), 1e-5
    for place, gradient in enumerate(objective(*arrays)[1]):
        direction = random.standard_normal(gradient.shape)
        ahead, behind = (
            objective(*arrays[:place], arrays[place] + sign * step * direction, *arrays[place + 1 :])[0]
            for sign in (1, -1)
        )
        np.testing.assert_allclose((ahead - behind) / (2 * step), np.vdot(gradient, direction), rtol=1e-4)
