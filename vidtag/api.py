"""The entry points that draw on the user's library: for its corrections, and for stored transcripts."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from vidtag.core.result import Result
from vidtag.library.correction_set import load_corrections
from vidtag.library.transcripts import load_transcripts
from vidtag.pipeline import Pipeline, Source, Tags
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.support.files import PathLike

if TYPE_CHECKING:
    from vidtag.evaluation.comparison import Evaluation
    from vidtag.evaluation.video_dataset import VideoDataset


def localize(source: Source, tags: Tags = None, **settings: Any) -> Result:
    """Find when each tag is seen, said or written in a video file or a video on the web.

    With no `tags`, the video's own are used. The keyword arguments are the fields of `Settings`.
    """
    return Localizer(Settings(**settings)).localize(source, tags)


class Localizer(Pipeline):
    """Localizes any number of videos with one set of plugins, so that the models load once."""

    def localize(self, source: Source, tags: Tags = None) -> Result:
        """The result for one video. With no `tags`, the video's own are used."""
        video = self.fetch(source, tags)
        result, _ = self.run(video, corrections=load_corrections(self.engine.settings, video.path))
        return result


def export(results: Result | Sequence[Result], *outputs: PathLike, **settings: Any) -> None:
    """Write a result, or several, to each output: a path, or "FORMAT:path".

    The keyword arguments are the fields of `Settings`, such as `options={"clips": {"tag": "koala"}}`.
    """
    from vidtag.exporting import ResultOutputs  # `localize` should not wait for these to load
    from vidtag.exporting.saved_results import relinked

    results = [results] if isinstance(results, Result) else results
    # A result without `picture_start` was saved by an earlier release, and needs its video to correct times.
    results = [relinked(r, Path()) if r.video.picture_start is None else r for r in results]
    engine = Engine(Settings(**settings))
    stored = partial(load_transcripts, engine.settings.library_file)
    ResultOutputs(engine, outputs, several=len(results) > 1, stored_transcripts=stored).write(results)


def evaluate(
    dataset: "PathLike | VideoDataset",
    *,
    methods: Sequence[str] = (),
    refiners: Sequence[str] = (),
    compare: Mapping[str, Sequence[Any]] | None = None,
    thresholds: str | Sequence[float] = (),
    reference: Literal["photos", "videos"] = "photos",
    keep_going: bool = True,
    **settings: Any,
) -> "Evaluation":
    """Measure each of the `methods`, with each of the `refiners`, against a folder of labelled videos.

    `compare` runs each of them with every value of a setting: {"threshold": [0.4, 0.6]}.
    Without `keep_going`, the first video that fails raises its error.
    The other keyword arguments are the fields of `Settings`, but `corrections` is off unless given.
    """
    from vidtag.evaluation.comparison import compare_methods  # `localize` should not wait for it to load

    common = Settings(**{"corrections": False, **settings})
    return compare_methods(
        dataset, common, methods, refiners, compare or {}, thresholds, reference, keep_going, load_corrections
    )
