"""How well a tag's spans begin and end in generated takes, from the file to the result.

The takes are made in FOLDER, unless they are there already. An object is in the picture while a third of its
width is. Constants were chosen on the split `tune`, and the figures in the docs are of `report`.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import vidtag
from generated_takes import RATE, SPLITS, encode, filling, generate

IN_PICTURE = 1 / 3
TOLERANCE = 0.5


def appearances(shown: list[float]) -> np.ndarray:
    """The start and end of each, from the share of the object that each frame shows."""
    present = np.array(shown) >= IN_PICTURE
    return np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2) / RATE


def close_edges(spans: Sequence[vidtag.Span], start: float, end: float) -> int | None:
    """How many of the two outer edges of the spans on an appearance are close. None if no span is on it."""
    if not (overlapping := [span for span in spans if span.start < end and start < span.end]):
        return None
    return sum(abs(error) <= TOLERANCE for error in (overlapping[0].start - start, overlapping[-1].end - end))


def is_recognised_alone(localizer: vidtag.Localizer, path: Path, time: float, tag: str) -> bool:
    """Whether the tag is seen in a video that shows only the frame at this time."""
    [picture] = vidtag.Footage(path).pictures([time])
    with tempfile.TemporaryDirectory() as folder:
        encode(iter([filling(picture)] * 4), still := Path(folder, "still.mp4"))
        return bool(localizer.localize(still, [tag])[tag].spans)


def count(localizer: vidtag.Localizer, path: Path, take: dict) -> Counter:
    result = localizer.localize(path, [take["tag"]])
    showing = [k for k in result.keyframes if take["shown"][round(k.time * RATE - 0.4)] >= IN_PICTURE]
    faultless = vidtag.merge_spans(vidtag.Span(keyframe.start, keyframe.end, 1) for keyframe in showing)
    counts = Counter(takes=1, keyframes=len(result.keyframes))
    for start, end in appearances(take["shown"]):
        counts["appearances"] += 1
        for name, spans in (("vidtag", result[take["tag"]].spans), ("faultless", faultless)):
            if (close := close_edges(spans, start, end)) is not None:
                counts[name, "found"] += 1
                counts[name, "edges"] += close / 2
        if is_recognised_alone(localizer, path, (start + end) / 2, take["tag"]):
            counts["alone"] += 1
            counts["alone and found"] += close_edges(result[take["tag"]].spans, start, end) is not None
    return counts


COLUMNS = {
    "found": (("vidtag", "found"), "appearances"),
    "recognised in a still": ("alone", "appearances"),
    "found, of those": ("alone and found", "alone"),
    "edges within 0.5 s": (("vidtag", "edges"), ("vidtag", "found")),
    "faultless scorer: found": (("faultless", "found"), "appearances"),
    "faultless scorer: edges": (("faultless", "edges"), ("faultless", "found")),
    "keyframes a take": ("keyframes", "takes"),
}
"""Each is one count divided by another."""


def measure(folder: Path) -> None:
    localizer = vidtag.Localizer(vidtag.Settings(corrections=False, text_sources=[], vocabulary=[]))
    rows: dict[str, Counter] = defaultdict(Counter)
    total: Counter = Counter()
    for name, take in json.loads((folder / "takes.json").read_bytes()).items():
        counts = count(localizer, folder / name, take)
        rows[take["background"] + ", for one second" * (take["action"] == "one second")] += counts
        rows[f"objects of {take['area']:.0%}"] += counts
        total += counts

    print(f"| takes | appearances | {' | '.join(COLUMNS)} |")
    print("|---" + "|--:" * (1 + len(COLUMNS)) + "|")
    for name, n in [*sorted(rows.items(), key=lambda row: row[0].startswith("objects")), ("all", total)]:
        figures = " | ".join(f"{n[part] / max(n[whole], 1):.2f}" for part, whole in COLUMNS.values())
        print(f"| {name} | {n['appearances']} | {figures} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos with truth.json")
    parser.add_argument("coco", type=Path, help="a folder of photos with labels.jsonl")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="report")
    arguments = parser.parse_args()
    folder = arguments.folder / arguments.split
    if not (folder / "takes.json").exists():
        generate(arguments.videos, arguments.coco, arguments.split, folder)
    measure(folder)
