"""The default shot detector: a small network that reads how neighbouring thumbnails relate.

`benchmarks/fit_transitions.py` fits it on generated edits.
"""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vidtag import Floats, Frame, Mask, Transition
from vidtag_plugins.detectors.exposure import is_exposure_change
from vidtag_plugins.detectors.signals import RATE, REACH, signals

WEIGHTS = Path(__file__).with_name("transitions.npz")
DILATIONS = (1, 2, 4)
CORE = 0.6
"""The network marks this share of a gradual transition, around its middle."""

_CONTEXT = REACH + sum(DILATIONS)
_BATCH = 3 * RATE
_LONGEST_CORE = 2 * RATE
_DELAY = _BATCH + _CONTEXT + _LONGEST_CORE
_STILL_LEVELS = 12


class Tick(NamedTuple):
    """The video at one of `RATE` even steps a second."""

    thumbnail: NDArray[np.uint8]
    time: float
    """When the picture changed most since the tick before."""


@dataclass
class TransitionDetector:
    """Finds cuts, very fast cuts, dissolves, fades and wipes, and ignores flashes and changes of exposure.

    Args:
        cut_threshold: the probability from which a cut is reported.
        gradual_threshold: the same for a dissolve, fade or wipe.
    """

    cut_threshold: float = 0.4
    gradual_threshold: float = 0.8

    delay = _DELAY / RATE
    skips_frames = True
    version = 9

    def __post_init__(self) -> None:
        if not (0 < self.cut_threshold < 1 and 0 < self.gradual_threshold < 1):
            raise ValueError("its thresholds must lie between 0 and 1")

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        recent: deque[Tick] = deque(maxlen=2 * _DELAY)

        def remembered() -> Iterator[Tick]:
            for tick in _resample(frames):
                recent.append(tick)
                yield tick

        for transition in self._transitions(remembered()):
            if not is_exposure_change(*_either_side(transition, recent)):
                yield transition

    def _transitions(self, ticks: Iterator[Tick]) -> Iterator[Transition]:
        run: list[tuple[float, float]] = []
        for time, cut, gradual in _classify(ticks):
            if cut >= self.cut_threshold:
                # The last two ticks may score as gradual only because the cut is near.
                yield from self._gradual_transition(run[:-2])
                yield Transition(time)
                run = []
            elif gradual >= self.gradual_threshold / 2 and len(run) < _LONGEST_CORE:
                run.append((time, gradual))
            elif run:
                yield from self._gradual_transition(run)
                run = []
        yield from self._gradual_transition(run)

    def _gradual_transition(self, run: list[tuple[float, float]]) -> Iterator[Transition]:
        """The transition that a run of (time, probability) marks, if its peak reaches the threshold."""
        if run and max(probability for _, probability in run) >= self.gradual_threshold:
            total = sum(probability for _, probability in run)
            middle = sum(time * probability for time, probability in run) / total
            half = (len(run) / CORE / 2 + 1) / RATE
            yield Transition(middle - half, middle + half)


def probabilities(rows: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Run the network, and return the probabilities of a cut and of a gradual transition.

    There is a row for each row of signals but `sum(DILATIONS)` at either end.
    """

    def layer(number: int, inputs: Floats) -> Floats:
        return inputs @ weights[f"matrix{number}"] + weights[f"bias{number}"]

    state = np.maximum(layer(0, (rows - weights["mean"]) / weights["spread"]), 0)
    for number, step in enumerate(DILATIONS, 1):
        now = state[step:-step]
        state = now + np.maximum(layer(number, np.hstack([state[: -2 * step], now, state[2 * step :]])), 0)
    return 0.5 + 0.5 * np.tanh(layer(len(DILATIONS) + 1, state) / 2)


def _either_side(
    transition: Transition, ticks: Sequence[Tick]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The last thumbnail before the transition, and the first after it."""
    end = transition.end or transition.start
    before = next((tick for tick in reversed(ticks) if tick.time < transition.start), ticks[0])
    after = next((tick for tick in ticks if tick.time >= end), ticks[-1])
    return before.thumbnail, after.thumbnail


def _backdrop_cuts(thumbnails: NDArray[np.uint8]) -> Mask:
    """The cuts from one plain backdrop to another, which the network takes for a change of light."""
    pixels = thumbnails[:, :, 2::6, 2::6].reshape(len(thumbnails), 3, -1).astype(np.int16)
    backdrops = np.sort(pixels)[:, :, pixels.shape[2] // 2]
    plain = (np.abs(pixels - backdrops[:, :, None]).max(axis=1) <= 4).mean(axis=1) > 0.6
    steps = np.abs(np.diff(backdrops, axis=0, prepend=backdrops[:1])).max(axis=1)
    unsettled_nearby = np.convolve(~plain | (steps > 2), np.ones(7), "same")
    return plain & (steps > 12) & (unsettled_nearby == 1)


def _resample(frames: Iterator[Frame]) -> Iterator[Tick]:
    """The frames resampled, so that the network sees every frame rate alike."""
    count, thumbnail, largest_change, changed_at = 0, None, -1, 0.0
    for frame in frames:
        due = math.ceil(frame.time * RATE - 0.3)
        if thumbnail is not None and due > count:
            yield Tick(thumbnail, changed_at)
            # Past the delay, more copies of a held picture would change nothing.
            yield from (
                Tick(thumbnail, number / RATE) for number in range(count + 1, min(due, count + _DELAY))
            )
            count, largest_change = due, -1
        change = 0 if thumbnail is None else int(np.abs(frame.thumbnail.astype(np.int16) - thumbnail).sum())
        if change > largest_change:
            largest_change, changed_at = change, frame.time
        thumbnail = frame.thumbnail
    if thumbnail is not None:
        yield Tick(thumbnail, changed_at)


def _classify(ticks: Iterator[Tick]) -> Iterator[tuple[float, float, float]]:
    """Each tick's time and its two probabilities. The first and last ticks are repeated as padding."""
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
        if np.ptp(thumbnails, axis=0).max() <= _STILL_LEVELS:  # spares the network a camera on an empty room
            predicted: Floats = np.zeros((len(window) - 2 * _CONTEXT, 2))
        else:
            predicted = probabilities(signals(thumbnails), weights)
            predicted[_backdrop_cuts(thumbnails)[_CONTEXT:-_CONTEXT], 0] = 1
        for tick, (cut, gradual) in zip(window[_CONTEXT:-_CONTEXT], predicted.tolist(), strict=True):
            yield tick.time, cut, gradual
        window = [] if ended else window[_BATCH:]
