"""A video's pictures at even steps, for the text sources."""

from collections.abc import Iterator
from pathlib import Path

from vidtag.core.arrays import Image
from vidtag.video.container import open_video
from vidtag.video.decoding import Decoder, FrameSelection, ShownFrame
from vidtag.video.shared_decode import Sample, Sampling, offered_decode

SAMPLED_FRAMES: FrameSelection = "reference"
"""Only a scan that decodes these is shared, so a source gets the same pictures with it as without."""

_ROUNDING = 0.0005
"""Frame times are rounded to the millisecond."""


def sample_pictures(path: Path, rate: float, resolution: int) -> Iterator[Sample]:
    """The picture on screen at every `1 / rate` seconds: its time, the next one's, and its pixels.

    Each is upright, read-only RGB, of one size, and at most `resolution` on its shorter side. A held frame is
    given again as the same array. The last picture ends when the video does.
    """
    if not (rate > 0 and resolution > 0):
        raise ValueError("rate and resolution must be above 0")
    sampling, shared = Sampling(rate, resolution), offered_decode.get()
    alone = _decoded_alone(path, sampling)
    return shared.samples(sampling, alone) if shared and shared.path == path else alone


def _decoded_alone(path: Path, sampling: Sampling) -> Iterator[Sample]:
    with open_video(path) as container:
        decoder = Decoder(container, path, SAMPLED_FRAMES)
        sampler = Sampler(decoder, sampling)
        for _ in decoder:
            yield from sampler.due()
    yield from sampler.rest()


class Sampler:
    """Follows a decoder that someone else drives. Read `due` after each frame, and `rest` after the last."""

    def __init__(self, decoder: Decoder, sampling: Sampling) -> None:
        self._decoder, self._sampling = decoder, sampling
        self._shown: ShownFrame | None = None
        self._count = 0
        self._pending: tuple[float, Image] | None = None
        """The latest sample, whose end is not yet known."""

    def due(self) -> Iterator[Sample]:
        latest = self._decoder.latest
        if self._shown and latest and latest is not self._shown:
            yield from self._samples(self._shown, until=latest.time)
        self._shown = latest

    def rest(self) -> Iterator[Sample]:
        end = self._decoder.picture_start + self._decoder.duration
        if self._shown:
            yield from self._samples(self._shown, until=end)
        if self._pending:
            yield self._pending[0], end, self._pending[1]

    def _samples(self, shown: ShownFrame, until: float) -> Iterator[Sample]:
        picture = None
        while (time := self._count / self._sampling.rate) < until - _ROUNDING:
            if picture is None:
                picture = self._render(shown)
            if self._pending:
                yield self._pending[0], time, self._pending[1]
            self._pending = time, picture
            self._count += 1

    def _render(self, shown: ShownFrame) -> Image:
        assert self._decoder.size
        scale = min(1, self._sampling.resolution / min(self._decoder.size))
        width, height = (max(1, round(side * scale)) for side in self._decoder.size)
        picture = shown.render(width, height)
        picture.flags.writeable = False  # It may share its memory with a frame that becomes a keyframe.
        return picture
