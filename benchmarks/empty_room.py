"""The processor time of `localize` on a camera that sees nothing happen, beside that of a bare decode.

The first five seconds of VIDEO, in which nothing may move, are played to and fro with sensor noise, at 720p
and 30 frames a second. It needs the ffmpeg program.
"""

import argparse
import tempfile
import time
from pathlib import Path

import vidtag
from decoding import bare
from footage import H264, ffmpeg

TO_AND_FRO = "trim=0:5,scale=1280:720,fps=30,split[a][b];[b]reverse[r];[a][r]concat,noise=alls=3:allf=t"


def measure(video: Path, minutes: int, folder: Path) -> None:
    loop = ffmpeg(folder / "loop.mp4", f"-filter_complex {TO_AND_FRO} {H264} -g 60", "-i", video)
    room = ffmpeg(folder / "room.mp4", "-c copy", "-stream_loop", str(6 * minutes - 1), "-i", loop)
    print("| work | processor seconds | keyframes |\n|---|--:|--:|")
    began = time.process_time()
    for _ in bare(room):
        pass
    print(f"| bare decode | {time.process_time() - began:.0f} | |", flush=True)
    for name, sources in (("pictures alone", []), ("with the text sources", None)):
        began = time.process_time()
        result = vidtag.localize(room, "person", text_sources=sources, fresh=True, corrections=False)
        print(f"| {name} | {time.process_time() - began:.0f} | {len(result.keyframes)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--minutes", type=int, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.video, arguments.minutes, Path(folder))
