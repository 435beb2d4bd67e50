"""Reads a data set of photos with ground truth: a tagged folder, MIRFlickr-25K or NUS-WIDE."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.collection import Block, Collection
from vidtag.core.media import Photo
from vidtag.images.embedding import embed_photos
from vidtag.inputs.photos import local_photo, read_photo_folder
from vidtag.plugins.engine import Engine
from vidtag.support.errors import VidtagError
from vidtag.support.files import read_text
from vidtag.support.progress import log, progress

NUS_WIDE_FEATURES = {
    "colour-moments": "Normalized_CM55.dat",
    "wavelet-texture": "Normalized_WT.dat",
    "edge-directions": "Normalized_EDH.dat",
    "correlogram": "Normalized_CORR.dat",
    "colour-histogram": "Normalized_CH.dat",
    "sift-words": "BoW_int.dat",
}
_OWNER = re.compile(rb"^Owner id\s*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class PhotoDataset:
    name: str
    photos: Sequence[Photo]
    labels: Mapping[str, Sequence[str]]
    """The true tags, by the photo's id. A photo that is not here is learned from, but not scored."""
    train_share: float = 0.6
    feature_files: Mapping[str, Path] = field(default_factory=dict)
    """Published vectors, by the name of the feature."""
    feature_rows: Sequence[Photo] = ()
    """The photos that each of those files has a line for, whether or not their pictures are there."""

    def has_features_for(self, engine: Engine) -> bool:
        """Whether the feature files hold every chosen feature, so that no picture is needed."""
        chosen = set(engine.choices.features or ())
        return bool(chosen) and chosen <= set(self.feature_files)

    def collection(self, engine: Engine, limit: int | None = None) -> Collection:
        """The first `limit` photos, or all, with their vectors."""
        if self.has_features_for(engine):
            photos = self.feature_rows[:limit]
            blocks = {}
            for name in engine.choices.features or ():
                vectors = _read_vectors(self.feature_files[name], len(self.feature_rows))
                blocks[name] = Block(vectors[:limit], "l2", name)
            return Collection([photo.id for photo in photos], blocks, [photo.tags for photo in photos])
        if not self.photos:
            raise VidtagError(
                f"This copy of {self.name} has no pictures. Add its Flickr folder, or choose "
                f"--features among its feature files: {', '.join(self.feature_files) or 'there are none'}."
            )
        return embed_photos(engine, self.photos[:limit])


def read_photo_dataset(folder: Path) -> PhotoDataset:
    if _find(folder, "[Tt][Aa][Gg][Ss].[Cc][Ss][Vv]", depth=0):
        return _read_folder(folder)
    if tags := _find(folder, "meta/tags"):
        return _read_mirflickr(folder, tags.parents[1])
    if tags := _find(folder, "All_Tags.txt"):
        return _read_nus_wide(folder, tags)
    raise VidtagError(
        f"{folder} is not a data set. Give a folder with a tags.csv and a truth.csv, "
        "or one that MIRFlickr-25K or NUS-WIDE was unpacked into."
    )


def _read_folder(folder: Path) -> PhotoDataset:
    photos = {photo.id: photo for photo in read_photo_folder(folder)}
    labelled = read_photo_folder(folder, "truth.csv")
    for photo in labelled:
        photos.setdefault(photo.id, local_photo(Path(photo.location)))
    return PhotoDataset(
        folder.resolve().name, list(photos.values()), {photo.id: photo.tags for photo in labelled}
    )


def _read_mirflickr(folder: Path, root: Path) -> PhotoDataset:
    numbers = sorted(int(path.stem[2:]) for path in root.glob("im*.jpg") if path.stem[2:].isdecimal())
    if not numbers:
        raise VidtagError(f"{root} has no pictures such as im1.jpg. Unpack MIRFlickr's images there.")
    # The annotations are an archive without a folder of its own, so people put them anywhere.
    annotations = _require(folder if folder != root else folder.resolve().parent, "sky.txt", "annotations")
    labels: dict[int, list[str]] = {number: [] for number in numbers}
    for path in sorted(annotations.parent.glob("*.txt")):
        if not path.stem.endswith("_r1") and path.stem.casefold() != "readme":
            for number in set(_read_integers(path)) & labels.keys():
                labels[number].append(path.stem.replace("_", " "))
    photos = [_mirflickr_photo(root, number) for number in numbers]
    by_id = {photo.id: labels[number] for number, photo in zip(numbers, photos, strict=True)}
    return PhotoDataset("MIRFlickr", photos, by_id, train_share=15_000 / 25_000)


def _mirflickr_photo(root: Path, number: int) -> Photo:
    tags = read_text(root / f"meta/tags/tags{number}.txt").split()
    licence = root / f"meta/license/license{number}.txt"
    owner = _OWNER.search(licence.read_bytes()) if licence.exists() else None
    return local_photo(root / f"im{number}.jpg", tuple(tags), owner[1].decode("latin-1") if owner else None)


def _read_nus_wide(folder: Path, tag_file: Path) -> PhotoDataset:
    """Every file has a line a photo, in one order. Many of the pictures have since left Flickr."""
    lines = [
        Photo(f"nus-wide:{row}", "", tuple(line.split()[1:]))
        for row, line in enumerate(read_text(tag_file).rstrip().split("\n"))
    ]
    truths: list[list[str]] = [[] for _ in lines]
    for path in sorted(_require(folder, "AllLabels", "ground truth").glob("Labels_*.txt")):
        flags = _read_integers(path)
        _require_lines(path, len(flags), len(lines))
        for row in np.flatnonzero(flags):
            truths[row].append(path.stem.removeprefix("Labels_"))
    labels = {line.id: truth for line, truth in zip(lines, truths, strict=True)}
    photos = []
    if pictures := _find(folder, "Flickr"):
        listing = _require(folder, "Imagelist.txt", "image list")
        names = read_text(listing).rstrip().split("\n")
        _require_lines(listing, len(names), len(lines))
        for name, line in zip(names, lines, strict=True):
            folder_and_file = re.split(r"[\\/]", name.strip())[-2:]
            path = pictures.joinpath(*folder_and_file)
            if path.is_file():
                photos.append(local_photo(path, line.tags))
                labels[photos[-1].id] = labels[line.id]
        if len(photos) < len(lines):
            log.info("%s has %d of the %d pictures.", pictures, len(photos), len(lines))
    files = {name: found for name, file in NUS_WIDE_FEATURES.items() if (found := _find(folder, file))}
    return PhotoDataset("NUS-WIDE", photos, labels, 2 / 3, files, lines)


def _find(folder: Path, pattern: str, depth: int = 2) -> Path | None:
    """The match that is nearest the top. Archives are unpacked with and without folders of their own."""
    matches = (path for level in range(depth + 1) for path in sorted(folder.glob("*/" * level + pattern)))
    return next(matches, None)


def _require(folder: Path, name: str, what: str) -> Path:
    if path := _find(folder, name):
        return path
    raise VidtagError(f"{folder} has no {name}. Unpack the data set's {what} there.")


def _require_lines(path: Path, found: int, photos: int) -> None:
    if found != photos:
        raise VidtagError(f"{path} has {found:,} lines for {photos:,} photos. Unpack it again.")


def _read_integers(path: Path) -> list[int]:
    words = read_text(path).split()
    if not (words and all(map(str.isdecimal, words))):
        raise VidtagError(f"{path} is not a whole number on each line. Unpack it again.")
    return list(map(int, words))


def _read_vectors(path: Path, photos: int) -> Floats:
    try:
        with progress(f"Reading {path.name}"):
            vectors = np.asarray_chkfinite(np.loadtxt(path, np.float32, ndmin=2, encoding="utf-8-sig"))
    except ValueError as error:
        raise VidtagError(f"{path} is not a table of finite numbers. Unpack it again.") from error
    _require_lines(path, len(vectors), photos)
    return vectors
