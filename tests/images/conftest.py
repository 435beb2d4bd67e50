import csv

import numpy as np
import pytest
from PIL import Image

COLOURS = {"red": (220, 30, 30), "green": (30, 180, 60), "blue": (30, 60, 220)}


def paint(path, colour, seed=0):
    noise = np.random.default_rng(seed).integers(-12, 12, (40, 40, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((np.array(COLOURS[colour]) + noise).astype(np.uint8)).save(path)
    return path


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "tags"), *rows])


@pytest.fixture(name="paint")
def paint_fixture():
    return paint


@pytest.fixture(name="write_table")
def write_table_fixture():
    return write_table


@pytest.fixture
def swatches():
    """(True colour, typed tags) for ten photos of each colour: two untagged, one wrong and seven right."""
    wrong = dict(zip(COLOURS, ["green", "blue", "red"], strict=True))
    return [
        (colour, [] if number < 2 else [wrong[colour]] if number == 2 else [colour, "xqzt"])
        for number in range(10)
        for colour in COLOURS
    ]


@pytest.fixture
def folder(tmp_path, swatches):
    """The swatches as red0.png, green0.png..., with a tags.csv and a truth.csv."""
    root = tmp_path / "photos"
    names = [f"{colour}{row // 3}.png" for row, (colour, _) in enumerate(swatches)]
    for seed, (name, (colour, _)) in enumerate(zip(names, swatches, strict=True)):
        paint(root / name, colour, seed)
    write_table(root / "tags.csv", zip(names, [", ".join(tags) for _, tags in swatches], strict=True))
    write_table(root / "truth.csv", zip(names, [colour for colour, _ in swatches], strict=True))
    return root


@pytest.fixture
def by_colour():
    """Options that need no model."""
    return ["--features", "colour-moments", "--filters", "rules,sensitive,wordnet"]
