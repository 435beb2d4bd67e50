"""How long the whole `vidtag search` command takes in a large library.

    python benchmarks/search_speed.py LIBRARY --keyframes 100000 [--per-video 200]

LIBRARY is first filled to that size with noisy copies of the sample video's keyframes, without thumbnails.
Each video also repeats the sample's speech and writing for as long as it lasts. Past 100,000 keyframes, to
spare the disk, the vectors have no regions and are negated: they cost the scan as much as any, but rank last.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np

from vidtag import Block, Keyframe, Localizer, Settings, unit
from vidtag.core.timed_text import Transcript
from vidtag.library import catalog
from vidtag.library.catalog import VideoRecord
from vidtag.library.database import writing
from vidtag.library.locations import Location

WITH_REGIONS = 100_000
QUERIES = ("a dog on a beach", "people at a table", "snowy mountains", "a red car", "an animal in the grass")


def repeated(transcript: Transcript, period: float, duration: float) -> Transcript:
    """The lines again every `period` seconds, without their words' times."""
    lines = tuple(
        replace(line, start=line.start + delay, end=line.end + delay, words=())
        for delay in np.arange(0, duration, period).tolist()
        for line in transcript.text.lines
        if line.end + delay <= duration
    )
    return replace(transcript, text=replace(transcript.text, lines=lines))


def build(path: Path, keyframes: int, per_video: int) -> None:
    localizer = Localizer(Settings(vocabulary=["sky"], corrections=False))
    result, analysis = localizer.run(localizer.fetch(Path(__file__).parents[1] / "data" / "sample.mp4"))
    [(name, block)] = analysis.blocks.items()
    random = np.random.default_rng(0)
    frames = tuple(Keyframe(2 * n + 1.0, 2.0 * n, 2 * n + 2.0, n // 3) for n in range(per_video))
    timeline = replace(analysis.timeline, duration=2.0 * per_video, keyframes=frames)
    texts = [repeated(each, analysis.timeline.duration, timeline.duration) for each in analysis.transcripts]
    with writing(path) as db:
        for number in range(db.table("videos").count, keyframes // per_video):
            rows = random.integers(len(block.vectors), size=per_video)
            if number * per_video < WITH_REGIONS:
                noise = 0.01 * random.standard_normal((per_video, block.vectors.shape[1]))
                copy = replace(block.take(rows), vectors=unit(block.vectors[rows] + noise))
            else:
                copy = Block(-block.vectors[rows], model=block.model)
            video = replace(
                analysis,
                fingerprint=uuid.uuid4().hex,
                timeline=timeline,
                blocks={name: copy},
                thumbnails=(),
                transcripts=texts,
            )
            place = Location(f"clip://{number}", f"{number}.mp4", 0, 0, ())
            catalog.store(db, VideoRecord(place, result, video, ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--keyframes", type=int, default=100_000)
    parser.add_argument("--per-video", type=int, default=200)
    arguments = parser.parse_args()
    build(arguments.library, arguments.keyframes, arguments.per_video)
    walls, cpus = [], []
    for query in QUERIES:
        unseen = f"{query} {uuid.uuid4().hex[:3]}"  # so that the text model has to load
        started, before = time.perf_counter(), sum(os.times()[2:4])
        command = [
            sys.executable,
            "-m",
            "vidtag",
            "search",
            unseen,
            "--threshold=0.01",
            "--library",
            arguments.library,
        ]
        subprocess.run(command, check=True, capture_output=True)
        walls.append(time.perf_counter() - started)
        cpus.append(sum(os.times()[2:4]) - before)
    print(f"{arguments.library.stat().st_size / 1e9:.1f} GB; s: {', '.join(f'{wall:.2f}' for wall in walls)}")
    print(f"median {statistics.median(walls):.2f} s, of CPU {statistics.median(cpus):.2f} s")


if __name__ == "__main__":
    main()
