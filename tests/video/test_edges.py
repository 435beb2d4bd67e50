from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from clips import flat, scene
from vidtag import Keyframe
from vidtag.video.edges import ADDED_COUNT, ADDED_SHARE, with_edges
from vidtag.video.repeats import RecentPictures


def evenly_spaced(count, seconds):
    return [Keyframe((n + 0.5) * seconds, n * seconds, (n + 1) * seconds, 0) for n in range(count)]


def refined(keyframes, vector_at, unsure=None):
    starts = {keyframe.start for keyframe in keyframes} if unsure is None else unsure
    return with_edges(keyframes, starts, lambda times: [vector_at(time) for time in times], 0.9)


@given(st.floats(15.1, 104.9))
def test_a_change_between_two_keyframes_is_located_to_half_a_second(change):
    keyframes = refined(evenly_spaced(4, 30), lambda time: np.eye(2)[int(time >= change)])
    assert next(k.start for k in keyframes if k.time >= change) == pytest.approx(change, abs=0.5)
    assert len(keyframes) <= 4 + 5
    assert (keyframes[0].start, keyframes[-1].end) == (0, 120)
    assert all(a.start <= a.time < a.end == b.start for a, b in pairwise(keyframes))


def test_an_edge_that_the_thumbnails_gave_stays():
    keyframes = evenly_spaced(2, 30)
    assert refined(keyframes, lambda time: np.eye(2)[int(time >= 30)], unsure=set()) == keyframes


def test_the_added_keyframes_are_bounded_however_much_changes():
    keyframes = refined(evenly_spaced(100, 8), lambda time: np.array([np.cos(time), np.sin(time)]))
    assert len(keyframes) == 100 + ADDED_COUNT + ADDED_SHARE * 100


def slide(word):
    picture = Image.fromarray(flat(250, (640, 360)))
    ImageDraw.Draw(picture).text((40, 100), f"Today we look at the {word}", fill="black", font_size=16)
    return np.asarray(picture)


def test_only_noise_and_exposure_leave_a_picture_the_same():
    room = scene(1, (640, 360))
    noisy = (0.9 * room + np.random.default_rng(0).normal(0, 5, room.shape)).clip(0, 255).astype(np.uint8)
    small_thing, faint_thing = room.copy(), room.copy()
    small_thing[100:110, 100:110] = 255
    faint_thing[100:180, 100:180] -= 16
    pictures = [room, small_thing, faint_thing, slide("cat"), slide("dog"), noisy, slide("cat"), room // 3]
    recent = RecentPictures()
    assert [recent.identify(picture)[0] for picture in pictures] == [0, 1, 2, 3, 4, 0, 3, 5]
