"""Measures the rows of the video leaderboard, for leaderboard.py."""

import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from vidtag import (
    Candidates,
    Collection,
    Localizer,
    Result,
    Scores,
    Settings,
    log,
    read_dataset,
    read_photo_folder,
    tag_key,
)
from vidtag.core.corrections import CorrectionSet
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.method_run import MethodRun, run_method

ROWS: dict[str, dict[str, Any]] = {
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
    "video-detectors, photos": {"refiner": "video-detectors"},
    "video-detectors, videos": {"refiner": "video-detectors", "photos": None},
    "bipartite": {"refiner": "bipartite"},
    "concepts": {"refiner": "concepts"},
    "default, no photos": {"photos": None},
    "default": {},
    "default, smoothing": {"refiner": "smoothing", "options": {"smoothing": {"base": "default"}}},
    "default, shottagger": {"refiner": "shottagger", "options": {"shottagger": {"base": "default"}}},
}
COLUMNS = {
    "f1": "F1",
    "stocked_f1": "F1, tags with photos",
    "decoys_claimed": "decoys claimed",
    "suggestion_accuracy": "accuracy",
    "correct_suggestions": "correct suggestions",
    "map": "mAP",
    "refused": "videos refused",
    "cpu_seconds": "CPU s",
}


class Timed:
    """Stands in for a refiner, and notes the CPU time that it takes."""

    def __init__(self, refiner: Any) -> None:
        self.refiner, self.seconds = refiner, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.refiner, name)

    def fit(self, reference: Collection) -> "Timed":
        self.reference = reference
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        if "text" in self.refiner.needs:
            candidates.vectors()  # reading the tags is the extractor's time
        start = time.process_time()
        try:
            return self.refiner.fit(self.reference).score(queries, candidates)
        finally:
            self.seconds += time.process_time() - start


class VideoTable:
    """A video that a method refuses, for want of photos or of negative ones, keeps its tags untouched."""

    rows, columns = list(ROWS), COLUMNS

    def __init__(self, folder: Path, words: Path, photos: Path) -> None:
        self.dataset = read_dataset(folder)
        self.settings = Settings(vocabulary=words, photos=photos, corrections=False)
        self.stocked = {tag_key(tag) for photo in read_photo_folder(photos) for tag in photo.tags}

    def measure(self, name: str) -> dict[str, Any]:
        localizer = Localizer(replace(self.settings, **ROWS[name]))
        localizer.refiner = timed = Timed(localizer.refiner)
        run = self._run(name, localizer, keep_going=True)
        for video, why in run.failures.items():
            log.warning("%s refused %s: %s", name, video, why)
        evaluators = EvaluatorSet(localizer.engine, "video")
        measured = MethodEvaluation(MethodRun(self._untouched | run.results), self.dataset.labels, evaluators)
        with_photos = [
            replace(trial, judged=trial.judged & [tag_key(tag) in self.stocked for tag in trial.tags])
            for trial in measured.trials
        ]
        return {
            **measured.figures,
            "stocked_f1": evaluators.only("f1").figures(with_photos)["f1"],
            "refused": len(run.failures),
            "cpu_seconds": timed.seconds,
        }

    @cached_property
    def _untouched(self) -> dict[str, Result]:
        baseline = Localizer(replace(self.settings, **ROWS["user-tags"]))
        return self._run("user-tags", baseline, keep_going=False).results

    def _run(self, name: str, localizer: Localizer, keep_going: bool) -> MethodRun:
        learn_from_videos = name.endswith("videos")
        return run_method(
            name, localizer, self.dataset, learn_from_videos, keep_going, lambda *_: CorrectionSet()
        )
