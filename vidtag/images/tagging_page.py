"""A `Tagging` as one HTML page that holds its pictures, and needs no network."""

import base64
import math
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from vidtag.core.result import Scale
from vidtag.images.tagging import PhotoTags, Tagging
from vidtag.inputs.photos import load_image, to_jpeg
from vidtag.support.errors import VidtagError
from vidtag.support.parallel import in_parallel
from vidtag.support.progress import progress
from vidtag.terminal.scores import score_text

LONGEST_SIDE, LEAST_SIDE = 320, 64
PICTURE_BYTES = 20_000_000
"""A large folder's pictures shrink until they take about this much, or reach `LEAST_SIDE`."""
_BYTES_A_PIXEL = 0.2
"""In a page, for each pixel of the square that holds a picture."""


def to_html(tagging: Tagging, folder: Path) -> str:
    """`folder` is the one from which the photos' files are named."""
    fitting_side = math.sqrt(PICTURE_BYTES / _BYTES_A_PIXEL / max(1, len(tagging.photos)))
    side = int(min(max(fitting_side, LEAST_SIDE), LONGEST_SIDE))
    files = [folder / photo.file for photo in tagging.photos]
    photos = []
    with progress("Making the page", len(files)) as advance:
        for photo, picture in zip(
            tagging.photos, in_parallel(partial(_picture, side=side), files), strict=True
        ):
            photos.append(_described(photo, tagging.scale) | {"picture": picture})
            advance()
    templates = Environment(loader=PackageLoader("vidtag.images"), autoescape=True)
    skipped = [_shown_name(file) for file in tagging.skipped]
    return templates.get_template("photos.html").render(photos=photos, skipped=skipped, scale=tagging.scale)


def _described(photo: PhotoTags, scale: Scale) -> dict[str, Any]:
    """Each list of tags, as pairs of a tag and its score or reason."""
    scored = {"kept": photo.keep, "dropped": photo.drop, "added": photo.add}
    lists = {
        name: [(each.tag, score_text(each.score, scale)) for each in own] for name, own in scored.items()
    }
    return {"file": _shown_name(photo.file), **lists, "filtered": list(photo.filtered.items())}


def _shown_name(file: str) -> str:
    """A page may be sent to others, so it names no folder outside the photos' own."""
    path = Path(file)
    return path.name if path.is_absolute() or ".." in path.parts else file


def _picture(file: Path, side: int) -> str | None:
    with suppress(VidtagError):  # it has gone since it was scored
        jpeg = to_jpeg(load_image(file), side, quality=65)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return None
