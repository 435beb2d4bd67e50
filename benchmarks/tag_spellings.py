"""How far F1 falls when a data set's tags are written as people really write them.

python benchmarks/tag_spellings.py DATASET [SPELLINGS.json]

Search phrases and hashtags are generated. The JSON file adds others, such as translations:
{"French": {"wild horses": "chevaux sauvages"}}. A tag that it leaves out stays as it is.
"""

import json
import sys
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from vidtag import Labels, evaluate, read_dataset, read_text

PHRASES = [
    "best {} videos 2019",
    "{} compilation HD",
    "amazing {} caught on camera",
    "{} footage 4k",
    # The rules know none of the words below.
    "{} you need to see",
    "my first {} experience",
]


def search_phrase(tag: str) -> str:
    return PHRASES[zlib.crc32(tag.encode()) % len(PHRASES)].format(tag)


def respelled(labels: Labels, spell: Callable[[str], str]) -> Labels:
    spellings = {Labels.key(tag): spell(tag) for tag in labels.tags}

    def each(tags: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(spellings.get(Labels.key(tag), tag) for tag in tags)

    moments = tuple(replace(m, visible=each(m.visible), unsure=each(m.unsure)) for m in labels.moments)
    lists = {name: each(getattr(labels, name)) for name in ("tags", "decoys", "nonvisual")}
    return replace(labels, moments=moments, **lists)


def main(folder: str, spellings_file: str | None = None) -> None:
    dataset = read_dataset(folder)
    styles: dict[str, Callable[[str], str]] = {
        "as given": str,
        "search phrases": search_phrase,
        "hashtags": lambda tag: tag.replace(" ", "").lower(),
    }
    for name, table in (json.loads(read_text(Path(spellings_file))) if spellings_file else {}).items():
        styles[name] = lambda tag, table=table: table.get(tag, tag)
    for name, spell in styles.items():
        labels = {video: respelled(labels, spell) for video, labels in dataset.labels.items()}
        figures = evaluate(replace(dataset, labels=labels), vocabulary=[]).figures
        print(
            f"{name:18}",
            *(f"{key} {figures[key]:.2f}" for key in ("f1", "decoys_claimed", "nonvisual_claimed")),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
