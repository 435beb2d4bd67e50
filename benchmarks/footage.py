"""Builds the speed benchmarks' long inputs from real clips and talks. Needs the ffmpeg program.

usage: footage.py VIDEOS TALK OUTPUT
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pysubs2

import vidtag

H264 = "-c:v libx264 -preset veryfast -crf 23"
ENCODINGS = {
    "30s-720p.mp4": f"-ss 300 -t 30 {H264}",
    "10min-360p.mp4": f"-t 600 -vf scale=640:360 {H264}",
    "10min-720p.mp4": f"-t 600 {H264}",
    "10min-1080p.mp4": f"-t 600 -vf scale=1920:1080:flags=fast_bilinear {H264}",
    "10min-720p-vp9.webm": "-t 600 -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -row-mt 1 -b:v 1500k",
    "10min-720p-av1.mp4": "-t 600 -c:v libsvtav1 -preset 12 -crf 38",
}
FIT = "fps=30,scale=1280:720:force_original_aspect_ratio=increase:flags=bilinear,crop=1280:720,setsar=1"
LECTURES = ("lecture_graph_algorithms.mp4", "tutorial_c_pointers.mp4")
"""Those of the talks that are continuous speech over slides."""


def ffmpeg(output: Path, options: str, *inputs: str | Path) -> Path:
    if not output.exists():
        scratch = output.with_name(f"part-{output.name}")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *inputs, *options.split(), scratch], check=True)
        scratch.rename(output)
    return output


def playlist(videos: list[Path], folder: Path, sound: str) -> list[str | Path]:
    """The ffmpeg input that plays the videos in turn, at 720p."""
    folder.mkdir(parents=True, exist_ok=True)
    quick = f"-vf {FIT} -pix_fmt yuv420p -c:v libx264 -preset ultrafast -crf 16 {sound}"
    parts = [ffmpeg(folder / f"{n}.mp4", quick, "-i", path) for n, path in enumerate(videos)]
    (folder / "list.txt").write_text("".join(f"file {part.name}\n" for part in parts), encoding="utf-8")
    return ["-f", "concat", "-i", folder / "list.txt"]


def add_captions(video: Path, copy: Path) -> None:
    """Copy the video, with Whisper's transcript beside it. No language is stated, so vidtag must find it."""
    if not copy.exists():
        result = vidtag.localize(video, [], text_sources=["whisper"], vocabulary=[], fast=True)
        [transcript] = result.transcripts
        cues = [{"start": line.start, "end": line.end, "text": line.text} for line in transcript.text.lines]
        pysubs2.load_from_whisper(cues).save(copy.with_suffix(".srt"))
        shutil.copy(video, copy)


def main(videos: Path, talk: Path, output: Path) -> None:
    clips = playlist(
        sorted(path for path in videos.iterdir() if path.suffix != ".json"), output / "parts", "-an"
    )
    for name, options in ENCODINGS.items():
        ffmpeg(output / name, options, *clips)

    lectures = playlist([talk / name for name in LECTURES], output / "lectures", "-ac 2 -ar 44100")
    speech = ffmpeg(output / "10min-speech.mp4", f"-t 600 {H264}", *lectures)
    add_captions(speech, output / "10min-captions.mp4")

    # vidtag remembers only the last few keyframes, so these repeats cost what new footage would.
    loops = ["-stream_loop", "11", "-i", output / "10min-360p.mp4", "-stream_loop", "11", "-i", speech]
    ffmpeg(output / "2h-360p.mp4", "-map 0:v -map 1:a -c copy", *loops)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
