"""Makes single takes in which an object from COCO is in the picture at known times.

The backgrounds are real shots, played to and fro, and strips of photos that the camera pans across.
The two splits share no video and no photo.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import av
import cv2
import numpy as np

from vidtag import Footage, Settings
from vidtag.plugins.engine import Engine
from vidtag.video.scan import Scan

WIDTH, HEIGHT, RATE, SECONDS = 384, 216, 12, 18
SPLITS = ("tune", "report")
AREAS = (0.05, 0.12, 0.25)
"""Of the object's box, as a share of the picture."""
CASES = [
    *product(["static"], ["one second", "one second", "crosses", "stays"]),
    *product(["hand-held", "moving"], ["crosses", "stays"]),
    *product(["pan"], ["stands", "stands"]),
]
"""Each is a kind of background, and what the object does."""
REPEATS = 3
CLASSES = {
    *("airplane", "bus", "motorcycle", "train", "fire hydrant", "stop sign", "clock", "teddy bear"),
    *("cat", "cow", "elephant", "giraffe", "sheep", "zebra", "banana", "broccoli", "pizza", "laptop"),
    *("horse", "dog", "cake", "truck", "umbrella", "bench"),
}
TIMES = np.arange(SECONDS * RATE) / RATE


@dataclass
class Thing:
    name: str
    pixels: np.ndarray
    opacity: np.ndarray


def generate(videos: Path, coco: Path, split: str, folder: Path) -> None:
    """Writes the takes, and `takes.json`, which has the share of the object that each frame shows."""
    part = SPLITS.index(split)
    photos = [json.loads(line) for line in (coco / "labels.jsonl").read_text().splitlines()][part::2]
    shots = real_shots(
        [videos / name for name in sorted(json.loads((videos / "truth.json").read_bytes()))][part::2]
    )
    maker, truth = Maker(shots, coco, photos, seed=part), {}
    folder.mkdir(parents=True, exist_ok=True)
    for number, (_, (background, action), area) in enumerate(product(range(REPEATS), CASES, AREAS)):
        thing = maker.thing(area)
        frames, shown = maker.take(background, action, thing)
        encode(frames, folder / f"{number}.mp4")
        about = {"tag": thing.name, "background": background, "action": action, "area": area}
        truth[f"{number}.mp4"] = about | {"shown": shown.round(3).tolist()}
    (folder / "takes.json").write_text(json.dumps(truth))


def real_shots(paths: list[Path]) -> list[np.ndarray]:
    """Up to six seconds from each of the videos' longest shots, the calmest first."""
    detector, shots = Engine(Settings()).build("detector", "transitions"), []
    for path in paths:
        scan, footage = Scan(path, detector), Footage(path)
        for _ in scan:
            pass
        for shot in sorted(scan.timeline.shots, key=lambda shot: shot.start - shot.end)[:4]:
            times = np.arange(shot.start + 0.5, min(shot.end - 0.5, shot.start + 6.5), 1 / RATE)
            if len(times) >= 1.5 * RATE:
                shots.append(np.array([filling(picture) for picture in footage.pictures(times.tolist())]))
    lit = [shot for shot in shots if np.median(shot[:, ::8, ::8], axis=(1, 2, 3)).min() > 30]
    return sorted(lit, key=lambda shot: np.mean(shot[::3, ::4, ::4].std(axis=0).max(axis=2) > 8))


class Maker:
    def __init__(self, shots: list[np.ndarray], coco: Path, photos: list[dict], seed: int) -> None:
        self.calm, self.moving = shots[: len(shots) // 3], shots[len(shots) // 2 :]
        self.coco, self.random = coco, np.random.default_rng(seed)
        self.scenery = [photo for photo in photos if set(photo["things"]) <= {"person"}]
        self.objects = [
            (photo, box) for photo in photos for box in photo.get("boxes", ()) if is_subject(box, photo)
        ]

    def thing(self, area: float) -> Thing:
        """An object's box with its corners rounded off, as the labels have no outlines."""
        photo, (left, top, right, bottom, name) = self._pick(self.objects)
        pixels = self._photo(photo)
        height, width = pixels.shape[:2]
        pixels = pixels[int(top * height) : int(bottom * height), int(left * width) : int(right * width)]
        scale = min((area * WIDTH * HEIGHT / pixels[..., 0].size) ** 0.5, 0.9 * HEIGHT / len(pixels))
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        down, across = np.ogrid[-1 : 1 : pixels.shape[0] * 1j, -1 : 1 : pixels.shape[1] * 1j]
        opacity = np.clip(4 * (1 - np.abs(down) ** 3 - np.abs(across) ** 3), 0, 1)
        return Thing(name, pixels, opacity[..., None].astype(np.float32))

    def take(self, background: str, action: str, thing: Thing) -> tuple[Iterator[np.ndarray], np.ndarray]:
        """The frames, and the share of the thing's width that is in each."""
        height, width = thing.pixels.shape[:2]
        frames, lefts = (
            self._pan(width) if background == "pan" else (self._shot(background), self._path(action, width))
        )
        top, shaking = self.random.integers(HEIGHT - height), background == "hand-held"
        shifts = np.column_stack([self._wander(0.4), self._wander(0.4)]) * 5 * shaking
        gains = np.exp(self._wander(1.5) * self.random.choice([0, 0.2]))
        mirrored = self.random.random() < 0.5

        def filmed() -> Iterator[np.ndarray]:
            for frame, left, (x, y), gain in zip(frames, lefts, shifts, gains, strict=True):
                frame = cv2.warpAffine(
                    frame, np.array([[1, 0, x], [0, 1, y]]), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT
                )
                paste(frame, thing, round(WIDTH - width - left if mirrored else left), top)
                yield cv2.convertScaleAbs(frame, alpha=gain)

        return filmed(), np.clip(np.minimum(lefts + width, WIDTH - lefts) / width, 0, 1)

    def _shot(self, background: str) -> Iterator[np.ndarray]:
        shot = self._pick(self.moving if background == "moving" else self.calm)
        last = len(shot) - 1
        return (shot[last - abs(number % (2 * last) - last)] for number in range(len(TIMES)))

    def _path(self, action: str, width: int) -> np.ndarray:
        """Where the thing's left edge is in each frame. It comes once in each half of the take."""
        lefts = np.full(len(TIMES), -float(width))
        for earliest in (2, SECONDS / 2 + 1):
            start, place = earliest + self.random.uniform(0, 2), self.random.uniform(0, (WIDTH - width) / 2)
            if action == "crosses":
                times, places = [0, self.random.uniform(2, 4.5)], [-width, WIDTH]
            else:
                length, moving = (
                    (1.1, 0.25) if action == "one second" else self.random.uniform([3, 0.5], [4.5, 1.2])
                )
                times, places = [0, moving, length - moving, length], [-width, place, place, -width]
            during = (start <= TIMES) & (start + times[-1] > TIMES)
            lefts[during] = np.interp(TIMES[during] - start, times, places)
        return lefts

    def _pan(self, width: int) -> tuple[Iterator[np.ndarray], np.ndarray]:
        """A pan across photos that are blended into one, and the left edge of a thing that stands in them."""
        speed = (WIDTH + width) / self.random.uniform(7, 11)
        strip, ramp = filling(self._photo(self._pick(self.scenery))), np.linspace(0, 1, 96)[:, None]
        while strip.shape[1] <= WIDTH + speed * SECONDS:
            photo = filling(self._photo(self._pick(self.scenery)))
            seam = (1 - ramp) * strip[:, -len(ramp) :] + ramp * photo[:, : len(ramp)]
            strip = np.hstack([strip[:, : -len(ramp)], seam.astype(np.uint8), photo[:, len(ramp) :]])
        offsets = np.round(speed * TIMES).astype(int)
        place = WIDTH + speed * self.random.uniform(2.5, 5)
        return (strip[:, offset : offset + WIDTH] for offset in offsets), place - offsets

    def _wander(self, seconds: float) -> np.ndarray:
        """Smooth noise with a spread of 1."""
        noise = cv2.GaussianBlur(self.random.normal(size=(len(TIMES), 1)), (1, 0), 0, sigmaY=seconds * RATE)
        return ((noise - noise.mean()) / noise.std()).ravel()

    def _photo(self, photo: dict) -> np.ndarray:
        return cv2.imread(str(self.coco / photo["file"]), cv2.IMREAD_COLOR_RGB)

    def _pick(self, items: list):
        return items[self.random.integers(len(items))]


def is_subject(box: list, photo: dict) -> bool:
    """Whether the object is whole and large, and most of the photo's captions name it."""
    left, top, right, bottom, name = box
    is_whole = min(left, top) > 0.01 and max(right, bottom) < 0.99
    is_large = min(right - left, bottom - top) > 0.25
    is_named = sum(name in caption.lower() for caption in photo.get("captions", ())) >= 3
    return name in CLASSES and is_whole and is_large and is_named


def filling(picture: np.ndarray) -> np.ndarray:
    """The middle of the picture, scaled to fill a frame."""
    height, width = picture.shape[:2]
    scale = max(WIDTH / width, HEIGHT / height)
    left, top = int(width - WIDTH / scale) // 2, int(height - HEIGHT / scale) // 2
    middle = picture[top : height - top, left : width - left]
    return cv2.resize(middle, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def paste(frame: np.ndarray, thing: Thing, left: int, top: int) -> None:
    height, width = thing.pixels.shape[:2]
    if -width < left < WIDTH:
        place = frame[top : top + height, max(left, 0) : left + width]
        columns = slice(max(-left, 0), max(-left, 0) + place.shape[1])
        opacity = thing.opacity[:, columns]
        place[:] = opacity * thing.pixels[:, columns] + (1 - opacity) * place


def encode(frames: Iterator[np.ndarray], path: Path) -> None:
    with av.open(path, "w") as container:
        options = {"preset": "superfast", "crf": "25", "g": str(4 * RATE), "threads": "1"}
        stream = container.add_stream("libx264", RATE, options)
        stream.width, stream.height = WIDTH, HEIGHT
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
