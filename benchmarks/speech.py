"""The processor time of each Whisper size, and how many of the labelled spoken tags its transcript holds.

The folder has videos and a `truth.json` that lists when each tag is `said`. A labelled interval counts as
heard if the words within 2 s of it hold the tag: `exact` asks for all of its words letter for letter,
`fuzzy` for 80% of their letters, and `any word` for that of one word of four letters or more, as labels
count a surname alone. Case, accents and spaces are ignored. `by tag` averages `fuzzy` over tags.
This compares sizes, and is harsher than vidtag's matcher: it knows no inflection or filler, and
misses Chinese that is written in the other script.
"""

import argparse
import json
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from rapidfuzz import fuzz

from vidtag import TimedText, Video
from vidtag_plugins.text_sources.whisper.sound import Sound
from vidtag_plugins.text_sources.whisper.source import Whisper

TOLERANCE = 2.0
FUZZY = 80


def letters(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())


def likeness(word: str, heard: str) -> float:
    """From 0 to 100: how like the word is to the best part of what was heard."""
    return fuzz.partial_ratio(word, heard) if len(heard) >= len(word) else fuzz.ratio(word, heard)


def judge(tag: str, intervals: list[list[float]], text: TimedText) -> Iterator[dict[str, bool]]:
    """Whether the tag was heard in each of its intervals, by each rule."""
    words = [word for line in text.lines for word in line.words]
    parts = [letters(part) for part in tag.split() if letters(part)]
    long_parts = [part for part in parts if len(part) >= 4] or parts
    for start, end in intervals:
        near = [
            word.text for word in words if word.end >= start - TOLERANCE and word.start <= end + TOLERANCE
        ]
        heard = letters("".join(near))
        yield {
            "exact": all(part in heard for part in parts),
            "fuzzy": max(likeness(letters(tag), heard), min(likeness(p, heard) for p in parts)) >= FUZZY,
            "any word": any(likeness(part, heard) >= FUZZY for part in long_parts),
        }


def measure(size: Any, folder: Path, save: Path | None) -> dict[str, str]:
    whisper = Whisper(size=size)
    seconds = cpu_seconds = 0.0
    tags: list[list[dict[str, bool]]] = []
    for name, labels in json.loads((folder / "truth.json").read_bytes()).items():
        began = time.process_time()
        text = whisper.read(Video(name, folder / name), lambda: None) or TimedText()
        cpu_seconds += time.process_time() - began
        seconds += Sound(folder / name).duration or 0
        if save:
            path = save / f"whisper-{size}" / f"{name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(asdict(text), ensure_ascii=False), encoding="utf-8")
        for tag, evidence in labels.get("evidence", {}).items():
            if evidence.get("said"):
                tags.append(list(judge(tag, evidence["said"], text)))

    intervals = [interval for tag in tags for interval in tag]
    row = {"size": size, "CPU s": f"{cpu_seconds:.1f}", "video s per CPU s": f"{seconds / cpu_seconds:.0f}"}
    if intervals:
        for rule in intervals[0]:
            row[rule] = f"{sum(interval[rule] for interval in intervals)} of {len(intervals)}"
        row["by tag"] = f"{fmean(fmean(interval['fuzzy'] for interval in tag) for tag in tags):.3f}"
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", default=["tiny", "base", "small"])
    parser.add_argument("--save", type=Path, help="a folder to write the transcripts to, as JSON")
    arguments = parser.parse_args()
    rows = [measure(size, arguments.folder, arguments.save) for size in arguments.sizes]
    for cells in (rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(cells), "|")
