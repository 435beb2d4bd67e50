"""Finds a video's shots and keyframes in one decode."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path

from vidtag.core.analysis import Timeline
from vidtag.core.arrays import Image
from vidtag.core.clock import shifted, shifted_keyframes, shifted_shots
from vidtag.core.frame import Frame, Transition
from vidtag.core.result import Keyframe, Shot
from vidtag.plugins.checked import CheckedDetector
from vidtag.support.producer import iterate_in_thread
from vidtag.support.progress import log, progress
from vidtag.video.container import open_video
from vidtag.video.decoding import Decoder, FrameSelection
from vidtag.video.keyframes import KeyframeSelector
from vidtag.video.pictures import without_bars
from vidtag.video.sampling import SAMPLED_FRAMES, Sampler
from vidtag.video.shared_decode import SharedDecode


@dataclass
class Scan:
    """An iterable over the keyframes' pictures, in time order. Afterwards, `timeline` is set."""

    path: Path
    detector: CheckedDetector
    fast: bool = False
    shared: SharedDecode | None = None
    """Where a text source may ask for pictures from this decode."""
    timeline: Timeline = field(init=False, repr=False)
    unsure_starts: set[float] = field(init=False, repr=False)
    """The starts of the stretches whose content may have changed earlier or later."""

    def __iter__(self) -> Iterator[Image]:
        return iterate_in_thread(self._run)

    def _run(self, emit: Callable[[Image | None], None]) -> None:
        selection: FrameSelection = "reference" if self.detector.skips_frames else "all"
        if self.fast:
            selection = "intra"
        if self.shared and selection != SAMPLED_FRAMES:
            self.shared.close()
        delay, check_cancelled = self.detector.delay, partial(emit, None)
        with open_video(self.path) as container:
            decoder = Decoder(container, self.path, selection)
            selector = KeyframeSelector(delay, decoder.pixels, lambda picture: emit(without_bars(picture)))
            with progress("Watching the video", decoder.header_duration or None) as advance:

                def observed_frames() -> Iterator[Frame]:
                    reported = 0.0
                    for frame in _sharing(decoder, self.shared, check_cancelled):
                        check_cancelled()
                        selector.add_frame(frame)
                        if frame.time > reported + 1:
                            advance(frame.time - reported)
                            reported = frame.time
                        yield frame

                frames = observed_frames()
                boundaries = _forward_transitions(self.detector.detect(frames), selector)
                for _ in frames:  # A detector may stop early.
                    pass
        selector.finish(decoder.duration)
        self.timeline = _timeline(decoder, boundaries, selector.stretches)
        self.unsure_starts = {shifted(time, decoder.picture_start) for time in selector.unsure_starts}


def _sharing(
    decoder: Decoder, shared: SharedDecode | None, check_cancelled: Callable[[], None]
) -> Iterator[Frame]:
    """The decoder's frames. On the way, a text source is sent the pictures that it asks for."""
    sampling = shared and shared.await_sampling(check_cancelled)
    if not (shared and sampling):
        yield from decoder
        return
    sampler = Sampler(decoder, sampling)
    for frame in decoder:
        shared.send(sampler.due(), check_cancelled)
        yield frame
    shared.send(sampler.rest(), check_cancelled)
    shared.close(is_complete=True)


def _forward_transitions(transitions: Iterable[Transition], selector: KeyframeSelector) -> set[float]:
    """Give each transition to the selector as soon as it is known, and return the shot boundaries."""
    boundaries, lateness = set(), 0.0
    for transition in transitions:
        boundaries.add(transition.boundary)
        if transition.boundary > selector.placed_until:
            selector.add_transition(transition)
        elif transition.boundary > 0:
            lateness = max(lateness, selector.placed_until - transition.boundary + 1)
    if lateness:
        log.warning(
            "The shot detector reported transitions after their keyframes were chosen, so some shots may "
            f"lack one. Its `delay` must be {lateness:.0f} s longer."
        )
    return boundaries


def _timeline(
    decoder: Decoder, boundaries: set[float], stretches: list[tuple[float, float, float]]
) -> Timeline:
    """The shots and keyframes on the player's clock. The arguments' times count from the first frame."""
    duration = decoder.duration
    starts = [0.0, *sorted(time for time in boundaries if 0 < time < duration)]
    shots = tuple(Shot(start, end) for start, end in pairwise([*starts, duration]))
    keyframes = []
    for time, start, end in stretches:
        shot = bisect_right(starts, time) - 1
        keyframes.append(Keyframe(time, max(start, shots[shot].start), min(end, shots[shot].end), shot))
    width, height = decoder.size or (None, None)
    return Timeline(
        duration=shifted(duration, decoder.picture_start),
        shots=shifted_shots(shots, decoder.picture_start),
        keyframes=shifted_keyframes(keyframes, decoder.picture_start),
        frame_rate=decoder.frame_rate,
        width=width,
        height=height,
        timecode=decoder.timecode,
        damage=decoder.damage,
        picture_start=decoder.picture_start,
    )
