# /// script
# dependencies = ["av", "pillow", "scikit-image", "scikit-learn"]
# ///
"""Make sample.mp4 by panning over photos that two Python packages ship. README.md credits them."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import av
from PIL import Image

WIDTH, HEIGHT, RATE, SHOT_SECONDS = 640, 360, 25, 4
PHOTOS = [
    ("scikit-image", "skimage/data/chelsea.png"),
    ("scikit-learn", "sklearn/datasets/images/china.jpg"),
    ("scikit-image", "skimage/data/coffee.png"),
    ("scikit-image", "skimage/data/rocket.jpg"),
    ("scikit-learn", "sklearn/datasets/images/flower.jpg"),
    ("scikit-image", "skimage/data/hubble_deep_field.jpg"),
]


def shot(photo: Image.Image, zoom_in: bool) -> Iterator[Image.Image]:
    frames = SHOT_SECONDS * RATE
    for frame in range(frames):
        closeness = frame / frames if zoom_in else 1 - frame / frames
        width = photo.width * (1 - 0.08 * closeness)
        height = width * HEIGHT / WIDTH
        left, top = (photo.width - width) * 0.3, (photo.height - height) / 2
        yield photo.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS, (left, top, left + width, top + height))


def main() -> None:
    with av.open(Path(__file__).with_name("sample.mp4"), "w", options={"movflags": "faststart"}) as video:
        stream = video.add_stream("libx264", RATE, {"crf": "24", "g": str(SHOT_SECONDS * RATE)})
        stream.width, stream.height, stream.pix_fmt, stream.thread_count = WIDTH, HEIGHT, "yuv420p", 1
        for number, (package, file) in enumerate(PHOTOS):
            photo = Image.open(str(distribution(package).locate_file(file))).convert("RGB")
            for picture in shot(photo, zoom_in=number % 2 == 0):
                video.mux(stream.encode(av.VideoFrame.from_image(picture)))
        video.mux(stream.encode())


if __name__ == "__main__":
    main()
