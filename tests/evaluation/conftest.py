"""A data set of two videos of flat colours, and the command that evaluates on it."""

import shutil

import pytest

from clips import flat, still, write_video
from evaluation.paints import PAINTS
from evaluation.reports import PLUGIN, TRUTH, VIDEOS


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for name, colours in VIDEOS.items():
        write_video(folder / name, [frame for colour in colours for frame in still(flat(PAINTS[colour]), 2)])
    return folder


@pytest.fixture
def dataset(videos, tmp_path):
    folder = shutil.copytree(videos, tmp_path / "set")
    (folder / "truth.csv").write_text(TRUTH)
    (folder / "words.txt").write_text("\n".join(PAINTS))
    return folder


@pytest.fixture
def evaluate(run, dataset):
    def invoke(*arguments, refiners=("match",), status=0):
        options = ["--plugin", PLUGIN, "--features", "paint", "--filters", "rules", "--detector", "histogram"]
        options += ["--vocabulary", dataset / "words.txt", *(f"--refiner={name}" for name in refiners)]
        return run("evaluate", dataset, *options, *arguments, status=status)

    return invoke
