"""Edits real clips and photos together at random, with transitions of known position.

Shots get camera moves, passing objects, captions, flashes and strobes, none of which is a transition.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT = 96, 54


@dataclass
class Take:
    """RGB frames without a transition. A photo is a take of one frame."""

    frames: np.ndarray
    rate: float
    source: str


def split_videos(folder: Path) -> tuple[list[Path], list[Path]]:
    """The videos to fit on, and those to test on. Videos with labelled boundaries are in neither list."""
    names = json.loads((folder / "truth.json").read_bytes())
    labelled = json.loads((folder / "boundaries.json").read_bytes())
    videos = [folder / name for name in sorted(names) if name not in labelled]
    return [v for n, v in enumerate(videos) if n % 4 != 3], videos[3::4]


def read_takes(path: Path) -> list[Take]:
    """The runs of a video between sudden changes, away from fades."""
    with av.open(path) as container:
        rate = float(container.streams.video[0].guessed_rate)
        sampled = (
            frame.to_ndarray(
                width=2 * WIDTH, height=2 * HEIGHT, format="rgb24", interpolation="POINT", threads=1
            )
            for frame in container.decode(video=0)
        )
        frames = np.array([cv2.resize(f, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for f in sampled])
    small = frames[:, ::2, ::2].astype(np.int16)
    change = np.abs(np.diff(small, axis=0, prepend=small[:1])).mean(axis=(1, 2, 3))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(change, 4), 9)
    sudden = change > 1.7 * np.sort(windows)[:, -3] + 3
    faded = np.convolve(small.std(axis=(1, 2)).max(axis=1) < 5, np.ones(int(1.2 * rate) | 1), "same") > 0
    edges = [0, *np.flatnonzero(sudden | faded), len(frames)]
    return [Take(frames[a + 1 : b], rate, path.name) for a, b in pairwise(edges) if b - a > 0.6 * rate]


def read_photo(path: Path) -> Take:
    photo = cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), (128, 96), interpolation=cv2.INTER_AREA)
    return Take(photo[None], 1, path.name)


def encode(frames: np.ndarray, rate: int, path: Path) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "faster", "crf": "26", "threads": "1"})
        stream.width, stream.height = 2 * WIDTH, 2 * HEIGHT
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


class Editor:
    def __init__(self, takes: list[Take], photos: list[Take], rate: float, seed: int) -> None:
        self.takes, self.photos, self.rate = takes, photos, rate
        self.random = np.random.default_rng(seed)
        weights = np.sqrt([len(take.frames) / take.rate for take in takes])
        self.weights = weights / weights.sum()

    def edit(self, seconds: float) -> tuple[np.ndarray, list[int], list[tuple[int, int]]]:
        """RGB frames, the first frame after each cut, and the first and last of each gradual change."""
        pace, burst = self.random.choice([0.4, 1.2, 2.5, 4], p=[0.12, 0.33, 0.35, 0.2]), []
        softness = self.random.choice([0.15, 0.45, 0.85])
        frames, cuts, gradual, take, lead = [], [], [], None, 0
        while len(frames) < seconds * self.rate:
            if not burst and self._chance(0.035):
                beat = self._spread(0.08, 0.3)
                burst = list(beat * self.random.lognormal(0, 0.2, self.random.integers(2, 14)))
            body = self._frames(burst.pop() if burst else pace * self.random.lognormal(0, 0.6))
            soft = body >= 0.25 * self.rate and self._chance(softness)
            tail = max(2, self._frames(self._spread(0.15, 2.2))) if soft else 0
            take = self._next_take(take)
            shot = list(self._shot(take, lead + body + tail))
            if lead:
                gradual.append((len(frames) - lead, len(frames) - 1))
                frames[-lead:] = self._blend(np.array(frames[-lead:]), np.array(shot[:lead]))
            elif frames:
                cuts.append(len(frames))
            frames += shot[lead:]
            lead = tail
        return self._broadcast(np.array(frames)), cuts, gradual

    def _next_take(self, last: Take | None) -> Take:
        if last and self._chance(0.04) and last.source:
            return Take(np.full((1, HEIGHT, WIDTH, 3), 255 * self._chance(0.2), np.uint8), 1, "")
        related = [take for take in self.takes if last and take.source == last.source]
        if len(related) > 1 and self._chance(0.45):
            return self._pick([take for take in related if take is not last])
        if self.photos and self._chance(0.35):
            return self._pick(self.photos)
        take = self.takes[self.random.choice(len(self.takes), p=self.weights)]
        return self._next_take(last) if take is last else take

    def _shot(self, take: Take, count: int) -> np.ndarray:
        """The take, played to and fro if it is too short."""
        speed = self._spread(0.4, 2.2) if self._chance(0.4) else 1
        steps = np.arange(count) * speed * take.rate / self.rate + self.random.integers(len(take.frames))
        last = max(len(take.frames) - 1, 1)
        numbers = np.minimum(last - np.abs(steps.astype(int) % (2 * last) - last), len(take.frames) - 1)
        shot = self._filmed(take.frames[numbers], self._chance(0.75 if len(take.frames) == 1 else 0.3))
        if not take.source:
            return shot
        for chance, effect in [
            (0.4 if len(take.frames) == 1 else 0.1, self._passing_object),
            (0.3, self._graded),
            (0.12, self._relit),
            (0.12, self._captioned),
            (0.15, self._flashed),
        ]:
            if self._chance(chance):
                shot = effect(shot)
        return shot.clip(0, 255)

    def _filmed(self, frames: np.ndarray, moving: bool) -> np.ndarray:
        """Through a camera that may pan, zoom, shake and lose focus."""
        count, height, width = frames.shape[:3]
        zoom = self._spread(1, 1.6) if moving or self._chance(0.3) else 1
        path = np.zeros((count, 3))
        if moving:
            wander = cv2.GaussianBlur(self.random.normal(size=(count, 3)), (1, 0), 0, sigmaY=self.rate / 4)
            velocity = (self.random.normal(size=3) + 6 * self._chance(0.5) * wander) * [1, 0.4, 0.006]
            path = np.cumsum(velocity, axis=0) * self._spread(1, 70) / self.rate
            path[:, :2] += self._chance(0.2) * self.random.normal(0, self._spread(0.2, 1.5), (count, 2))
        mirror, filmed = self.random.choice([-1, 1]), []
        for frame, (x, y, closer) in zip(frames, path - path.mean(axis=0), strict=True):
            scale = zoom * WIDTH / width * np.exp(np.clip(closer, -0.5, 0.9))
            left, top = (
                (WIDTH - 1 - mirror * scale * (width - 1)) / 2,
                (HEIGHT - 1 - scale * (height - 1)) / 2,
            )
            matrix = np.array([[mirror * scale, 0, left + x], [0, scale, top + y]])
            filmed.append(cv2.warpAffine(frame, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT))
        if self._chance(0.06):
            blurs = 0.1 + self._spread(1, 4) * self._ramp(count, self._spread(0.3, 1.5))
            filmed = [cv2.GaussianBlur(f, (0, 0), blur) for f, blur in zip(filmed, blurs, strict=True)]
        return np.array(filmed, np.float32)

    def _passing_object(self, shot: np.ndarray) -> np.ndarray:
        texture = cv2.resize(self._pick(self.photos or self.takes).frames[0], (WIDTH, HEIGHT))
        rows, columns = np.ogrid[:HEIGHT, :WIDTH]
        across, up, level = self._spread(6, 36), self._spread(10, 60), self.random.uniform(0, HEIGHT)
        speed = self.random.choice([-1, 1]) * self._spread(10, 220) / self.rate
        for number, frame in enumerate(shot, -self.random.integers(len(shot))):
            x = WIDTH / 2 + speed * number
            inside = ((columns - x) / across) ** 2 + ((rows - level) / up) ** 2 < 1
            frame[inside] = np.roll(texture, int(x), axis=1)[inside]
        return shot

    def _graded(self, shot: np.ndarray) -> np.ndarray:
        contrast = self._spread(0.25, 1.2)
        return shot * contrast + self._chance(0.4) * self.random.uniform(0, 200 * abs(1 - contrast))

    def _relit(self, shot: np.ndarray) -> np.ndarray:
        gain = self._spread(0.55, 1.7) * self.random.normal(1, 0.1, 3) - 1
        change = self._ramp(len(shot), self._spread(0.05, 1.5))[:, None, None, None]
        return shot * (1 + change * gain).astype(np.float32)

    def _captioned(self, shot: np.ndarray) -> np.ndarray:
        rows, columns = self._box(0.35, 0.9)
        patch = shot[:, rows, columns]
        text = self.random.uniform(0, 255, 3) + self.random.normal(0, 40, (*patch.shape[1:3], 1))
        patch += self._ramp(len(shot), self._spread(0.02, 0.8))[:, None, None, None] * (text - patch)
        return shot

    def _flashed(self, shot: np.ndarray) -> np.ndarray:
        """One flash or a strobe, at a distance from the shot's ends."""
        margin, length = self._frames(0.15), self._frames(self._spread(0.03, 0.16))
        gap = length + self._frames(self._spread(0.05, 0.6)) if self._chance(0.5) else len(shot)
        reach = cv2.resize(self.random.uniform(0.3, 1, (2, 3)), (WIDTH, HEIGHT))[..., None]
        light = reach * self._spread(0.3, 1.5) * (self.random.uniform(0, 1, 3) if self._chance(0.3) else 1)
        dark, gain = self._chance(0.12), self.random.uniform(0, 2.5)
        for start in range(
            margin + self.random.integers(len(shot) // 2 + 1), len(shot) - margin - length, gap
        ):
            lit = shot[start : start + length]
            lit[:] = lit * 0.2 if dark else lit + light * (gain * lit + 60 * (2.5 - gain))
        return shot

    def _blend(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        share = np.linspace(0, 1, len(old) + 2, dtype=np.float32)[1:-1, None, None, None]
        if self._chance(0.3):
            share = share * share * (3 - 2 * share)
        kind = self.random.choice(["dissolve", "additive", "fade", "wipe"], p=[0.66, 0.06, 0.18, 0.1])
        if kind == "fade" and len(old) >= 0.3 * self.rate and old.std() and new.std():
            colour, steepness = 255 * self._chance(0.25), self.random.uniform(2, 2.8)
            visible = np.clip(1 - steepness * np.minimum(share, 1 - share), 0, 1)
            return colour + visible * (np.where(share < 0.5, old, new) - colour)
        if kind == "wipe":
            rows, columns = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
            order = self._pick(
                [columns + 0 * rows, rows + 0 * columns, rows + columns, np.hypot(rows, columns)]
            )
            order = order * self.random.choice([-1, 1])
            order, edge = (order - order.min()) / np.ptp(order), self._spread(0.02, 0.6)
            share = np.clip((share * (1 + edge) - order[..., None]) / edge, 0, 1).astype(np.float32)
        if kind == "additive":
            return np.minimum(old * np.minimum(2 - 2 * share, 1) + new * np.minimum(2 * share, 1), 255)
        return old + share * (new - old)

    def _broadcast(self, frames: np.ndarray) -> np.ndarray:
        """With what stays through the cuts: bars, a logo or a ticker, and a shared colour cast."""
        if self._chance(0.2):
            grey = frames.mean(axis=3, keepdims=True)
            frames = grey + self.random.uniform(0, 0.5) * (frames - grey)
        if self._chance(0.25):
            frames[:, *self._box(0.2, 0.8)] = self.random.uniform(0, 255, 3)
        if self._chance(0.15):
            frames[:, :7] = frames[:, -7:] = 0
        elif self._chance(0.15):
            bar = self.random.choice([12, 32])
            frames[:, :, :bar] = frames[:, :, -bar:] = 0
        return frames.clip(0, 255).astype(np.uint8)

    def _box(self, tallest: float, widest: float) -> tuple[slice, slice]:
        height, width = int(HEIGHT * self._spread(0.08, tallest)), int(WIDTH * self._spread(0.15, widest))
        top, left = self.random.integers([HEIGHT - height, WIDTH - width])
        return slice(top, top + height), slice(left, left + width)

    def _ramp(self, count: int, seconds: float) -> np.ndarray:
        """From 0 to 1, or back, somewhere in the shot."""
        ramp = np.clip((np.arange(count) - self.random.integers(count)) / (seconds * self.rate), 0, 1)
        return ramp if self._chance(0.5) else ramp[::-1]

    def _frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.rate))

    def _spread(self, low: float, high: float) -> float:
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def _chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def _pick(self, items: list):
        return items[self.random.integers(len(items))]
