"""Runs one method over every video of a data set, and times its two stages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

from vidtag.core.collection import Collection
from vidtag.core.corrections import CorrectionSet
from vidtag.core.media import Video
from vidtag.core.result import Result
from vidtag.core.tags import Tag
from vidtag.evaluation.trials import require_labels_fit
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.pipeline import Pipeline
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError
from vidtag.support.progress import progress
from vidtag.video.analyse import analyse

T = TypeVar("T")
CorrectionLoader = Callable[[Settings, Path], CorrectionSet]

_RECORDED = ("vocabulary", "photos", "photos_per_tag", "online", "corrections", "device")


@dataclass
class MethodRun:
    """One method's results. Both mappings are by the video's name."""

    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    analysis_seconds: float | None = None
    """Fetching, decoding, embedding and transcribing, or reading the analysis from the cache."""
    scoring_seconds: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings that a result does not record itself, such as the vocabulary and the photos."""


def run_method(
    name: str,
    pipeline: Pipeline,
    dataset: VideoDataset,
    learn_from_videos: bool,
    keep_going: bool,
    load_corrections: CorrectionLoader,
) -> MethodRun:
    """Analyse every video, then score each. With `keep_going`, one that fails is recorded and skipped.

    With `learn_from_videos`, the refiner's reference is the other videos' keyframes instead of photos.
    """
    engine = pipeline.engine
    run = MethodRun(settings=recorded_settings(engine.settings, learn_from_videos))
    fetched: dict[str, Video] = {}
    collections: dict[str, Collection] = {}

    def run_stage(stage: str, videos: Mapping[str, T], work: Callable[[str, T], None]) -> float:
        """Call `work` on each video, and return the seconds taken."""
        start = perf_counter()
        with progress(f"{name}: {stage}", len(videos)) as advance:
            for video, item in videos.items():
                try:
                    work(video, item)
                except (VidtagError, OSError) as error:
                    if not keep_going:
                        raise
                    run.failures[video] = str(error)
                advance()
        return perf_counter() - start

    def prepare(video_name: str, source: str) -> None:
        video = pipeline.fetch(source, dataset.labels[video_name].tags)
        if learn_from_videos:
            tags = engine.filter_tags([Tag(text) for text in video.tags], video)
            carried = [tag.query for tag in tags if tag.reason is None]
            collections[video_name] = analyse(engine, video.path).collection(carried)
        else:
            pipeline.providers.start(video, video.tags)  # not entered: it only refuses a run without photos
        if not engine.settings.fresh:  # fills the cache, so that scoring can be timed alone
            pipeline.analyse(video)
        fetched[video_name] = video

    def score(video_name: str, video: Video) -> None:
        reference = _other_videos(collections, video_name) if learn_from_videos else None
        result, _ = pipeline.run(video, reference, load_corrections(engine.settings, video.path))
        require_labels_fit(dataset.labels[video_name], result)
        run.results[video_name] = result

    run.analysis_seconds = run_stage("analysing", dataset.sources, prepare)
    run.scoring_seconds = run_stage("scoring", fetched, score)
    return run


def recorded_settings(settings: Settings, learn_from_videos: bool) -> dict[str, Any]:
    used = {name: getattr(settings, name) for name in _RECORDED}
    plain = {name: str(value) if isinstance(value, Path) else value for name, value in used.items()}
    return plain | {"reference": "videos" if learn_from_videos else "photos"}


def _other_videos(collections: Mapping[str, Collection], name: str) -> Collection:
    """The keyframes of all the other videos. Copies of this video under other names are left out."""
    own = collections[name]
    return Collection.joined([other for other in collections.values() if other.videos != own.videos])
