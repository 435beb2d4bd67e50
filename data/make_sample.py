# /// script
# dependencies = ["av", "huggingface-hub", "pillow", "piper-tts", "scikit-image", "scikit-learn"]
# ///
"""Make sample.mp4 from photos that two Python packages ship and a synthetic voice. README.md credits them."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont
from piper import PiperVoice

WIDTH, HEIGHT, RATE, SHOT_SECONDS = 640, 360, 25, 4
PHOTOS = [
    ("scikit-image", "skimage/data/chelsea.png"),
    ("scikit-learn", "sklearn/datasets/images/china.jpg"),
    ("scikit-image", "skimage/data/coffee.png"),
    ("scikit-image", "skimage/data/rocket.jpg"),
    ("scikit-learn", "sklearn/datasets/images/flower.jpg"),
    ("scikit-image", "skimage/data/hubble_deep_field.jpg"),
]
CAPTIONS = {1: "Summer Palace, Beijing"}
"""By the number of the shot."""
NARRATION = {
    0.6: "Every journey starts at home.",
    20.3: "These galaxies were photographed by the Hubble telescope.",
}
"""By the second at which each sentence starts."""
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def shot(photo: Image.Image, zoom_in: bool) -> Iterator[Image.Image]:
    frames = SHOT_SECONDS * RATE
    for frame in range(frames):
        closeness = frame / frames if zoom_in else 1 - frame / frames
        width = photo.width * (1 - 0.08 * closeness)
        height = width * HEIGHT / WIDTH
        left, top = (photo.width - width) * 0.3, (photo.height - height) / 2
        yield photo.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS, (left, top, left + width, top + height))


def write_caption(picture: Image.Image, text: str) -> None:
    font = ImageFont.load_default(22)
    ImageDraw.Draw(picture).text((20, HEIGHT - 44), text, "white", font, stroke_width=2, stroke_fill="black")


def narration(seconds: float) -> av.AudioFrame:
    model, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    voice = PiperVoice.load(model, config)
    rate = voice.config.sample_rate
    samples = np.zeros(round(seconds * rate), np.float32)
    for start, sentence in NARRATION.items():
        speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(sentence)])
        first = round(start * rate)
        samples[first : first + len(speech)] = 0.8 * speech
    frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame


def main() -> None:
    with av.open(Path(__file__).with_name("sample.mp4"), "w", options={"movflags": "faststart"}) as video:
        stream = video.add_stream("libx264", RATE, {"crf": "24", "g": str(SHOT_SECONDS * RATE)})
        stream.width, stream.height, stream.pix_fmt, stream.thread_count = WIDTH, HEIGHT, "yuv420p", 1
        speech = narration(len(PHOTOS) * SHOT_SECONDS)
        sound = video.add_stream("aac", speech.sample_rate, layout="mono", bit_rate=48_000)
        video.mux([*sound.encode(speech), *sound.encode()])
        for number, (package, file) in enumerate(PHOTOS):
            photo = Image.open(str(distribution(package).locate_file(file))).convert("RGB")
            for picture in shot(photo, zoom_in=number % 2 == 0):
                if number in CAPTIONS:
                    write_caption(picture, CAPTIONS[number])
                video.mux(stream.encode(av.VideoFrame.from_image(picture)))
        video.mux(stream.encode())


if __name__ == "__main__":
    main()
