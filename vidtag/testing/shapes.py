"""Made-up pictures, videos and labelled folders. Each picture shows one coloured shape, which is its tag."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from vidtag.core.arrays import Image
from vidtag.exporting.sheets import write_sheet
from vidtag.support.files import PathLike

SHAPES = ("red circle", "blue square", "green triangle", "yellow hexagon")
SHOT_SECONDS = 2
RATE = 10
SIZE = (160, 96)
_SIDES = {"circle": 60, "square": 4, "triangle": 3, "hexagon": 6}


def picture(shape: str, seed: int = 0) -> Image:
    """One of `SHAPES` on a mottled grey ground. The seed moves it, and changes the ground."""
    random = np.random.default_rng([seed, SHAPES.index(shape)])
    ground = random.integers(60, 220, (3, 4), dtype=np.uint8)
    canvas = Pillow.fromarray(ground).resize(SIZE, Pillow.Resampling.BICUBIC).convert("RGB")
    colour, outline = shape.split()
    x, y, radius = random.integers((50, 44, 34), (110, 52, 44)).tolist()
    ImageDraw.Draw(canvas).regular_polygon((x, y, radius), _SIDES[outline], fill=colour)
    return np.array(canvas)


def write_video(
    path: PathLike, shapes: Sequence[str] = SHAPES[:3], seconds: float = SHOT_SECONDS, seed: int = 0
) -> Path:
    """Write a video that shows each shape for so many seconds, with cuts between them."""
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "threads": "1"})
        stream.width, stream.height = SIZE
        for shape in shapes:
            still = picture(shape, seed)
            for _ in range(round(seconds * RATE)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(still, "rgb24")))
        container.mux(stream.encode())
    return Path(path)


def write_photos(folder: PathLike, each: int = 6) -> Path:
    """Write a tagged photo folder with so many photos of each shape, for `--photos`."""
    folder = Path(folder)
    folder.mkdir(parents=True)
    rows: list[list[str]] = []
    for shape in SHAPES:
        for number in range(each):
            name = f"{shape} {number}.jpg"
            Pillow.fromarray(picture(shape, 1000 + number)).save(folder / name)
            rows.append([name, shape, f"owner {len(rows)}"])
    write_sheet(folder / "tags.csv", ["file", "tags", "owner"], rows)
    return folder


def write_dataset(folder: PathLike, videos: int = 6) -> Path:
    """Write a new folder for `vidtag evaluate`: videos, their truth.csv, and tagged photos in `photos`.

    A video is tagged with all four shapes, and shows three.
    """
    folder = Path(folder)
    folder.mkdir(parents=True)
    write_photos(folder / "photos")
    rows: list[list[str | float | None]] = []
    for number in range(videos):
        *shown, absent = np.roll(SHAPES, -number).tolist()
        name = write_video(folder / f"clip{number}.mp4", shown, seed=number).name
        rows += [[name, shape, n * SHOT_SECONDS, (n + 1) * SHOT_SECONDS] for n, shape in enumerate(shown)]
        rows.append([name, absent, None, None])
    write_sheet(folder / "truth.csv", ["video", "tag", "start", "end"], rows)
    return folder
