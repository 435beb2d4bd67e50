"""The pictures that a page carries within it."""

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image as Pillow

from vidtag import Result, VidtagError, in_parallel, load_image, to_jpeg
from vidtag_plugins.exporters.common import is_web
from vidtag_plugins.exporters.page.content import photo_key, voters

SIDES = (384, 320, 256, 224, 192, 160, 128, 96, 64, 48, 32)
SAMPLES = 24
PHOTO_SIDE, MOST_PHOTOS = 128, 300


def shrunk_to_fit(jpegs: Sequence[bytes], room: int) -> list[str]:
    """The pictures as data addresses, at the largest size that fits `room` bytes by a sample's measure."""
    if sum(map(len, jpegs)) * 4 / 3 <= room:
        return [_data_address(jpeg, "jpeg") for jpeg in jpegs]
    sample = jpegs[:: max(1, len(jpegs) // SAMPLES)]
    share = room * len(sample) / max(1, len(jpegs))
    fitting = (side for side in SIDES if sum(len(_shrunk(jpeg, side)) for jpeg in sample) <= share)
    return list(in_parallel(partial(_shrunk, side=next(fitting, SIDES[-1])), jpegs))


def photo_pictures(results: Sequence[Result]) -> dict[str, str]:
    """The user's own photos that voted, by key. A service's photos are linked to, and never copied."""
    local = [photo for result in results for photo in voters(result) if not is_web(photo.location)]
    pictures = {}
    for photo in local[:MOST_PHOTOS]:
        with suppress(VidtagError):  # it has gone, and its credit stands alone
            jpeg = to_jpeg(load_image(Path(photo.location)), PHOTO_SIDE)
            pictures[photo_key(photo.id)] = _data_address(jpeg, "jpeg")
    return pictures


def _shrunk(jpeg: bytes, side: int) -> str:
    with Pillow.open(io.BytesIO(jpeg)) as picture:
        picture.thumbnail((side, side), reducing_gap=1)
        picture.save(webp := io.BytesIO(), "WEBP", quality=55, method=2)
    return _data_address(webp.getvalue(), "webp")


def _data_address(picture: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
