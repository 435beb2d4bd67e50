"""How often a three-second appearance in a long static take gets keyframes of its own, to within a second.

The takes are a folder's calmest, played to and fro for 40 s. What appears is a part of another take.
"""

import argparse
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from edits import HEIGHT, WIDTH, Take, encode, read_takes, split_videos
from vidtag import Settings
from vidtag.plugins.engine import Engine
from vidtag.video.scan import Scan

RATE, SECONDS, TAKES, LENGTH = 12, 40, 10, 3
ENTRANCES, AREAS = ("cuts in", "fades in", "walks across"), (0.03, 0.1, 0.25)


def calmest(takes: list[Take]) -> list[Take]:
    """Each video's calmest take of at least three seconds, apart from titles on black."""
    long = [take for take in takes if len(take.frames) > 3 * take.rate and np.median(take.frames) > 30]
    long.sort(key=lambda take: np.mean(take.frames[::3].std(axis=0).max(axis=2) > 6))
    return [take for take in long if take is next(t for t in long if t.source == take.source)][:TAKES]


def with_appearance(take: Take, thing: np.ndarray, entrance: str, area: float, start: float) -> np.ndarray:
    steps, last = (np.arange(SECONDS * RATE) * take.rate / RATE).astype(int), len(take.frames) - 1
    frames = take.frames[last - np.abs(steps % (2 * last) - last)]
    side = round((area * WIDTH * HEIGHT) ** 0.5)
    thing, top = cv2.resize(thing, (side, side)), round(start * 7) % (HEIGHT - side)
    for number in range(LENGTH * RATE):
        share = (number + 0.5) / (LENGTH * RATE)
        across = share * (WIDTH + side) - side if entrance == "walks across" else start * 31 % (WIDTH - side)
        left, opacity = round(across), min(1, 6 * share, 6 - 6 * share) if entrance == "fades in" else 1
        place = frames[round(start * RATE) + number, top : top + side, max(left, 0) : left + side]
        place[:] = opacity * thing[:, max(-left, 0) :][:, : place.shape[1]] + (1 - opacity) * place
    return frames


def generate(videos: Path, folder: Path) -> dict[Path, tuple[str, float, float]]:
    takes = [take for paths in split_videos(videos) for path in paths for take in read_takes(path)]
    random, cases = np.random.default_rng(0), {}
    for number, (take, entrance, area) in enumerate(product(calmest(takes), ENTRANCES, AREAS)):
        thing, start = takes[random.integers(len(takes))].frames[0, 10:-10, 30:-30], random.uniform(8, 32)
        encode(with_appearance(take, thing, entrance, area, start), RATE, path := folder / f"{number}.mp4")
        cases[path] = entrance, area, start
    return cases


def report(cases: dict[Path, tuple[str, float, float]]) -> None:
    detector, found, count = Engine(Settings()).build("detector", "transitions"), Counter(), 0
    for path, (entrance, area, start) in cases.items():
        scan = Scan(path, detector)
        count += sum(1 for _ in scan)
        if inside := [k for k in scan.timeline.keyframes if start <= k.time < start + LENGTH]:
            found[entrance, area] += (
                max(abs(inside[0].start - start), abs(inside[-1].end - start - LENGTH)) <= 1
            )
    print("| share of the picture | " + " | ".join(ENTRANCES) + " |\n|---|---|---|---|")
    for area in AREAS:
        print(f"| {area:.0%} | " + " | ".join(f"{found[e, area]} of {TAKES}" for e in ENTRANCES) + " |")
    print(f"\n{count / len(cases):.1f} keyframes for each {SECONDS} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos with truth.json and boundaries.json")
    with tempfile.TemporaryDirectory() as folder:
        report(generate(parser.parse_args().videos, Path(folder)))
