"""Reading photos, and folders of tagged photos."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from vidtag.core.arrays import Image
from vidtag.core.media import Photo
from vidtag.core.tags import distinct, split_tags
from vidtag.inputs.tables import read_table
from vidtag.support import limits
from vidtag.support.cache import cache_key
from vidtag.support.errors import VidtagError
from vidtag.support.files import FileFinder
from vidtag.support.progress import log

LONGEST_SIDE = 640
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")


def load_image(source: Path | bytes) -> Image:
    """The picture upright, in RGB over white, at most `LONGEST_SIDE` pixels long."""
    name = source if isinstance(source, Path) else "A photo"
    try:
        with Pillow.open(source if isinstance(source, Path) else io.BytesIO(source), formats=FORMATS) as file:
            pixels = file.width * file.height
            limits.require_at_most(limits.PHOTO_PIXELS, pixels, f"Pixels in {name}", "Scale it down.")
            file.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            ImageOps.exif_transpose(file, in_place=True)
            return np.asarray(_small_rgb(file))
    except Pillow.DecompressionBombError as error:
        raise VidtagError(f"{name} has over {limits.PHOTO_PIXELS:,} pixels. Scale it down.") from error
    except UnidentifiedImageError as error:
        formats = ", ".join(FORMATS)
        raise VidtagError(f"{name} cannot be read as any of {formats}. Convert or remove it.") from error
    except (OSError, ValueError, SyntaxError, TypeError, struct.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged"
        raise VidtagError(f"{name} cannot be read: {cause}. Replace or remove it.") from error


def _small_rgb(picture: Pillow.Image) -> Pillow.Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        picture = Pillow.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.mode != (mode := "RGBA" if picture.has_transparency_data else "RGB"):
        picture = picture.convert(mode)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    if mode == "RGBA":
        picture = Pillow.alpha_composite(Pillow.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")


def to_jpeg(image: Image, longest_side: int, quality: int = 80) -> bytes:
    picture, buffer = Pillow.fromarray(image), io.BytesIO()
    picture.thumbnail((longest_side, longest_side), Pillow.Resampling.BILINEAR)
    picture.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def local_photo(path: Path, tags: tuple[str, ...] = (), owner: str | None = None) -> Photo:
    """The photo in a file. Its id changes when the file does."""
    stat, location = path.stat(), str(path.absolute())
    photo_id = "file:" + cache_key(location, stat.st_size, stat.st_mtime_ns)
    return Photo(photo_id, location, tags, owner, title=path.name, author=owner)


def read_photo_folder(folder: Path, table_name: str = "tags.csv") -> list[Photo]:
    """The photos that the folder's `tags.csv` lists. Rows that name the same file are merged."""
    files = FileFinder(folder)
    if not (table := files.find(table_name)):
        raise VidtagError(f"{folder} has no {table_name}. Add one with the columns file and tags.")
    tags: dict[Path, list[str]] = {}
    owners: dict[Path, str] = {}
    missing = []
    for row in read_table(table, required=["file", "tags"], optional=["owner"], list_column="tags"):
        if path := files.find(row["file"]):
            tags.setdefault(path, []).extend(split_tags(row["tags"]))
            owners[path] = row["owner"] or owners.get(path, "")
        else:
            missing.append(row)
    if not tags:
        raise VidtagError(f"{table} names no photo that exists. Give each file's path from that folder.")
    if missing:
        first = f"the first is {missing[0]['file']!r} on line {missing[0].line}"
        log.warning("Skipped %d rows of %s whose file is missing; %s.", len(missing), table, first)
    # In the unquoted row `a.jpg,sea,sky`, the second tag lands in the owner's column.
    in_use = {tag for listed in tags.values() for tag in listed}
    if suspect_owners := [
        owner for path, owner in owners.items() if len(tags[path]) == 1 and owner in in_use
    ]:
        log.warning(
            "%s has %r both as an owner and as a tag. Put quotes around lists.", table, suspect_owners[0]
        )
    return [local_photo(path, tuple(distinct(tags[path])), owners[path] or None) for path in tags]
