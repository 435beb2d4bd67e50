"""Rebuilds the tables of docs/leaderboard.md.

usage: leaderboard.py photos MIRFLICKR [--table 428-d|siglip2] [--row NAME]...
       leaderboard.py videos VIDEOS WORDS PHOTOS [--row NAME]...

VIDEOS is a folder of labelled videos, WORDS the file of the words that their labels cover, and PHOTOS a
tagged photo folder. With --row, only those rows are measured again.
"""

import argparse
import re
import time
import tracemalloc
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import vidtag.images
from vidtag import (
    Candidates,
    Collection,
    Localizer,
    Offer,
    Scores,
    Settings,
    Trial,
    hookimpl,
    log,
    read_dataset,
    read_photo_folder,
    show_progress,
    tag_key,
)
from vidtag.core.corrections import CorrectionSet
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.formatting import cell_text
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.method_run import MethodRun, run_method
from vidtag_plugins.evaluators.f_scores import FScores

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"
Row = tuple[str, list[str]]

PHOTO_METHODS = {"428-d": "paper-photos", "siglip2": "photos"}
PHOTO_ROWS = [
    *(
        "user-tags",
        "frequency",
        "cooccurrence",
        "slt",
        "tagrel",
        "tagrel-fusion",
        "tagprop",
        "fisher",
        "ridge",
    ),
    *("synsets", "concepts", "rwr", "rwtr", "trvsc", "lres", "mpmf", "rmtf", "combined"),
]
PHOTO_COLUMNS = {"macro_f": "macro F", "held_out_f": "held-out F", "image_f": "per-image F", "map": "mAP"}
DEVELOPMENT_PHOTOS = 3000

VIDEO_ROWS: dict[str, dict[str, Any]] = {
    "user-tags": {"refiner": "user-tags", "photos": None},
    "paper": {"method": "paper"},
    "paper, SigLIP 2": {"method": "paper", "features": ["siglip2"]},
    "tagrel": {"refiner": "tagrel"},
    "tagrel, weighted": {"refiner": "tagrel", "options": {"tagrel": {"weighted": True}}},
    "suggestion-score": {"refiner": "suggestion-score"},
    "smoothing": {"refiner": "smoothing"},
    "mil, photos": {"refiner": "mil"},
    "mil, videos": {"refiner": "mil", "photos": None},
    "shottagger, photos": {"refiner": "shottagger"},
    "shottagger, videos": {"refiner": "shottagger", "photos": None},
    "bipartite": {"refiner": "bipartite"},
    "concepts": {"refiner": "concepts"},
    "default, no photos": {"photos": None},
    "default": {},
    "default, smoothing": {"refiner": "smoothing", "options": {"smoothing": {"base": "default"}}},
    "default, shottagger": {"refiner": "shottagger", "options": {"shottagger": {"base": "default"}}},
}
VIDEO_COLUMNS = {
    "f1": "F1",
    "stocked_f1": "F1, tags with photos",
    "decoys_claimed": "decoys claimed",
    "suggestion_accuracy": "accuracy",
    "correct_suggestions": "correct suggestions",
    "map": "mAP",
    "refused": "videos refused",
}


@dataclass
class HeldOut:
    """Macro F without the first photos, on which the options' defaults were chosen."""

    subject = "photos"

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        [trial] = trials
        judged = trial.judged.copy()
        judged[:DEVELOPMENT_PHOTOS] = False
        return {"held_out_f": FScores().evaluate([replace(trial, judged=judged)])["macro_f"]}


@hookimpl
def vidtag_evaluators() -> Offer:
    return {"held-out": HeldOut}


def photo_rows(folder: Path, method: str, names: Sequence[str]) -> Iterator[Row]:
    comparison = vidtag.images.evaluate(
        folder,
        method=method,
        refiners=names,
        options={"slt": {"joining": "early"}},
        evaluators=["f-scores", "map", "held-out"],
        plugins=[__file__],
    )
    print(comparison.report().summary)
    for outcome in comparison.outcomes:
        yield outcome.name, cells(outcome.figures, PHOTO_COLUMNS, outcome.cpu_seconds, outcome.peak_mb)


class Metered:
    """Stands in for a refiner, and notes the CPU time and the memory that it takes."""

    def __init__(self, refiner: Any) -> None:
        self.refiner, self.seconds, self.peak_mb = refiner, 0.0, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.refiner, name)

    def fit(self, reference: Collection) -> "Metered":
        self.reference = reference
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        if "text" in self.refiner.needs:
            candidates.vectors()  # reading the tags is the extractor's time
        tracemalloc.start()
        start = time.process_time()
        try:
            return self.refiner.fit(self.reference).score(queries, candidates)
        finally:
            self.seconds += time.process_time() - start
            self.peak_mb = max(self.peak_mb, tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()


def no_corrections(*_: object) -> CorrectionSet:
    return CorrectionSet()


def video_rows(folder: Path, words: Path, photos: Path, names: Sequence[str]) -> Iterator[Row]:
    """A video that a method refuses, for want of photos or of negative ones, keeps its tags untouched."""
    dataset, common = read_dataset(folder), Settings(vocabulary=words, photos=photos, corrections=False)
    stocked = {tag_key(tag) for photo in read_photo_folder(photos) for tag in photo.tags}
    baseline = Localizer(replace(common, **VIDEO_ROWS["user-tags"]))
    run_on = partial(run_method, dataset=dataset, load_corrections=no_corrections)
    untouched = run_on("user-tags", baseline, learn_from_videos=False, keep_going=False).results
    for name in names:
        localizer = Localizer(replace(common, **VIDEO_ROWS[name]))
        localizer.refiner = meter = Metered(localizer.refiner)
        run = run_on(name, localizer, learn_from_videos=name.endswith("videos"), keep_going=True)
        for video, why in run.failures.items():
            log.warning("%s refused %s: %s", name, video, why)
        measured = MethodEvaluation(
            MethodRun(untouched | run.results), dataset.labels, EvaluatorSet(localizer.engine, "video")
        )
        trials = [
            replace(t, judged=t.judged & [tag_key(tag) in stocked for tag in t.tags]) for t in measured.trials
        ]
        figures = {
            **measured.figures,
            "stocked_f1": measured.evaluators.only("f1").figures(trials)["f1"],
            "refused": len(run.failures),
        }
        yield name, cells(figures, VIDEO_COLUMNS, meter.seconds, meter.peak_mb)


def cells(figures: Mapping[str, Any], columns: Mapping[str, str], seconds: float, mb: float) -> list[str]:
    texts = [cell_text(figures[name], digits=3) for name in columns]
    return [*texts, f"{seconds:.1f}", f"{mb:.0f}"]


def publish(table: str, columns: Mapping[str, str], order: Sequence[str], rows: Iterator[Row]) -> None:
    """Puts each row, as it arrives, into the table that follows `<!-- TABLE -->` on the page."""
    heading = (
        f"| method | {' | '.join(columns.values())} | CPU s | peak MB |\n|:--|{'--:|' * (len(columns) + 2)}\n"
    )
    for name, texts in rows:
        print(row := f"| {name} | {' | '.join(texts)} |", flush=True)
        before, old, after = re.split(rf"(?<=<!-- {table} -->\n)((?:\|.*\n)*)", PAGE.read_text("utf-8"))
        lines = {line.split("|")[1].strip(): line for line in old.splitlines()} | {name: row}
        body = "".join(f"{lines[known]}\n" for known in order if known in lines)
        PAGE.write_text(before + heading + body + after, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    photo_job, video_job = jobs.add_parser("photos"), jobs.add_parser("videos")
    photo_job.add_argument("mirflickr", type=Path)
    photo_job.add_argument("--table", choices=PHOTO_METHODS)
    photo_job.add_argument("--row", choices=PHOTO_ROWS, action="append")
    for argument in ("videos", "words", "photos"):
        video_job.add_argument(argument, type=Path)
    video_job.add_argument("--row", choices=VIDEO_ROWS, action="append")
    given = parser.parse_args()
    with show_progress():
        if given.job == "videos":
            measured = video_rows(given.videos, given.words, given.photos, given.row or list(VIDEO_ROWS))
            publish("videos", VIDEO_COLUMNS, list(VIDEO_ROWS), measured)
        else:
            for table in [given.table] if given.table else PHOTO_METHODS:
                measured = photo_rows(given.mirflickr, PHOTO_METHODS[table], given.row or PHOTO_ROWS)
                publish(table, PHOTO_COLUMNS, PHOTO_ROWS, measured)
