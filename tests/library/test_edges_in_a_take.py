"""The edges that an analysis finds within a take are the same for every tag, run and search."""

import numpy as np
import pytest

import clips
import vidtag
from vidtag.plugins.checked import CheckedExtractor

RATE, WIDTH = 10, clips.SIZE[0]


@pytest.fixture
def pan(picture_of, tmp_path):
    """A slow pan from red to blue, and when the right half of the picture comes to be blue to the scorer."""
    strip = np.hstack([picture_of("red", 1), picture_of("red", 2), picture_of("blue", 3)])
    frames = [strip[:, left : left + WIDTH] for left in range(0, 2 * WIDTH, 2)]
    colours = vidtag.unit(np.array([frame[:, WIDTH // 2 :].mean(axis=(0, 1)) - 128 for frame in frames]))
    is_blue = colours @ vidtag.unit(np.array([-1, -1, 1])) > 0.75
    return clips.write_video(tmp_path / "pan.mp4", frames, rate=RATE), is_blue.argmax() / RATE


@pytest.fixture
def described(monkeypatch):
    """The pictures that the model is given."""
    pictures, describe = [], CheckedExtractor.describe

    def counting(extractor, images):
        pictures.extend(images)
        return describe(extractor, images)

    monkeypatch.setattr(CheckedExtractor, "describe", counting)
    return pictures


def test_a_search_has_the_edge_of_a_pan_without_the_video(pan, empty, settings, described):
    path, edge = pan
    empty.index(path, tags=["green"])
    described.clear()
    result = vidtag.localize(path, "blue", vocabulary=[], **settings)
    assert not described
    path.unlink()

    [span], [hit] = result["blue"].spans, empty.search("blue")
    assert (hit.start, hit.end) == (span.start, span.end)
    first = next(row for row, keyframe in enumerate(result.keyframes) if keyframe.start == span.start)
    before, after = result.keyframes[first - 1].time, result.keyframes[first].time
    assert edge - 1 <= before < edge <= after <= before + 1


def test_a_picture_that_returns_is_described_once(picture_of, settings, described, tmp_path):
    room = picture_of("green", 1)
    visited = room.copy()
    visited[:, :70] = picture_of("red", 2)[:, :70]
    path = clips.write_shots(tmp_path / "v.mp4", [room, visited, room, visited, room], rate=RATE)
    result = vidtag.localize(path, "red", vocabulary=[], **settings)
    assert [(span.start, span.end) for span in result["red"].spans] == [(2, 4), (6, 8)]
    assert (len(result.keyframes), len(described)) == (5, 2)
