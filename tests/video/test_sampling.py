"""Pictures for a text source, from a decode of its own or from the one that finds the shots."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from clips import flat, pan, scene, write_video
from vidtag import Line, Settings, TimedText, VidtagError, sample_pictures
from vidtag.pipeline import Pipeline
from vidtag.video import decoding, shared_decode
from vidtag.video.pictures import Renderer
from vidtag_plugins.detectors.transitions import TransitionDetector
from vidtag_plugins.text_sources.ocr import Ocr

SIZE = (160, 96)


@pytest.fixture
def path(tmp_path):
    """Each test's file is new to the cache."""
    frames = [frame for seed in (1, 2) for frame in pan(scene(seed, SIZE), 2)]
    return write_video(tmp_path / "video.mp4", frames, metadata={"title": str(tmp_path)})


@pytest.fixture
def watch(path, monkeypatch):
    """Analyses the video with `read` in place of OCR. Room for one picture keeps the two in step."""
    monkeypatch.setattr(shared_decode, "BACKLOG_BYTES", 1)
    decodes, start = [], decoding.Decoder.__iter__
    monkeypatch.setattr(decoding.Decoder, "__iter__", lambda self: decodes.append(self) or start(self))

    def watched(read=None, **settings):
        decodes.clear()
        monkeypatch.setattr(Ocr, "read", lambda self, video, language: read(video.path))
        pipeline = Pipeline(Settings(method="paper", text_sources="ocr" if read else "", **settings))
        analysis, transcription = pipeline.analyse(pipeline.fetch(path))
        return SimpleNamespace(
            timeline=analysis.timeline,
            texts=[transcript.text for transcript in analysis.transcripts],
            lacking=transcription.lacking,
            decodes=len(decodes),
        )

    return watched


def checksums(path):
    samples = sample_pictures(path, 3, 48)
    return TimedText(tuple(Line(str(picture.sum()), start, end) for start, end, picture in samples))


def test_each_picture_is_the_one_on_screen_from_time_0_to_the_end(tmp_path):
    frames = [flat(level) for level in (40, 120, 200, 200)]
    path = write_video(tmp_path / "v.mkv", frames, times=[1, 1.5, 3, 3.2], sound=3)
    starts, ends, pictures = zip(*sample_pictures(path, 2, 48), strict=True)
    assert starts == (0, 0.5, 1, 1.5, 2, 2.5, 3)
    assert ends == pytest.approx((*starts[1:], 3.24), abs=0.01)
    assert [picture.mean() for picture in pictures] == pytest.approx([40] * 3 + [120] * 3 + [200], abs=3)
    assert {(picture.shape, picture.flags.writeable) for picture in pictures} == {((48, 80, 3), False)}


@pytest.mark.parametrize(("rate", "resolution"), [(0, 48), (np.nan, 48), (3, 0)])
def test_a_rate_or_resolution_of_nothing_is_refused(path, rate, resolution):
    with pytest.raises(ValueError, match="above 0"):
        sample_pictures(path, rate, resolution)


def test_one_decode_gives_what_two_would(watch, path):
    both = watch(checksums)
    assert (both.decodes, both.texts) == (1, [checksums(path)])
    assert both.timeline == watch(fresh=True).timeline


def test_each_is_cached_on_its_own(watch, path):
    watch()
    after_the_pictures = watch(checksums)
    assert (after_the_pictures.decodes, after_the_pictures.texts) == (1, [checksums(path)])
    after_the_text = watch(lambda path: pytest.fail("it read again"), features="gist")
    assert after_the_text.decodes == 1
    assert after_the_text.texts == [checksums(path)]
    assert watch(checksums).decodes == 0


@pytest.mark.parametrize("settings", [{"fast": True}, {"detector": "content"}])
def test_a_scan_of_other_frames_does_not_change_the_text(watch, path, settings):
    assert watch(checksums, **settings).texts == [checksums(path)]


def test_a_source_may_go_through_the_video_twice(watch, path):
    assert watch(lambda path: checksums(path) and checksums(path)).texts == [checksums(path)]


@pytest.mark.parametrize("pictures_taken", [None, 0, 3])
def test_a_failing_source_leaves_the_pictures_whole(watch, pictures_taken):
    def failing(path):
        if pictures_taken is not None:
            samples = sample_pictures(path, 3, 48)
            for _ in range(pictures_taken):
                next(samples)
        raise RuntimeError

    outcome = watch(failing)
    assert (outcome.lacking, outcome.timeline) == (["ocr"], watch(fresh=True).timeline)


def test_a_picture_that_cannot_be_made_fails_only_the_source(watch, monkeypatch):
    render, made = Renderer.render, []

    def failing(self, frame, width, height):
        made.append(height)
        if height == 48 and made.count(48) > 4:
            raise MemoryError
        return render(self, frame, width, height)

    monkeypatch.setattr(Renderer, "render", failing)
    outcome = watch(checksums)
    assert (outcome.lacking, outcome.timeline) == (["ocr"], watch(fresh=True).timeline)


def test_a_scan_that_fails_leaves_no_part_of_the_text_in_the_cache(watch, path, monkeypatch):
    def detect(self, frames):
        next(frame for frame in frames if frame.time > 2)
        raise RuntimeError

    with monkeypatch.context() as patch:
        patch.setattr(TransitionDetector, "detect", detect)
        with pytest.raises(VidtagError, match="transitions"):
            watch(checksums)
    assert watch(checksums).texts == [checksums(path)]


def test_the_decode_waits_for_a_slow_source(watch, monkeypatch):
    decoded, thumbnail = [], Renderer.thumbnail
    monkeypatch.setattr(Renderer, "thumbnail", lambda *given: decoded.append(1) or thumbnail(*given))

    def slow(path):
        samples = sample_pictures(path, 3, 48)
        next(samples)
        time.sleep(0.3)
        return TimedText((Line(str(len(decoded)), 0, 1),))

    [text] = watch(slow).texts
    assert int(text.lines[0].text) < len(decoded) / 2
