"""The videos' own tags through the whole pipeline: by their words, and by their photos under made-up names.

    python benchmarks/made_up_names.py VIDEOS STOCK

STOCK comes from `photo_stock.py`. A tag is renamed if a search of it gives 15 photos.
"""

import csv
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from vidtag import Localizer, Photo, Settings
from vidtag_plugins.photo_sources.folder import Folder

PER_TAG = 15


def made_up_name(tag: str) -> str:
    choose = random.Random(tag).choice
    return "".join(choose("bdfgklmnprstvz") + choose("aeiou") for _ in range(3)).title() + "x"


def report(title: str, videos: Path, names: dict[str, str], **settings: object) -> None:
    """Looks for each tag of `names` under its name there."""
    localizer = Localizer(Settings(corrections=False, text_sources=[], vocabulary=["sofa"], **settings))
    n: Counter[str] = Counter()
    for file, truth in json.loads((videos / "truth.json").read_bytes()).items():
        tags = [tag for tag in truth["tags"] if tag in names]
        result = localizer.run(localizer.fetch(videos / file, [names[tag] for tag in tags]))[0]
        for tag in tags:
            spans = result[names[tag]].spans
            for moment in (moment for moment in truth["moments"] if tag not in moment["unsure"]):
                placed = any(span.start <= moment["time"] < span.end for span in spans)
                visible = tag in moment["visible"]
                n.update(placed=int(placed), visible=int(visible), right=int(placed and visible))
            for kind in (kind for kind in ("decoys", "nonvisual") if tag in truth[kind]):
                n.update({kind: 1, f"{kind} claimed": int(bool(spans))})
    claims = " | ".join(f"{n[f'{kind} claimed']} of {n[kind]}" for kind in ("decoys", "nonvisual"))
    print(f"| {title} | {2 * n['right'] / (n['placed'] + n['visible']):.3f} | {claims} |", flush=True)


def write_folder(folder: Path, photos: dict[str, list[Photo]]) -> None:
    rows = [(photo.location, made_up_name(tag)) for tag, found in photos.items() for photo in found]
    with (folder / "tags.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "tags"), *rows])


def main(videos: Path, stock: Path) -> None:
    tags = {
        tag for video in json.loads((videos / "truth.json").read_bytes()).values() for tag in video["tags"]
    }
    source = Folder(stock)
    photos = {
        tag: found for tag in sorted(tags) if len(found := list(source.search(tag, PER_TAG))) == PER_TAG
    }
    print("| tags | F1 | absent tags claimed | non-visual tags claimed |")
    report("all, photos only vote", videos, {tag: tag for tag in tags}, photos=stock, correction_refiner="")
    report("all, photos also teach", videos, {tag: tag for tag in tags}, photos=stock)
    report(f"{len(photos)} with 15 photos, by their words", videos, {tag: tag for tag in photos})
    others = [photo for found in photos.values() for photo in found]
    for wrong in (0, 6):
        draw = random.Random(0).sample
        mixed = {tag: found[: PER_TAG - wrong] + draw(others, wrong) for tag, found in photos.items()}
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), mixed)
            report(
                f"renamed, {wrong} wrong photos",
                videos,
                {tag: made_up_name(tag) for tag in photos},
                photos=folder,
            )


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else __doc__)
