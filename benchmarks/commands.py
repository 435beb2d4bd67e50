"""Times every command, and the Python API, on a small and a large input. Prints a Markdown table.

usage: commands.py FOOTAGE DATASET PHOTOS

FOOTAGE is the folder that footage.py made. It all runs in a new VIDTAG_HOME, with the downloaded models
but none of SigLIP 2's graphs. Each figure is one whole process.
"""

import csv
import os
import sys
import tempfile
from itertools import islice
from pathlib import Path

import vidtag
from speed import TAGS, measure
from speed_table import DOUBTFUL_TAGS
from vidtag_plugins.features.siglip import files
from vidtag_plugins.features.siglip.model import BASE

SAMPLE = Path(__file__).parents[1] / "data" / "sample.mp4"


def seconds(*arguments: object, runs: int = 1) -> str:
    command = arguments if arguments[0] == "-c" else ("-m", "vidtag", *arguments)
    times = sorted(measure([sys.executable, *map(str, command)])[0] for _ in range(runs))
    return f"{times[runs // 2]:.2f} s"


def photo_folder(photos: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    with (folder / "tags.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((photo.location, ",".join(photo.tags)) for photo in vidtag.read_photo_folder(photos))
        csv.writer(file).writerows([("file", "tags"), *islice(rows, count)])
    return folder


def main(footage: Path, dataset: Path, photos: Path, scratch: Path) -> None:
    model, speech_models = files.locate(BASE), list(vidtag.home("models").glob("whisper-*"))
    os.environ["VIDTAG_HOME"] = str(scratch / "home")
    os.environ.pop("VIDTAG_MODELS", None)
    files.own_folder(BASE).mkdir(parents=True)
    for name in files.file_bytes(BASE):
        (files.own_folder(BASE) / name).symlink_to(model / name)
    for folder in speech_models:
        (vidtag.home("models") / folder.name).symlink_to(folder)

    def row(label: str, *cells: str) -> None:
        print("|", " | ".join([label, *cells, *[""] * (2 - len(cells))]), "|", flush=True)

    videos = [SAMPLE, footage / "10min-720p.mp4"]
    saved = [scratch / "small.json", scratch / "large.json"]
    albums = [photo_folder(photos, count, scratch / str(count)) for count in (50, 500)]
    row("", "small", "large")
    print("|---|--:|--:|")
    row("`--help`", seconds("--help", runs=5))
    row("`plugins`", seconds("plugins", runs=5))
    row("`localize`, the first run after the download", seconds("localize", SAMPLE))
    pairs = list(zip(videos, saved, strict=True))
    row("`localize --fresh`", *(seconds("localize", v, "--tags", TAGS, "--fresh", "-o", s) for v, s in pairs))
    again = [(video, DOUBTFUL_TAGS.replace(",", f"{'s' * n},")) for n, video in enumerate(videos)]
    row("`localize` again, with other tags", *(seconds("localize", v, "--tags", tags) for v, tags in again))
    call = "import vidtag; vidtag.localize({!r}, {!r}, fresh=True)"
    row("`vidtag.localize(fresh=True)`", *(seconds("-c", call.format(str(v), TAGS)) for v in videos))
    for ending in ("vtt", "otio", "html"):
        row(
            f"`export` to .{ending}",
            *(seconds("export", s, "-o", s.with_suffix(f".{ending}")) for s in saved),
        )
    row("`index`, after `localize`", *(seconds("index", video) for video in videos))
    row("`index` again", *(seconds("index", video) for video in videos))
    row("`search`", seconds("search", "dog on a beach"))
    row("`correct`", *(seconds("correct", video, "Rex", 1, 3) for video in videos))
    row("`evaluate`, 24 videos", "", seconds("evaluate", dataset, "-o", scratch / "report.html"))
    row("`evaluate` again", "", seconds("evaluate", dataset, "-o", scratch / "report.html"))
    row("`images refine`, 50 and 500 photos", *(seconds("images", "refine", album) for album in albums))
    row("`images refine` again", *(seconds("images", "refine", album) for album in albums))
    photo = vidtag.read_photo_folder(albums[0])[0].location
    row("`images recommend`", *(seconds("images", "recommend", photo, "--photos", album) for album in albums))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(*map(Path, sys.argv[1:]), Path(folder))
