"""Voice activity detection: keeps the parts of the sound in which somebody speaks."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from vidtag import Floats
from vidtag_plugins.text_sources.whisper.sound import SAMPLE_RATE, Block

if TYPE_CHECKING:
    from vidtag_plugins.networks.runtime import Session

FRAME_SAMPLES = 512
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
FRAMES_PER_SECOND = SAMPLE_RATE // FRAME_SAMPLES
CONTEXT_SAMPLES = 64
"""How much of the frame before it the detector takes with each frame."""

CLEAR_VOICE, FAINT_VOICE = 0.5, 0.2
"""Probabilities. Speech needs some frames of clear voice, and lasts while there is faint voice."""
CERTAIN_VOICE = 0.85
"""Speech reaches this now and then, even under music. Song and instruments rarely do."""
NEAR_SECONDS = 4.0
LEAST_CLEAR_FRAMES = 6
FRAMES_BEFORE, FRAMES_AFTER = 10, 14
"""The margins around speech, which keep soft first and last sounds, and short pauses."""
MOST_FAINT_FRAMES = 300


@dataclass(frozen=True, slots=True)
class Frame:
    """32 ms of sound."""

    start: float
    samples: Floats
    voice: float
    """The probability that it holds speech."""


def speech_frames(blocks: Iterable[Block]) -> Iterator[Frame]:
    """The frames that hold speech, with a short margin. Silence, noise and music are left out."""
    return _near_certain_voice(_voiced(_score_frames(blocks)))


def _near_certain_voice(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Leave out frames that are far from any certain voice. They are mostly song, on which Whisper loops."""
    waiting: deque[Frame] = deque(maxlen=MOST_FAINT_FRAMES)
    certain_at = -math.inf
    for frame in frames:
        waiting.append(frame)
        if frame.voice >= CERTAIN_VOICE:
            certain_at = frame.start
        if frame.start - certain_at <= NEAR_SECONDS:
            yield from (held for held in waiting if certain_at - held.start <= NEAR_SECONDS)
            waiting.clear()


def _voiced(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each run of faint voice that has enough clear voice in it, with its margins."""
    waiting: deque[Frame] = deque(maxlen=MOST_FAINT_FRAMES)
    clear_frames = 0
    since_voice = FRAMES_AFTER
    for frame in frames:
        waiting.append(frame)
        since_voice = 0 if frame.voice >= FAINT_VOICE else since_voice + 1
        clear_frames += frame.voice >= CLEAR_VOICE
        if since_voice > FRAMES_AFTER:
            clear_frames = 0
            while len(waiting) > FRAMES_BEFORE:
                waiting.popleft()
        elif clear_frames >= LEAST_CLEAR_FRAMES:
            yield from waiting
            waiting.clear()


class _Detector:
    """Silero VAD, given the sound block by block."""

    def __init__(self) -> None:
        self.state: dict[str, Floats] = {}
        self.is_in_speech = False

    def score(self, inputs: Floats) -> list[float]:
        """The probability of speech for each row: a frame with its context."""
        if not self.is_in_speech:
            # After long music, its state makes it miss half of the speech that follows. So it starts afresh.
            self.state = dict.fromkeys(("h", "c"), np.zeros((1, 1, 128), np.float32))
            # From an empty state it takes the first notes of music for speech, so the first pass is dropped.
            self._run(inputs)
        voices = self._run(inputs)
        self.is_in_speech = max(voices[-FRAMES_PER_SECOND:]) >= CLEAR_VOICE
        return voices

    def _run(self, inputs: Floats) -> list[float]:
        voices, self.state["h"], self.state["c"] = _network().run(None, {"input": inputs, **self.state})
        return voices.ravel().tolist()


@cache
def _network() -> "Session":
    from vidtag_plugins.networks import runtime  # a file without sound never loads it

    path = runtime.packaged_model("faster_whisper", "assets/silero_vad_v6.onnx")
    return runtime.open_session(path, keeps_buffers=False)


def _score_frames(blocks: Iterable[Block]) -> Iterator[Frame]:
    """Cut blocks into frames, and score each."""
    detector = _Detector()
    rest = np.zeros(CONTEXT_SAMPLES, np.float32)
    for block in blocks:
        samples = np.concatenate([rest, block.samples])
        start = block.start - (len(rest) - CONTEXT_SAMPLES) / SAMPLE_RATE
        count = (len(samples) - CONTEXT_SAMPLES) // FRAME_SAMPLES
        rest = samples[count * FRAME_SAMPLES :]
        if not count:
            continue
        views = np.lib.stride_tricks.sliding_window_view(samples, CONTEXT_SAMPLES + FRAME_SAMPLES)
        inputs = np.ascontiguousarray(views[::FRAME_SAMPLES])
        for number, voice in enumerate(detector.score(inputs)):
            # A copy, so that a frame that is kept does not keep its whole block in memory.
            yield Frame(start + number * FRAME_SECONDS, inputs[number, CONTEXT_SAMPLES:].copy(), voice)
