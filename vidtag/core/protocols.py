"""What each kind of plugin must be able to do. A plugin inherits from nothing.

A plugin's options are its constructor's keyword arguments. Members that a docstring calls optional
may be left out. `docs/plugins/` explains each kind with an example.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from vidtag.core.arrays import Floats, Image
    from vidtag.core.collection import Block, Candidates, Collection, Neighbours, Scores
    from vidtag.core.frame import Frame, Transition
    from vidtag.core.media import Photo, Video
    from vidtag.core.result import Result
    from vidtag.core.tags import Tag
    from vidtag.core.trial import Trial


class VideoSource(Protocol):
    """Turns what the user typed into a file to decode and its description.

    Optional: `members(source)` lists the videos of a folder or playlist, or just `source`.
    """

    def claims(self, source: str) -> bool: ...

    def fetch(self, source: str) -> Video: ...


class ShotDetector(Protocol):
    """Finds the transitions between shots while the frames stream past.

    Optional:
        delay: the most seconds after its start that a transition is reported (2).
        skips_frames: True if it does without the frames that no others are predicted from.
    """

    def detect(self, frames: Iterator[Frame]) -> Iterable[Transition]: ...


class FeatureExtractor(Protocol):
    """Turns pictures of any size into vectors.

    Optional:
        metric: "cosine" (the default), "l2" or "l1".
        model: names the vector space, if other plugins or options share it.
        embed_texts(texts): vectors for tags, in the same space.
        boxes, embed_regions(images): images x (1 + boxes) x dimensions, the whole picture first.
        fit(images): learns from a sample of the photos; `model` must then name what was learned.
        batch_size: the most images in one call (16).
        thread_safe: whether the host may make several calls at once (False).
    """

    def embed_images(self, images: Sequence[Image]) -> Floats: ...


class TagFilter(Protocol):
    """Returns the tags in order: each as it is, with a `core`, or `filtered` with a reason.

    It is not shown tags that an earlier filter dropped. `video` is None for photos' tags.
    """

    def filter(self, tags: Sequence[Tag], video: Video | None) -> Sequence[Tag]: ...


class TagExpander(Protocol):
    """Proposes related tags, best first, each with its `source`. Raises `ServiceError` when it cannot.

    Optional: `online`, whether the tags leave the machine (True).
    """

    def expand(self, tags: Sequence[str], video: Video) -> Iterable[Tag]: ...


class PhotoSource(Protocol):
    """Finds tagged photos, most relevant first. Raises `ServiceError` when it cannot.

    The host caches an online source's answers, and calls `load` from several threads. Any other
    `VidtagError` from `load` skips that one photo.

    Optional:
        online: whether the tags leave the machine (True).
        searches_a_minute: added tags fetch photos only within this, unless the refiner needs photos.
        keep_seconds: how long its photos and their vectors may be cached.
        notice: a sentence that results must carry.
    """

    def search(self, tag: str, count: int) -> Sequence[Photo]: ...

    def load(self, photo: Photo) -> bytes: ...


class NeighbourIndex(Protocol):
    """Finds the rows of a block that are nearest to other vectors."""

    def fit(self, block: Block) -> object: ...

    def search(self, vectors: Floats, k: int) -> Neighbours: ...


class Refiner(Protocol):
    """Scores tags for photos or keyframes. The reference may be empty, and may hold the queries.

    Optional:
        needs: any of "photos" (a reference that is not empty), "owners", "text" and "time".
        whole_collection: True if it can score only the collection that it was fitted on.
        fitted(), restore(reference, arrays): what `fit` learned, as named arrays, for the host to cache.
    """

    def fit(self, reference: Collection) -> object: ...

    def score(self, queries: Collection, candidates: Candidates) -> Scores: ...


class Evaluator(Protocol):
    """Turns scores and ground truth into named figures. None is undefined, and an int is a count.

    Optional:
        subject: "video" or "photos", if it suits only one.
        meanings: a few words on each figure, by name, for the report.
    """

    def evaluate(self, trials: Sequence[Trial]) -> Mapping[str, float | None]: ...


class Exporter(Protocol):
    """Writes a result to `path`, which the host then moves into place.

    Optional:
        extensions: the file name endings that choose it, such as (".vtt",).
        write_all(results, path): several videos in one output.
        needs: ("thumbnails",) if it shows keyframes.
        folder: True if `path` is an empty folder to fill.
        file_names(results): the files that it will put in that folder, to be checked before it runs.
    """

    def write(self, result: Result, path: Path) -> None: ...
