import tracemalloc
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from av.stream import Disposition
from faster_whisper.feature_extractor import FeatureExtractor

from clips import scene, still, write_video
from vidtag import TimedText, Video
from vidtag_plugins.text_sources.whisper import checks, source, transcriber, windows
from vidtag_plugins.text_sources.whisper.model import Model
from vidtag_plugins.text_sources.whisper.sound import SAMPLE_RATE, Block, Sound
from vidtag_plugins.text_sources.whisper.source import Whisper
from vidtag_plugins.text_sources.whisper.spectrogram import spectrogram
from vidtag_plugins.text_sources.whisper.transcriber import Transcriber
from vidtag_plugins.text_sources.whisper.voice import speech_frames
from vidtag_plugins.text_sources.whisper.windows import pack

SPEECH = Path(__file__).with_name("speech")


def blocks_of(path):
    sound = Sound(path)
    return list(sound.blocks(sound.tracks[0]))


ENGLISH = np.concatenate([block.samples for block in blocks_of(SPEECH / "english.opus")])
GERMAN = np.concatenate([block.samples for block in blocks_of(SPEECH / "german.opus")])


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def music(seconds):
    """Plucked chords, two a second."""
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    roots = np.random.default_rng(0).choice([196, 220, 262, 294, 330], 2 * seconds)
    chords = [sum(np.sin(2 * np.pi * root * ratio * time) for ratio in (1, 1.25, 1.5, 2)) for root in roots]
    return np.concatenate([0.1 * chord * np.exp(-4 * time) for chord in chords]).astype(np.float32)


def write_sound(path, *tracks, codec="pcm_s16le", default=None, picture=0):
    """A track is samples, or a dict from start times to samples. `picture` is seconds of video."""
    with av.open(str(path), "w") as container:
        streams = [container.add_stream(codec, SAMPLE_RATE, layout="mono") for _ in tracks]
        if default is not None:
            streams[default].disposition = Disposition.default
        timed_frames = []
        if picture:
            video = container.add_stream("mpeg2video", 25, width=32, height=32)
            for number in range(25 * picture):
                frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                frame.pts = number
                timed_frames.append((number / 25, video, frame))
        for stream, track in zip(streams, tracks, strict=True):
            for start, samples in (track if isinstance(track, dict) else {0: track}).items():
                for offset in range(0, len(samples) - 1152, 1152):
                    frame = av.AudioFrame.from_ndarray(samples[None, offset : offset + 1152], "flt", "mono")
                    frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
                    frame.pts = start * SAMPLE_RATE + offset
                    timed_frames.append((frame.time, stream, frame))
        for _, stream, frame in sorted(timed_frames, key=lambda item: item[0]):
            container.mux(stream.encode(frame))
        for stream in container.streams:
            container.mux(stream.encode())
    return path


def read(whisper, path):
    return whisper.read(Video(str(path), path), lambda: None)


def starts_of(wanted, text):
    return [word.start for line in text.lines for word in line.words if wanted in word.text.lower()]


@pytest.fixture(scope="module")
def whisper():
    return Whisper(size="tiny")


@pytest.fixture
def without_model(monkeypatch):
    monkeypatch.setattr(source, "locate", lambda *_: pytest.fail("the model was asked for"))
    return Whisper(size="tiny")


# Hearing


def test_hears_sentences_with_word_times(whisper):
    text = read(whisper, SPEECH / "english.opus")

    assert (text.language, text.problem) == ("en", None)
    assert text.lines[0].text.startswith("The yellow bicycle")
    assert text.lines[0].text.endswith("in the garden.")
    assert starts_of("bicycle", text) == [pytest.approx(0.6, abs=0.4)]
    for line in text.lines:
        assert "".join(word.text for word in line.words).strip() == line.text
        assert all(line.start <= word.start < word.end <= line.end for word in line.words)
        assert 0.5 < line.confidence <= 1


def test_times_are_kept_across_music_silence_and_gaps_in_timestamps(whisper, tmp_path):
    before_gap = np.concatenate(
        [music(20), ENGLISH, silence(15 - len(ENGLISH) / SAMPLE_RATE), ENGLISH[:44_000]]
    )
    path = write_sound(tmp_path / "a.mkv", {100: before_gap, 400: ENGLISH})

    assert starts_of("bicycle", read(whisper, path)) == pytest.approx([20.6, 35.6, 300.6], abs=0.5)


def test_hears_speech_under_music(whisper, tmp_path):
    samples = music(24)
    samples[17 * SAMPLE_RATE :][: len(ENGLISH)] += ENGLISH / 2

    text = read(whisper, write_sound(tmp_path / "a.wav", samples))

    assert starts_of("bicycle", text) == [pytest.approx(17.6, abs=0.6)]


def test_a_change_of_language_is_not_translated(whisper, tmp_path):
    text = read(whisper, write_sound(tmp_path / "a.wav", np.concatenate([ENGLISH, silence(1), GERMAN])))

    assert starts_of("bicycle", text)
    assert starts_of("geschichte", text)


def test_speech_that_the_model_skips_is_heard_again(whisper, monkeypatch):
    first_attempt = iter([9])
    monkeypatch.setattr(Transcriber, "_goes_on", lambda *_: True)
    monkeypatch.setattr(checks, "length_without_loop", lambda ids: next(first_attempt, len(ids)))
    text = read(whisper, SPEECH / "english.opus")

    assert len(starts_of("bicycle", text)) == len(starts_of("mountains", text)) == 1


def test_spoken_language_needs_no_model_for_silence_or_if_given(without_model, tmp_path):
    quiet = write_sound(tmp_path / "a.wav", silence(2))
    assert without_model.spoken_language(Video("a", quiet)) is None
    assert Whisper(language="pt-BR").spoken_language(Video("a", quiet)) == "pt"


def test_spoken_language_is_that_of_the_first_speech(whisper, tmp_path):
    path = write_sound(tmp_path / "a.wav", np.concatenate([music(31), GERMAN]))
    assert whisper.spoken_language(Video("a", path)) == "de"


def test_fetched_sound_is_used_instead_of_the_video(whisper, tmp_path):
    video = SimpleNamespace(path=tmp_path / "picture.mp4", fetch_sound=lambda: SPEECH / "english.opus")
    assert whisper.spoken_language(video) == "en"


def test_an_error_from_the_progress_bar_cancels_the_work(whisper, monkeypatch):
    def advance(amount):
        if not amount:  # the sound has been read, and the model is at work
            raise KeyboardInterrupt

    monkeypatch.setattr(source, "progress", lambda *_: nullcontext(advance))
    monkeypatch.setattr(Model, "decode", lambda *_: pytest.fail("the work went on"))
    with pytest.raises(KeyboardInterrupt):
        read(whisper, SPEECH / "english.opus")


def test_speech_of_more_than_one_batch_is_all_heard_in_order(whisper, tmp_path, monkeypatch):
    monkeypatch.setattr(transcriber, "BATCH_WINDOWS", 2)
    path = write_sound(tmp_path / "a.wav", np.concatenate([ENGLISH, GERMAN, ENGLISH]))
    monkeypatch.setattr(windows, "WINDOW_FRAMES", windows.CUT_WITHIN_FRAMES + 10)

    second = (len(ENGLISH) + len(GERMAN)) / SAMPLE_RATE
    assert starts_of("bicycle", read(whisper, path)) == pytest.approx([0.6, second + 0.6], abs=0.5)


@pytest.mark.parametrize("bands", [80, 128])
def test_the_spectrogram_is_the_one_that_faster_whisper_makes(bands):
    expected = FeatureExtractor(feature_size=bands)(ENGLISH, padding=0)
    assert np.allclose(spectrogram(ENGLISH, bands), expected, atol=1e-3)


# Nothing to hear


@pytest.mark.parametrize(
    "samples",
    [silence(3), music(20), np.random.default_rng(0).normal(0, 0.1, 80_000).astype(np.float32)],
    ids=["silence", "music", "noise"],
)
def test_sound_without_speech_needs_no_model(without_model, tmp_path, samples):
    assert read(without_model, write_sound(tmp_path / "a.wav", samples)) == TimedText()


def test_no_sound_track_needs_no_model(without_model, tmp_path):
    assert read(without_model, write_video(tmp_path / "a.mp4", still(scene(0), 0.2))) == TimedText()


@pytest.mark.parametrize("content", ["not sound", "ffconcat version 1.0\nfile speech.wav\n"])
def test_a_file_that_is_not_sound_or_names_another_is_a_problem(without_model, tmp_path, content):
    write_sound(tmp_path / "speech.wav", ENGLISH)
    (tmp_path / "a.mp4").write_text(content)
    assert read(without_model, tmp_path / "a.mp4") == TimedText(problem="The sound could not be opened.")


# Tracks, clocks and damage


def first_speech(path):
    window = next(source._speech_windows(Sound(path), lambda amount: None), None)
    return window and round(window.frames[0].start)


def test_the_default_track_is_heard(tmp_path):
    later = np.concatenate([silence(10), ENGLISH])
    assert first_speech(write_sound(tmp_path / "a.mkv", ENGLISH, later, default=1)) == 10


def test_only_a_silent_track_gives_way_to_the_next(tmp_path):
    assert first_speech(write_sound(tmp_path / "a.mkv", silence(6), ENGLISH)) == 0
    assert first_speech(write_sound(tmp_path / "b.mkv", music(6), ENGLISH)) is None


def test_sound_may_start_after_the_picture_and_outlast_it(tmp_path):
    assert first_speech(write_sound(tmp_path / "a.mkv", {5: ENGLISH}, picture=1)) == 5


def test_joined_recordings_carry_on_where_the_clock_restarts(tmp_path):
    part = write_sound(tmp_path / "part.ts", music(4), codec="mp2").read_bytes()
    later = write_sound(tmp_path / "later.ts", {500: music(4)}, codec="mp2").read_bytes()
    (tmp_path / "a.ts").write_bytes(part + part + later)

    assert blocks_of(tmp_path / "a.ts")[-1].end == pytest.approx(12, abs=0.5)


def test_a_long_gap_in_a_broadcast_is_kept_if_the_picture_goes_on(tmp_path):
    path = write_sound(tmp_path / "a.ts", {0: music(2), 20: music(2)}, codec="mp2", picture=22)
    assert blocks_of(path)[-1].end == pytest.approx(22, abs=0.5)


def test_the_sample_rate_may_change_midway(tmp_path):
    with (tmp_path / "a.aac").open("wb") as file:
        for rate, layout in ((16_000, "mono"), (48_000, "stereo")):
            with av.open(file, "w", format="adts") as container:
                stream = container.add_stream("aac", rate, layout=layout)
                frame = av.AudioFrame.from_ndarray(music(3)[None], "flt", "mono")
                frame.sample_rate = SAMPLE_RATE
                container.mux([*stream.encode(frame), *stream.encode()])

    samples = sum(len(block.samples) for block in blocks_of(tmp_path / "a.aac"))
    assert samples / SAMPLE_RATE == pytest.approx(6, abs=0.3)


def test_damaged_sound_gives_the_rest_and_a_problem(whisper, tmp_path):
    path = write_sound(tmp_path / "a.m4a", np.concatenate([music(10), ENGLISH]), codec="aac")
    data = bytearray(path.read_bytes())
    data[10_000:20_000] = b"\xff" * 10_000
    path.write_bytes(data)

    text = read(whisper, path)

    assert text.problem.startswith("The sound is damaged, first at 0:0")
    assert starts_of("bicycle", text) == [pytest.approx(10.6, abs=0.5)]


def test_sound_that_is_cut_short_is_a_problem(without_model, tmp_path):
    path = write_sound(tmp_path / "a.flac", music(20), codec="flac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in read(without_model, path).problem


def test_long_speech_is_packed_into_full_windows_in_constant_memory():
    blocks = (Block(10.0 * number, ENGLISH.copy()) for number in range(100))
    next(speech_frames([Block(0, ENGLISH)]))  # loads the detector
    tracemalloc.start()
    seconds = [window.seconds for window in pack(speech_frames(blocks))]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert all(25 <= length <= 30 for length in seconds[:-1])
    assert peak < 100 * ENGLISH.nbytes / 4
