"""The `ocr` text source, with the real models, on generated videos."""

import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from clips import flat, scene, write_video
from vidtag import Video, VidtagError
from vidtag.support import parallel
from vidtag_plugins.text_sources.ocr import Ocr, detection, models, reading, recognition, tracker

RATE = 6
SIZE = (480, 272)
WHITE = flat(255, SIZE)


@cache
def font(size):
    return ImageFont.load_default(size)


def written(*lines, on=WHITE, at=(30, 40), size=24, fill="black", **style):
    """A picture with the lines one under another."""
    picture = Image.fromarray(on)
    draw = ImageDraw.Draw(picture)
    for row, line in enumerate(lines):
        draw.text((at[0], at[1] + 2 * size * row), line, fill, font(size), **style)
    return np.asarray(picture)


def shown(picture, seconds):
    return [picture] * round(seconds * RATE)


def moving_footage(seconds):
    background = scene(1, SIZE)
    return [np.roll(background, 9 * number, axis=1) for number in range(round(seconds * RATE))]


def assert_lines(text, *expected):
    """Each expected line is its text, start and end."""
    assert [line.text for line in text.lines] == [line[0] for line in expected]
    for line, (_, start, end) in zip(text.lines, expected, strict=True):
        assert (line.start, line.end) == pytest.approx((start, end), abs=0.4), line.text


@pytest.fixture
def read(tmp_path):
    def read_frames(frames, ocr=None, **encoding):
        path = write_video(tmp_path / "video.mp4", frames, rate=RATE, **encoding)
        return (ocr or Ocr()).read(Video(str(path), path), lambda: None)

    return read_frames


@pytest.fixture
def runs(monkeypatch):
    """Counts how often each model runs."""
    counts = {detection: 0, recognition: 0}
    for module in counts:

        def counted(*arguments, module=module):
            counts[module] += 1
            return models.run_model(*arguments)

        monkeypatch.setattr(module, "run_model", counted)
    return counts


def test_slides_give_each_line_once_with_its_times(read, runs):
    first, second = written("Graph algorithms", "Union find"), written("Graph algorithms", "Topological sort")
    text = read(shown(WHITE, 1) + shown(first, 3) + shown(second, 3) + shown(WHITE, 1))
    assert_lines(text, ("Graph algorithms", 1, 7), ("Union find", 1, 4), ("Topological sort", 4, 7))
    assert runs[recognition] == 3
    assert all(line.confidence > 0.9 for line in text.lines)


def test_the_box_is_in_shares_of_the_upright_picture(read):
    sideways = np.rot90(written("Recorded sideways", at=(200, 200)), -1)
    (line,) = read(shown(sideways, 1), configure=lambda stream: stream.set_display_rotation(90)).lines
    left, top, right, bottom = font(24).getbbox("Recorded sideways")
    assert line.text == "Recorded sideways"
    assert line.box == pytest.approx((np.add((left, top, right, bottom), 200) / (2 * SIZE)), abs=0.04)


def test_a_line_that_comes_back_is_not_recognised_again(read, runs):
    first, moved = written("Breaking news"), written("Breaking news", at=(205, 183))
    text = read(shown(first, 2) + shown(WHITE, 2) + shown(moved, 2))
    assert_lines(text, ("Breaking news", 0, 2), ("Breaking news", 4, 6))
    assert runs[recognition] == 1


@pytest.mark.parametrize("size", [14, 24, 40])
@pytest.mark.parametrize(("before", "after"), [("total = 10 items", "total = 18 items"), ("a car", "a cap")])
def test_one_changed_character_makes_a_new_line(read, before, after, size):
    text = read(shown(written(before, size=size), 2) + shown(written(after, size=size), 2))
    assert_lines(text, (before, 0, 2), (after, 2, 4))


def test_a_running_clock_is_read_now_and_then_and_what_replaces_it_at_once(read, runs):
    ticks = [written(f"Elapsed time 00:{number // RATE:02}:{number % RATE}7") for number in range(15 * RATE)]
    *clock, last = read(ticks + shown(written("Time is up now"), 2)).lines
    assert all(line.text.startswith("Elapsed time 00:") for line in clock)
    assert sum(line.end - line.start for line in clock) > 12
    assert (clock[-1].end, last.start) == pytest.approx((15, 15), abs=0.4)
    assert last.text == "Time is up now"
    assert runs[recognition] < 15


def test_numbered_slides_are_no_clock(read):
    titles = [f"Flight {number}" for number in range(101, 108)]
    text = read([frame for title in titles for frame in shown(written(title), 2)])
    assert [line.text for line in text.lines] == titles


def test_a_line_that_is_typed_replaces_its_beginning(read):
    stages = ["import", "import numpy", "import numpy as np"]
    text = read(frame for stage in stages for frame in shown(written(stage), 2))
    assert_lines(text, (stages[0], 0, 2), (stages[1], 2, 4), (stages[2], 4, 6))


def test_scrolling_lines_are_followed_and_not_recognised_again(read, runs):
    lines = ["First of all", "Second thoughts", "Third time lucky"]
    tops = [130] * RATE + list(range(130, 10, -7)) + [10] * RATE
    text = read(written(*lines, at=(30, top)) for top in tops)
    assert_lines(text, *((line, 0, len(tops) / RATE) for line in lines))
    assert runs[recognition] == 3


def test_credits_that_never_stand_still_are_read(read):
    text = read(written("Directed by Ada Lovelace", at=(60, 272 - 8 * number)) for number in range(48))
    assert_lines(text, ("Directed by Ada Lovelace", 0.7, 5.8))


def test_a_ticker_is_read_without_gaps(read):
    news = "Markets rise again as the central bank holds rates while storms close harbours along the coast"
    text = read(written(news, at=(20 - 8 * number, 230), size=18) for number in range(6 * RATE))
    assert "Markets rise" in text.lines[0].text
    assert "storms close" in text.lines[-1].text
    assert sum(line.end - line.start for line in text.lines) > 5


def test_captions_over_moving_footage_are_each_recognised_once(read, runs):
    captions = [""] * RATE + ["Chop the onions"] * 3 * RATE + ["Melt the butter"] * 2 * RATE + [""] * RATE
    style = {"at": (140, 220), "fill": "white", "stroke_width": 2, "stroke_fill": "black"}
    frames = zip(captions, moving_footage(7), strict=True)
    text = read(written(caption, on=frame, **style) for caption, frame in frames)
    assert_lines(text, ("Chop the onions", 1, 4), ("Melt the butter", 4, 6))
    assert runs[recognition] == 2


def test_a_title_that_fades_in_is_one_line(read):
    greys = np.linspace(255, 0, 2 * RATE).astype(int).tolist() + [0] * 2 * RATE
    (line,) = read(written("The long goodbye", fill=(grey,) * 3) for grey in greys).lines
    assert (line.text, line.end) == ("The long goodbye", 4)
    assert line.start < 1.2


def test_small_and_huge_text_are_read(read):
    page = flat(255, (1280, 720))
    small = [f"Paragraph number {number} of the small print" for number in range(10, 16)]
    huge = written("SALE", on=page, at=(150, 100), size=300)
    text = read(shown(written(*small, on=page, size=13), 1) + shown(huge, 2))
    assert [line.text for line in text.lines] == [*small, "SALE"]


def test_slanted_text_is_read(read):
    picture = Image.fromarray(written("Fresh bread daily", at=(130, 120)))
    slanted = np.asarray(picture.rotate(15, Image.BICUBIC, fillcolor="white"))
    assert_lines(read(shown(slanted, 1)), ("Fresh bread daily", 0, 1))


def test_a_held_frame_stays_until_the_next(read):
    frames = [WHITE, written("Held for a while"), written("The next slide"), WHITE]
    text = read(frames, times=[0, 1, 21, 24], options={"bf": "0"})
    assert_lines(text, ("Held for a while", 1, 21), ("The next slide", 21, 24))


def test_a_video_of_one_frame_is_read(read):
    assert_lines(read([written("Only one frame")]), ("Only one frame", 0, 1 / RATE))


@pytest.mark.parametrize("size", [(2, 2), (16, 6), (640, 4)])
def test_a_tiny_picture_has_no_text(read, size):
    random = np.random.default_rng(0)
    assert read(random.integers(0, 256, (RATE, size[1], size[0], 3), np.uint8)).lines == ()


def test_smooth_footage_runs_no_model(read, runs):
    assert read(moving_footage(4)).lines == ()
    assert runs == {detection: 0, recognition: 0}


def test_a_texture_gives_no_text_and_is_searched_once(read, runs):
    texture = np.random.default_rng(0).integers(0, 256, (68, 120, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    assert read(shown(texture, 6)).lines == ()
    assert runs[detection] == 1


def test_doubtful_lines_are_left_out(read, monkeypatch):
    monkeypatch.setattr(tracker, "recognise", lambda picture, corners: recognition.Reading("Doubtful", 0.6))
    frames = shown(written("Doubtful"), 1)
    assert read(frames).lines == ()
    assert_lines(read(frames, Ocr(min_confidence=0.5)), ("Doubtful", 0, 1))


def test_memory_does_not_grow_with_the_video():
    stream, slides = tracker.Tracker(), [written("One slide"), WHITE]
    tracemalloc.start()
    try:
        used = []
        for number in range(900):
            stream.add(number / 3, slides[number // 45 % 2])
            if number in (120, 840):
                used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert used[1] - used[0] < WHITE.nbytes / 3
    assert len(stream.finish(300)) == 10


def test_progress_adds_up_to_the_duration(read, monkeypatch):
    amounts = []

    @contextmanager
    def recording(label, total):
        yield amounts.append
        assert sum(amounts) == pytest.approx(total, abs=0.01)

    monkeypatch.setattr(reading, "progress", recording)
    read(shown(WHITE, 2.5))
    assert len(amounts) >= 7


def test_it_can_be_cancelled_between_two_lines_of_one_picture(read, runs, monkeypatch):
    def advance(amount):
        if runs[recognition]:
            raise InterruptedError

    monkeypatch.setattr(parallel, "cores", lambda: 1)
    monkeypatch.setattr(reading, "progress", contextmanager(lambda label, total: (yield advance)))
    with pytest.raises(InterruptedError):
        read(shown(written("First line", "Second line", "Third line"), 1))
    assert runs[recognition] == 1


@pytest.mark.parametrize("options", [{"rate": 0}, {"resolution": 10}, {"min_confidence": 80}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Ocr(**options)


def test_a_missing_model_says_what_to_install():
    with pytest.raises(VidtagError, match="pip install"):
        models.load_model("absent.onnx")


def test_reading_prints_nothing_and_never_imports_rapidocr(tmp_path):
    path = write_video(tmp_path / "video.mp4", [written("Quiet please")])
    script = """
import pathlib, sys
from vidtag import Video
from vidtag.support import parallel
from vidtag_plugins.text_sources.ocr import Ocr
assert "onnxruntime" not in sys.modules
assert Ocr().read(Video("video", pathlib.Path(sys.argv[1])), lambda: None).lines
assert "rapidocr" not in sys.modules
"""
    outcome = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (0, "", "")
