"""The processor time of finding shots and keyframes, beside that of a bare PyAV decode of the same video."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import av

from vidtag import Settings
from vidtag.plugins.engine import Engine
from vidtag.video.scan import Scan


def bare(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    detector = Engine(Settings()).build("detector", "transitions")
    print("| video | bare decode, CPU s | vidtag | with --fast |\n|---|---|---|---|")
    for path in parser.parse_args().videos:
        seconds = []
        for work in (bare(path), Scan(path, detector), Scan(path, detector, fast=True)):
            began = time.process_time()
            for _ in work:
                pass
            seconds.append(f"{time.process_time() - began:.2f}")
        print("|", " | ".join([path.name, *seconds]), "|")
