"""How well a tag's spans begin and end in generated takes, from the file to the result.

The takes are made in FOLDER, unless they are there already. An object is in the picture while a third of its
width is. Constants were chosen on the split `tune`, and the figures in the docs are of `report`.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import vidtag
from generated_takes import RATE, SPLITS, generate

IN_PICTURE = 1 / 3
TOLERANCE = 0.5


def appearances(shown: list[float]) -> np.ndarray:
    """The start and end of each, from the share of the object that each frame shows."""
    present = np.array(shown) >= IN_PICTURE
    return np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2) / RATE


def count(result: vidtag.Result, take: dict) -> Counter:
    """An appearance is recognised if any span overlaps it. Its edges are the outer ones of all such spans."""
    spans, counts = result[take["tag"]].spans, Counter(takes=1, keyframes=len(result.keyframes))
    for start, end in appearances(take["shown"]):
        counts["appearances"] += 1
        if overlapping := [span for span in spans if span.start < end and start < span.end]:
            errors = np.abs([overlapping[0].start - start, overlapping[-1].end - end])
            counts["recognised"] += 1
            counts["close edges"] += int((errors <= TOLERANCE).sum())
            counts["edges within a second"] += int((errors <= 1).sum())
        inside = [keyframe for keyframe in result.keyframes if start <= keyframe.time < end]
        counts["with a keyframe"] += bool(inside)
    return counts


def measure(folder: Path) -> None:
    localizer = vidtag.Localizer(vidtag.Settings(corrections=False, text_sources=[], vocabulary=[]))
    rows: dict[str, Counter] = defaultdict(Counter)
    total: Counter = Counter()
    for name, take in json.loads((folder / "takes.json").read_bytes()).items():
        result, _ = localizer.run(localizer.fetch(folder / name, [take["tag"]]))
        counts = count(result, take)
        rows[take["background"] + ", for one second" * (take["action"] == "one second")] += counts
        rows[f"objects of {take['area']:.0%}"] += counts
        total += counts

    print(
        "| takes | appearances | with a keyframe | recognised | edges within 0.5 s | within 1 s | keyframes |"
    )
    print("|---" + "|--:" * 6 + "|")
    for name, n in [*sorted(rows.items(), key=lambda row: row[0].startswith("objects")), ("all", total)]:
        found = [n[key] / n["appearances"] for key in ("with a keyframe", "recognised")]
        edges = [n[key] / max(2 * n["recognised"], 1) for key in ("close edges", "edges within a second")]
        shares = " | ".join(f"{share:.2f}" for share in found + edges)
        print(f"| {name} | {n['appearances']} | {shares} | {n['keyframes'] / n['takes']:.1f} |")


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
