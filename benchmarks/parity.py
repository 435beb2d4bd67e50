"""Compares vidtag's SigLIP 2 with transformers', on a data set's frames and tags. Needs the torch extra.

usage: parity.py DATASET [DEVICE]

It exits with 1 if any cosine is below 0.99.
"""

import sys

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

import vidtag
from vidtag.plugins.engine import Engine
from vidtag.video.analyse import analyse
from vidtag_plugins.features.siglip.extractor import Siglip2
from vidtag_plugins.features.siglip.model import BASE, TOKENS, prompts

FRAMES_A_VIDEO, TAGS_A_VIDEO = 4, 3
LEAST_COSINE = 0.99


def main(folder: str, device: str = "cpu") -> int:
    dataset, localizer = vidtag.read_dataset(folder), vidtag.Localizer()
    images, tags = [], []
    for name, source in dataset.sources.items():
        thumbnails = analyse(Engine(vidtag.Settings()), localizer.fetch(source).path).thumbnails
        images += map(vidtag.load_image, thumbnails[:: -(-len(thumbnails) // FRAMES_A_VIDEO)])
        tags += dataset.labels[name].tags[:TAGS_A_VIDEO]
    texts = [prompt for tag in tags for prompt in prompts(tag)]

    model, prepare, tokenize = (
        kind.from_pretrained(BASE.repository, revision=BASE.revision)
        for kind in (AutoModel, AutoImageProcessor, AutoTokenizer)
    )
    with torch.inference_mode():
        pictures = model.vision_model(prepare(images, return_tensors="pt").pixel_values).pooler_output.numpy()
        ids = tokenize(texts, padding="max_length", max_length=TOKENS, return_tensors="pt").input_ids
        words = model.text_model(input_ids=ids).pooler_output.numpy()

    default, on_device = Siglip2().towers(), Siglip2(device=device).towers()
    views, device_views = default.views(images), on_device.views(images)
    pairs = {
        "frames, default against transformers": (views[:, 0], pictures),
        "tags, default against transformers": (default.sentences(texts), words),
        f"frames, --device {device} against transformers": (device_views[:, 0], pictures),
        f"tags, --device {device} against transformers": (on_device.sentences(texts), words),
    }
    regions = {f"regions, default against --device {device}": (views[:, 1:], device_views[:, 1:])}
    cosines = {
        name: np.sum(vidtag.unit(a) * vidtag.unit(b), axis=-1) for name, (a, b) in (pairs | regions).items()
    }
    for name, values in cosines.items():
        print(f"{name}: mean {values.mean():.4f}, least {values.min():.4f}, of {values.size}")
    return int(min(cosines[name].min() for name in pairs) < LEAST_COSINE)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else __doc__)
