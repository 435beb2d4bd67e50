"""Builds the speed benchmarks' long inputs from a folder of short real clips. Needs the ffmpeg program.

usage: footage.py CLIPS OUTPUT
"""

import subprocess
import sys
from pathlib import Path

H264 = "-c:v libx264 -preset veryfast -crf 23"
ENCODINGS = {
    "30s-720p.mp4": f"-ss 300 -t 30 -vf scale=1280:720 {H264}",
    "10min-360p.mp4": f"-t 600 -vf scale=640:360 {H264}",
    "10min-720p.mp4": f"-t 600 {H264}",
    "10min-1080p.mp4": f"-t 600 -vf scale=1920:1080:flags=fast_bilinear {H264}",
    "10min-720p-vp9.webm": "-t 600 -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -row-mt 1 -b:v 1500k",
    # Grain and a one-second group of pictures, as a camera gives.
    "10s-4k-hevc10.mp4": "-ss 300 -t 10 -vf scale=3840:2160,noise=alls=4:allf=t -pix_fmt yuv420p10le "
    "-c:v libx265 -preset ultrafast -b:v 60M -x265-params keyint=30:log-level=error",
}
FIT = "fps=30,scale=1280:720:force_original_aspect_ratio=increase:flags=bilinear,crop=1280:720,setsar=1"


def ffmpeg(output: Path, options: str, *inputs: str | Path) -> Path:
    if not output.exists():
        scratch = output.with_name(f"part-{output.name}")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *inputs, "-an", *options.split(), scratch], check=True)
        scratch.rename(output)
    return output


def main(clips: Path, output: Path) -> None:
    (output / "parts").mkdir(parents=True, exist_ok=True)
    quick = f"-vf {FIT} -pix_fmt yuv420p -c:v libx264 -preset ultrafast -crf 16"
    videos = sorted(path for path in clips.iterdir() if path.suffix != ".json")
    parts = [ffmpeg(output / "parts" / f"{n}.mp4", quick, "-i", path) for n, path in enumerate(videos)]
    playlist = output / "parts" / "list.txt"
    playlist.write_text("".join(f"file {part.name}\n" for part in parts), encoding="utf-8")
    for name, options in ENCODINGS.items():
        ffmpeg(output / name, options, "-f", "concat", "-i", playlist)
    # vidtag remembers only the last few keyframes, so these repeats cost what new footage would.
    ffmpeg(output / "2h-360p.mp4", "-c copy", "-stream_loop", "11", "-i", output / "10min-360p.mp4")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
