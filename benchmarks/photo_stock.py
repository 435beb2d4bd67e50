"""Make one tagged folder of MIRFlickr's and COCO's photos, for `--photos` or the stand-in Flickr.

    python benchmarks/photo_stock.py PHOTOS COCO STOCK [COUNT]

It writes only STOCK/tags.csv, which names the photos where they lie. A COCO photo's tags are the words of
its five captions. Those that most captions use come first, which a search takes for relevance.
With COUNT, it takes only the first so many of MIRFlickr's.
"""

import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vidtag import read_photo_folder
from vidtag_plugins.filters.lists import keys


def caption_words(captions: list[str]) -> list[str]:
    words = (word for caption in captions for word in dict.fromkeys(re.findall("[a-z]+", caption.lower())))
    counts = Counter(word for word in words if len(word) > 2 and word not in keys("rules", "stopwords"))
    return [word for word, _ in counts.most_common()]


def tagged_photos(mirflickr: Path, coco: Path, count: int | None) -> Iterator[tuple[str, str]]:
    for line in (coco / "labels.jsonl").read_text("utf-8").splitlines():
        photo = json.loads(line)
        if words := caption_words(photo.get("captions") or []):
            yield str((coco / photo["file"]).absolute()), ",".join(words)
    for photo in read_photo_folder(mirflickr)[:count]:
        yield photo.location, ",".join(photo.tags)


def main(mirflickr: Path, coco: Path, stock: Path, count: int | None = None) -> None:
    stock.mkdir(parents=True, exist_ok=True)
    with (stock / "tags.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "tags"), *tagged_photos(mirflickr, coco, count)])


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:4]), *map(int, sys.argv[4:])) if len(sys.argv) in (4, 5) else __doc__)
