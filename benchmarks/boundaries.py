"""Scores shot detectors on videos with labelled boundaries, and on edits generated from other videos.

Neither set shares footage with what the `transitions` detector was fitted on. A reported boundary is right
if it is the first within two frames of a true transition.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from edits import Editor, encode, read_takes, split_videos
from vidtag import Settings
from vidtag.plugins.engine import Engine
from vidtag.video.scan import Scan

EDITS, EDIT_SECONDS, TOLERANCE_FRAMES = 24, 25, 2


def generate(videos: Path, folder: Path) -> dict[Path, dict]:
    takes = [take for path in split_videos(videos)[1] for take in read_takes(path)]
    truth = {}
    for seed in range(EDITS):
        path, rate = folder / f"{seed}.mp4", (24, 25, 30)[seed % 3]
        frames, cuts, gradual = Editor(takes, [], rate, seed).edit(EDIT_SECONDS)
        encode(frames, rate, path)
        truth[path] = {"fps": rate, "cuts": cuts, "gradual": gradual}
    return truth


def count(path: Path, truth: dict, detector: object, fast: bool) -> Counter:
    began, scan = time.process_time(), Scan(path, detector, fast)
    counts = Counter(keyframes=sum(1 for _ in scan), cpu=time.process_time() - began)
    starts = [round(shot.start * truth["fps"]) for shot in scan.timeline.shots[1:]]
    counts["reported"] = len(starts)
    transitions = [(cut, cut, "cuts") for cut in truth["cuts"]] + [(*g, "gradual") for g in truth["gradual"]]
    for first, last, kind in sorted(transitions):
        counts[kind] += 1
        if near := [s for s in starts if first - TOLERANCE_FRAMES <= s <= last + TOLERANCE_FRAMES]:
            starts.remove(near[0])
            counts[f"{kind} found"] += 1
            counts["exact"] += kind == "cuts" and near[0] == first
    return counts


def report(title: str, truth: dict[Path, dict], detectors: list[str], fast: bool) -> None:
    print(f"\n{title}\n")
    print("| detector | F1 | cuts found | to the frame | gradual found | false | keyframes | CPU s |")
    print("|---" * 8 + "|")
    for name in detectors:
        detector = Engine(Settings()).build("detector", name)
        n = sum((count(path, labels, detector, fast) for path, labels in truth.items()), Counter())
        found = n["cuts found"] + n["gradual found"]
        print(
            f"| {name} | {2 * found / (n['reported'] + n['cuts'] + n['gradual']):.3f} "
            f"| {n['cuts found']} of {n['cuts']} | {n['exact']} | {n['gradual found']} of {n['gradual']} "
            f"| {n['reported'] - found} | {n['keyframes']} | {n['cpu']:.1f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos with truth.json and boundaries.json")
    parser.add_argument("--detectors", nargs="+", default=["transitions", "adaptive", "content"])
    parser.add_argument("--fast", action="store_true")
    arguments = parser.parse_args()
    labelled = json.loads((arguments.videos / "boundaries.json").read_bytes())
    labelled = {arguments.videos / name: truth for name, truth in labelled.items()}
    report("Labelled videos", labelled, arguments.detectors, arguments.fast)
    with tempfile.TemporaryDirectory() as folder:
        report(
            "Generated edits", generate(arguments.videos, Path(folder)), arguments.detectors, arguments.fast
        )
