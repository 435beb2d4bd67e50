"""`vidtag calibrate`: fitting a model's profile on labelled videos, and cross-validating it by video."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vidtag.core.collection import Collection
from vidtag.core.labelled_video import LabelledVideo
from vidtag.core.media import Video
from vidtag.core.profile import Profile
from vidtag.core.protocols import SupportsCalibrate
from vidtag.evaluation.comparison import Evaluation
from vidtag.evaluation.cosines import with_estimated_cosines
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.labelling import labelled_video
from vidtag.evaluation.method_run import MethodRun, recorded_settings
from vidtag.evaluation.trials import require_labels_fit
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.inputs.photos import read_photo_folder
from vidtag.inputs.vocabulary import everyday_words
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.pipeline import Pipeline
from vidtag.plugins.profiles import fitted_path
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError
from vidtag.support.progress import progress
from vidtag.support.text import counted

FOLDS = 5
FEWEST_VIDEOS = FOLDS
FEWEST_LABELS = 20
"""The videos' own tags must be labelled visible this often, and absent as often."""
PHOTOS_SAMPLED = 2000


@dataclass(frozen=True)
class Calibrated:
    path: Path
    """Where the profile is stored."""
    evaluation: Evaluation
    """The results with the profile that was in use before, and the cross-validated ones."""


def calibrate(dataset: VideoDataset, settings: Settings) -> Calibrated:
    """Fit the profile of the chosen feature that reads text, and store it for later runs."""
    names = [name for name, labels in dataset.labels.items() if labels.labelled]
    if len(names) < FEWEST_VIDEOS:
        raise VidtagError(
            f"{dataset.truth_file} has {counted(len(names), 'labelled video')}, too few to calibrate on. "
            f"Label at least {FEWEST_VIDEOS}."
        )
    dataset = replace(dataset, labels={name: dataset.labels[name] for name in names})
    pipeline = Pipeline(settings)
    if not pipeline.refiner.plugin_has(SupportsCalibrate):
        raise VidtagError(f"The refiner {pipeline.refiner.name!r} cannot be calibrated. Choose another.")
    engine = pipeline.engine
    extractor = engine.build("feature", engine.candidates([]).text_block)
    evaluators = EvaluatorSet(engine, "video")

    videos: dict[str, Video] = {}
    labelled: dict[str, LabelledVideo] = {}
    before = MethodRun(settings=recorded_settings(settings, learn_from_videos=False))
    with progress("Analysing", len(names)) as advance:
        for name, labels in dataset.labels.items():
            videos[name] = pipeline.fetch(dataset.sources[name], labels.tags)
            labelled[name] = labelled_video(pipeline, videos[name], labels)
            before.results[name], _ = pipeline.run(videos[name], labelled[name].photos)
            try:
                require_labels_fit(labels, before.results[name])
            except VidtagError as error:
                raise VidtagError(f"{name}: {error}") from error
            advance()
    _require_enough_labels(labelled.values(), dataset)

    fitter = _Fitter(pipeline, extractor.model, _photo_sample(pipeline), _made_by(dataset, pipeline))
    fitted = fitter.fit(list(labelled.values()))
    held_out = _cross_validate(fitter, videos, labelled)
    evaluation = Evaluation.of(dataset, {"before": before, "cross-validated": held_out}, evaluators)
    path = fitted_path(extractor.model)
    path.parent.mkdir(parents=True, exist_ok=True)
    fitted.write(path)
    return Calibrated(path, evaluation)


@dataclass(frozen=True)
class _Fitter:
    """Fits one model's profile on any of the videos."""

    pipeline: Pipeline
    model: str
    photos: Collection
    made_by: str

    def fit(self, videos: Sequence[LabelledVideo]) -> Profile:
        """The cosines and the newly fitted parts. An earlier calibration has no part in them."""
        start = self.pipeline.engine.profiles.declared(self.model)
        if start is None or start == Profile(self.model):
            candidates = videos[0].candidates
            keyframes = [video.keyframes.blocks[candidates.text_block].vectors for video in videos]
            start = Profile(self.model, made_by={"cosines": self.made_by})
            start = with_estimated_cosines(start, keyframes, candidates.vectors(everyday_words()))
        videos = [replace(video, candidates=replace(video.candidates, profile=start)) for video in videos]
        parts = self.pipeline.refiner.fit_profile_parts(videos, self.photos)
        notes = {name: note for name, note in start.made_by.items() if name not in start.parts}
        return replace(start, parts={}, made_by=notes).with_parts(parts, self.made_by)


def _cross_validate(
    fitter: _Fitter, videos: Mapping[str, Video], labelled: Mapping[str, LabelledVideo]
) -> MethodRun:
    """Each video's result, under a profile that was fitted without its fold."""
    pipeline = fitter.pipeline
    run = MethodRun(settings=recorded_settings(pipeline.engine.settings, learn_from_videos=False))
    # Copies of one file share a fold, or each would be scored by weights that were fitted on it.
    _, files = np.unique([video.keyframes.ids[0] for video in labelled.values()], return_inverse=True)
    fold_of = dict(zip(labelled, files % FOLDS, strict=True))
    with progress("Cross-validating", FOLDS) as advance:
        for fold in range(FOLDS):
            training = [video for name, video in labelled.items() if fold_of[name] != fold]
            pipeline.engine.profiles.use_fitted(fitter.fit(training))
            for name in (name for name in labelled if fold_of[name] == fold):
                run.results[name], _ = pipeline.run(videos[name], labelled[name].photos)
            advance()
    return run


def _require_enough_labels(videos: Iterable[LabelledVideo], dataset: VideoDataset) -> None:
    visible = absent = 0
    files = set()
    for video in videos:
        is_own = np.array([group == "own" for group in video.groups], bool)[video.columns]
        visible += int(np.sum(is_own & video.visible))
        absent += int(np.sum(is_own & ~video.visible))
        files.add(video.keyframes.ids[0])
    if len(files) < FEWEST_VIDEOS:
        raise VidtagError(
            f"{dataset.truth_file} repeats videos. Label at least {FEWEST_VIDEOS} different ones."
        )
    if min(visible, absent) < FEWEST_LABELS:
        raise VidtagError(
            f"{dataset.truth_file} has {visible} labels of a video's own tag as visible and {absent} as "
            f"absent, too few to calibrate on. Label at least {FEWEST_LABELS} of each."
        )


def _photo_sample(pipeline: Pipeline) -> Collection:
    """An even sample of the user's photo folder, whatever their tags."""
    settings = pipeline.engine.settings
    if not settings.photos:
        return Collection.empty()
    photos = read_photo_folder(Path(settings.photos))
    step = -(-len(photos) // PHOTOS_SAMPLED) or 1
    return PhotoEmbedder(pipeline.engine.extractors, fresh=settings.fresh).collect(photos[::step])


def _made_by(dataset: VideoDataset, pipeline: Pipeline) -> str:
    """The command and its inputs. Only the last parts of paths are given, as a profile may be shared."""
    settings, choices = pipeline.engine.settings, pipeline.engine.choices
    words = [f"vidtag calibrate {dataset.truth_file.resolve().parent.name}"]
    words.append(f"--features {','.join(choices.features or ())} --refiner {choices.refiner}")
    for option, value in {"--vocabulary": settings.vocabulary, "--photos": settings.photos}.items():
        if isinstance(value, str | Path):
            words.append(f"{option} {Path(value).resolve().name}")
    verdicts = sum(len(labels.verdicts) for labels in dataset.labels.values())
    return (
        f"{' '.join(words)}, with {counted(len(dataset.labels), 'video')} and {counted(verdicts, 'verdict')}"
    )
