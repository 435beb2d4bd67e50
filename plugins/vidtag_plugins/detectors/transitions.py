"""The default shot detector: a small network that reads how neighbouring thumbnails relate.

`benchmarks/fit_transitions.py` fits it on generated edits.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vidtag import Floats, Frame, Mask, Transition
from vidtag_plugins.detectors.signals import RATE, REACH, signals

WEIGHTS = Path(__file__).with_name("transitions.npz")
DILATIONS = (1, 2, 4)
CORE = 0.6
"""The network marks this share of a gradual transition, around its middle."""

_CONTEXT = REACH + sum(DILATIONS)
_BATCH = 3 * RATE
_LONGEST_CORE = 2 * RATE
_DELAY = _BATCH + _CONTEXT + _LONGEST_CORE


class Tick(NamedTuple):
    """The video at one of `RATE` even steps a second."""

    thumbnail: NDArray[np.uint8]
    time: float
    """When the picture changed most since the tick before."""


@dataclass
class TransitionDetector:
    """Finds cuts, very fast cuts, dissolves, fades and wipes, and ignores flashes and strobes.

    Args:
        cut_threshold: the probability from which a cut is reported.
        gradual_threshold: the same for a dissolve, fade or wipe.
    """

    cut_threshold: float = 0.4
    gradual_threshold: float = 0.8

    delay = _DELAY / RATE
    skips_frames = True
    version = 8

    def __post_init__(self) -> None:
        if not (0 < self.cut_threshold < 1 and 0 < self.gradual_threshold < 1):
            raise ValueError("its thresholds must lie between 0 and 1")

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        run: list[tuple[float, float]] = []
        for time, cut, gradual in _judged(_ticks(frames)):
            if cut >= self.cut_threshold:
                yield from self._gradual(run[:-2])  # The last two may only be the cut's shadow.
                yield Transition(time)
                run = []
            elif gradual >= self.gradual_threshold / 2 and len(run) < _LONGEST_CORE:
                run.append((time, gradual))
            elif run:
                yield from self._gradual(run)
                run = []
        yield from self._gradual(run)

    def _gradual(self, run: list[tuple[float, float]]) -> Iterator[Transition]:
        if run and max(probability for _, probability in run) >= self.gradual_threshold:
            middle = sum(time * p for time, p in run) / sum(p for _, p in run)
            half = (len(run) / CORE / 2 + 1) / RATE
            yield Transition(middle - half, middle + half)


def probabilities(rows: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Of a cut and of a gradual transition, for each row of signals but `sum(DILATIONS)` at either end."""

    def layer(number: int, inputs: Floats) -> Floats:
        return inputs @ weights[f"matrix{number}"] + weights[f"bias{number}"]

    state = np.maximum(layer(0, (rows - weights["mean"]) / weights["spread"]), 0)
    for number, step in enumerate(DILATIONS, 1):
        now = state[step:-step]
        state = now + np.maximum(layer(number, np.hstack([state[: -2 * step], now, state[2 * step :]])), 0)
    return 0.5 + 0.5 * np.tanh(layer(len(DILATIONS) + 1, state) / 2)


def _card_changes(thumbnails: NDArray[np.uint8]) -> Mask:
    """Where one plain backdrop is held, and then another. The network takes that for a change of light."""
    pixels = thumbnails[:, :, 2::6, 2::6].reshape(len(thumbnails), 3, -1).astype(np.int16)
    backdrops = np.sort(pixels)[:, :, pixels.shape[2] // 2]
    plain = (np.abs(pixels - backdrops[:, :, None]).max(axis=1) <= 4).mean(axis=1) > 0.6
    steps = np.abs(np.diff(backdrops, axis=0, prepend=backdrops[:1])).max(axis=1)
    unsettled_nearby = np.convolve(~plain | (steps > 2), np.ones(7), "same")
    return plain & (steps > 12) & (unsettled_nearby == 1)


def _ticks(frames: Iterator[Frame]) -> Iterator[Tick]:
    """The frames resampled, so that the network sees every frame rate alike."""
    count, shown, most, changed_at = 0, None, -1, 0.0
    for frame in frames:
        due = math.ceil(frame.time * RATE - 0.3)
        if shown is not None and due > count:
            yield Tick(shown, changed_at)
            # Past the delay, a picture that is held has nothing more to tell.
            yield from (Tick(shown, n / RATE) for n in range(count + 1, min(due, count + _DELAY)))
            count, most = due, -1
        change = 0 if shown is None else int(np.abs(frame.thumbnail.astype(np.int16) - shown).sum())
        if change > most:
            most, changed_at = change, frame.time
        shown = frame.thumbnail
    if shown is not None:
        yield Tick(shown, changed_at)


def _judged(ticks: Iterator[Tick]) -> Iterator[tuple[float, float, float]]:
    """Each tick's time and probabilities. The first and last pictures are held, as context."""
    with np.load(WEIGHTS) as file:
        weights = dict(file)
    window = list(islice(ticks, 1)) * (_CONTEXT + 1)
    while window:
        wanted = _BATCH + 2 * _CONTEXT
        window += islice(ticks, wanted - len(window))
        ended = len(window) < wanted
        if ended:
            window += window[-1:] * _CONTEXT
        thumbnails = np.array([tick.thumbnail for tick in window])
        answers = probabilities(signals(thumbnails), weights)
        answers[_card_changes(thumbnails)[_CONTEXT:-_CONTEXT], 0] = 1
        for tick, (cut, gradual) in zip(window[_CONTEXT:-_CONTEXT], answers.tolist(), strict=True):
            yield tick.time, cut, gradual
        window = [] if ended else window[_BATCH:]
