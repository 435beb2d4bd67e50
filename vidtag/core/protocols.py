"""What each kind of plugin must be able to do. A plugin inherits from nothing.

A plugin's options are its constructor's keyword arguments. The kinds come first. The optional
abilities follow: `Supports...` adds methods to a kind, and `Has...` is one attribute.
`docs/plugins/` explains each kind with an example.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from vidtag.core.arrays import Floats, Image
    from vidtag.core.collection import Block, Candidates, Collection, Neighbours, Scores
    from vidtag.core.frame import Frame, Transition
    from vidtag.core.geometry import Box
    from vidtag.core.labelled_video import LabelledVideo
    from vidtag.core.media import Photo, Video
    from vidtag.core.profile import Part, Profile
    from vidtag.core.result import Result
    from vidtag.core.tags import Tag
    from vidtag.core.timed_text import TimedText
    from vidtag.core.trial import Trial


class VideoSource(Protocol):
    """Turns what the user typed into a file to decode and its description."""

    def claims(self, source: str) -> bool: ...

    def fetch(self, source: str) -> Video: ...


class ShotDetector(Protocol):
    """Finds the transitions between shots while the frames stream past."""

    def detect(self, frames: Iterator[Frame]) -> Iterable[Transition]: ...


class FeatureExtractor(Protocol):
    """Turns pictures of any size into vectors."""

    def embed_images(self, images: Sequence[Image]) -> Floats: ...


class TextSource(Protocol):
    """Finds what is said in a video, or what is written on its screen. It runs in a thread of its own."""

    @property
    def kind(self) -> str:
        """Either "said" or "written"."""

    def read(self, video: Video, spoken_language: Callable[[], str | None]) -> TimedText | None:
        """All of the video's text of this kind, or None if this source has no way to know it.

        `spoken_language` gives the language by listening, which is slow. It gives None if it cannot.
        """


class TagFilter(Protocol):
    """Returns the tags in order: each as it is, with a `core`, or `filtered` with a reason.

    It is not shown tags that an earlier filter dropped. `video` is None for photos' tags.
    """

    def filter(self, tags: Sequence[Tag], video: Video | None) -> Sequence[Tag]: ...


class TagExpander(Protocol):
    """Proposes related tags, best first, each with its `source`. Raises `ServiceError` when it cannot."""

    def expand(self, tags: Sequence[str], video: Video) -> Iterable[Tag]: ...


class PhotoSource(Protocol):
    """Finds tagged photos, most relevant first. Raises `ServiceError` when it cannot.

    The host caches an online source's answers, and calls `load` from several threads. Any other
    `VidtagError` from `load` skips that one photo.
    """

    def search(self, tag: str, count: int) -> Sequence[Photo]: ...

    def load(self, photo: Photo) -> bytes: ...


class NeighbourIndex(Protocol):
    """Finds the rows of a block that are nearest to other vectors.

    Distances follow the block's metric. For "cosine", a distance is 1 minus the cosine.
    """

    def fit(self, block: Block) -> object: ...

    def search(self, vectors: Floats, k: int) -> Neighbours: ...


class Refiner(Protocol):
    """Scores tags for photos or keyframes. The reference may be empty, and may hold the queries."""

    def fit(self, reference: Collection) -> object: ...

    def score(self, queries: Collection, candidates: Candidates) -> Scores: ...


class Evaluator(Protocol):
    """Turns scores and ground truth into named figures. None is undefined, and an int is a count."""

    def evaluate(self, trials: Sequence[Trial]) -> Mapping[str, float | None]: ...


class Exporter(Protocol):
    """Writes a result to `path`, which the host then moves into place."""

    def write(self, result: Result, path: Path) -> None: ...


# Optional methods


class SupportsMembers(VideoSource, Protocol):
    """A video source that lists the videos of a folder or playlist, or just `source` for one video."""

    def members(self, source: str) -> Iterable[str]: ...


class SupportsTexts(FeatureExtractor, Protocol):
    """A feature extractor that gives texts vectors in the same space as pictures."""

    def embed_texts(self, texts: Sequence[str]) -> Floats: ...


class SupportsRegions(FeatureExtractor, Protocol):
    """A feature extractor that also describes fixed regions of each picture."""

    @property
    def boxes(self) -> Sequence[Box]: ...

    def embed_regions(self, images: Sequence[Image]) -> Floats:
        """Images x (1 + boxes) x dimensions, with the whole picture first."""


class SupportsFit(FeatureExtractor, Protocol):
    """A feature extractor that learns from a sample of the photos. Its `model` must name what it learned."""

    def fit(self, images: Sequence[Image]) -> object: ...


class SupportsAvailable(PhotoSource, Protocol):
    """A photo source that can say, before it is built, whether it has what it needs, such as a key."""

    @classmethod
    def available(cls) -> bool: ...


class SupportsFiles(TextSource, Protocol):
    """A text source that reads other files than the video. Its text is read again when they change."""

    def files(self, video: Video) -> Iterable[Path]: ...


class SupportsSpokenLanguage(TextSource, Protocol):
    """A text source that can tell the others which language is spoken."""

    def spoken_language(self, video: Video) -> str | None: ...


class SupportsRestore(Refiner, Protocol):
    """A refiner whose fit the host can cache, as named arrays."""

    def fitted(self) -> Mapping[str, NDArray[Any]]: ...

    def restore(self, reference: Collection, arrays: Mapping[str, NDArray[Any]]) -> object: ...


class SupportsTeach(Refiner, Protocol):
    """A refiner that adjusts the scores of its `base` option to follow the user's corrections."""

    def teach(
        self, examples: Collection, rejected: Sequence[Sequence[str]], unknown: Sequence[str]
    ) -> object:
        """Take corrected keyframes, in place of any earlier ones. It is called before `fit`.

        examples: keyframes that show the tags they carry.
        rejected: for each example, the tags that it does not show.
        unknown: tags whose words mean nothing to the model, such as a pet's name.
        """


class SupportsTeachPhotos(SupportsTeach, Protocol):
    """A refiner that also learns a tag from the photos that were found for it."""

    def teach_photos(self, photos: Collection, general: Sequence[str]) -> object:
        """Take photos, in place of any earlier ones. It is called after `teach`, and before `fit`.

        photos: each carries the tags that found it, and may be a stray. None is a portrait.
        general: those tags that seem to describe a video as a whole, as "cute" does.

        An `unknown` tag that the photos do not teach belongs in `Scores.unjudged`.
        """


class SupportsCalibrate(Refiner, Protocol):
    """A refiner that fits its constants for a model, for `vidtag calibrate`."""

    def calibrate(self, videos: Sequence[LabelledVideo], photos: Collection) -> Mapping[str, Part]:
        """The parts to keep in the model's profile, by name. It is called again for each fold.

        photos: a sample of the user's photo folder, whatever their tags. It may be empty.
        """


class SupportsWriteAll(Exporter, Protocol):
    """An exporter that writes several videos to one output."""

    def write_all(self, results: Sequence[Result], path: Path) -> None: ...


class SupportsFileNames(Exporter, Protocol):
    """An exporter that names the files it will put in its folder, so that a clash is refused early."""

    def file_names(self, results: Sequence[Result]) -> Iterable[str]: ...


# Optional attributes. They are declared as properties, so that a plain class attribute fits too.


class HasVersion(Protocol):
    """Any plugin: changing `version` discards what is cached from it."""

    @property
    def version(self) -> object: ...


class HasDelay(Protocol):
    """A shot detector: the most seconds after its start that a transition is reported."""

    @property
    def delay(self) -> float: ...


class HasSkipsFrames(Protocol):
    """A shot detector: whether the decoder may skip frames that no others are predicted from."""

    @property
    def skips_frames(self) -> bool: ...


class HasMetric(Protocol):
    """A feature extractor: how its vectors are compared, by "cosine", "l2" or "l1"."""

    @property
    def metric(self) -> str: ...


class HasModel(Protocol):
    """A feature extractor: the name of its vector space, which other plugins may share."""

    @property
    def model(self) -> str: ...


class HasProfile(Protocol):
    """A feature extractor: the constants that hold for its model's vectors."""

    @property
    def profile(self) -> Profile: ...


class HasBatchSize(Protocol):
    """A feature extractor: the most images in one call."""

    @property
    def batch_size(self) -> int: ...


class HasThreadSafe(Protocol):
    """A feature extractor: whether the host may make several calls at once."""

    @property
    def thread_safe(self) -> bool: ...


class HasFallback(Protocol):
    """A text source: whether it runs only if no other source of its kind has answered."""

    @property
    def fallback(self) -> bool: ...


class HasSamplesPictures(Protocol):
    """A text source of writing: whether `read` starts by calling `sample_pictures`, which shares a decode."""

    @property
    def samples_pictures(self) -> bool: ...


class HasOnline(Protocol):
    """An expander or a photo source: whether the tags leave the machine."""

    @property
    def online(self) -> bool: ...


class HasKeepSeconds(Protocol):
    """An online photo source: how long its photos and their vectors may be cached."""

    @property
    def keep_seconds(self) -> float | None: ...


class HasSearchesAMinute(Protocol):
    """A photo source: its rate limit. Added tags fetch photos only within it."""

    @property
    def searches_a_minute(self) -> float: ...


class HasNotice(Protocol):
    """A photo source: a sentence that results must carry."""

    @property
    def notice(self) -> str | None: ...


class HasNeeds(Protocol):
    """A refiner: any of "photos", "owners", "text" and "time".

    An exporter: any of "thumbnails", "transcripts" and "sound".
    """

    @property
    def needs(self) -> Iterable[str]: ...


class HasWholeCollection(Protocol):
    """A refiner: whether it can score only the collection that it was fitted on."""

    @property
    def whole_collection(self) -> bool: ...


class HasSubject(Protocol):
    """An evaluator: "video" or "photos", if it suits only one."""

    @property
    def subject(self) -> str | None: ...


class HasBetter(Protocol):
    """An evaluator: whether "higher" or "lower" is better for each figure, by name."""

    @property
    def better(self) -> Mapping[str, str]: ...


class HasMeanings(Protocol):
    """An evaluator: a few words on each figure, by name, for the report."""

    @property
    def meanings(self) -> Mapping[str, str]: ...


class HasExtensions(Protocol):
    """An exporter: the file name endings that choose it, such as (".vtt",)."""

    @property
    def extensions(self) -> Sequence[str]: ...


class HasFolder(Protocol):
    """An exporter: whether `path` is an empty folder to fill."""

    @property
    def folder(self) -> bool: ...
