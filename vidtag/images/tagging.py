"""Chooses the tags to keep, drop and add, for a tagged folder or for new photos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from vidtag.core.collection import Candidates, Collection, Scores
from vidtag.core.result import Scale
from vidtag.core.tags import Tag, distinct, require_short, split_tags, tag_key
from vidtag.images.embedding import embed_photos
from vidtag.images.vocabulary import closed_vocabulary, filtered_vocabulary
from vidtag.inputs.photos import local_photo, read_photo_folder
from vidtag.inputs.vocabulary import everyday_words
from vidtag.plugins.checked import CheckedRefiner
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.scoring.selection import ANY_EVIDENCE, ScoresByColumn, Thresholds, select_tags
from vidtag.support.errors import VidtagError
from vidtag.support.parallel import batches
from vidtag.support.progress import progress

DEFAULT_METHOD = "photos"
PHOTOS_AT_ONCE = 4_000
"""Own tags are candidates too, so scoring a whole folder at once would take photos x all their tags."""
_CONSIDERED_PER_ADDED = 4
"""How many tags are considered for each one added, as synonyms are then left out."""


@dataclass(frozen=True)
class ScoredTag:
    tag: str
    score: float


@dataclass(frozen=True)
class PhotoTags:
    """One photo's tags, best first in each list."""

    file: str
    keep: Sequence[ScoredTag]
    drop: Sequence[ScoredTag]
    add: Sequence[ScoredTag]
    filtered: Mapping[str, str]
    """Own tags that no picture can show, each with the reason."""


@dataclass(frozen=True)
class Tagging:
    """What `refine` and `recommend` return: the tags of each photo."""

    photos: Sequence[PhotoTags]
    scale: Scale
    skipped: Sequence[str]
    """The files that could not be read."""
    settings: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return {"schema": 1, **asdict(self)}


def refine(
    folder: str | PathLike[str], *, count: int = 5, min_uses: int | None = None, **settings: Any
) -> Tagging:
    """For each photo of a tagged folder, the tags to keep and drop, and at most `count` to add.

    The other keyword arguments are the fields of `Settings`. No file is changed.
    """
    engine = Engine(Settings(**{"method": DEFAULT_METHOD, **settings}))
    refiner = engine.refiner()
    words = closed_vocabulary(engine)
    root = Path(folder).absolute()
    photos = read_photo_folder(Path(folder))
    require_short(tag for photo in photos for tag in photo.tags)
    collection = embed_photos(engine, photos)
    if words is None:
        words = filtered_vocabulary(engine, collection, min_uses)
        words += everyday_words() if "text" in refiner.needs else []
    files = {photo.id: _name_within(root, Path(photo.location)) for photo in photos}
    return _Tagger(engine, refiner.fit(collection), words, count, needs_threshold=True).run(collection, files)


def recommend(
    paths: str | PathLike[str] | Sequence[str | PathLike[str]],
    tags: str | Sequence[str] | None = None,
    *,
    count: int = 10,
    min_uses: int | None = None,
    **settings: Any,
) -> Tagging:
    """The `count` best tags to add to each photo, given the `tags` that they all have.

    The other keyword arguments are the fields of `Settings`. With `photos`, a tagged folder, the refiner
    learns from it and its tags are recommended. Without, the built-in vocabulary is.
    """
    engine = Engine(Settings(**{"method": DEFAULT_METHOD, **settings}))
    refiner = engine.refiner()
    words = closed_vocabulary(engine)
    if refiner.whole_collection:
        raise refiner.cannot_score_new_items()
    given = tuple(distinct(split_tags(tags) if isinstance(tags, str) else tags or ()))
    require_short(given)
    names = [fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    photos = {name: local_photo(Path(name), given) for name in names}
    folder = engine.settings.photos
    reference = embed_photos(engine, read_photo_folder(Path(folder))) if folder else Collection.empty()
    refiner.fit(reference)
    if words is None:
        words = filtered_vocabulary(engine, reference, min_uses) if folder else everyday_words()
    if not words:
        raise VidtagError(
            f"No tag of {folder} is common enough and passes the filters. "
            "Lower --min-uses, change --filters, or give a --vocabulary."
        )
    queries = embed_photos(engine, list(photos.values()), learn=not folder)
    files = {photo.id: name for name, photo in photos.items()}
    return _Tagger(engine, refiner, words, count, needs_threshold=False).run(queries, files)


@dataclass(frozen=True)
class _Tagger:
    """Scores photos in batches with a fitted refiner, and sorts their tags into keep, drop and add."""

    engine: Engine
    refiner: CheckedRefiner
    vocabulary: Sequence[str]
    count: int
    needs_threshold: bool
    """Whether a tag must reach the refiner's threshold to be added, or only be among the best."""

    def run(self, photos: Collection, files: Mapping[str, str]) -> Tagging:
        own_texts = distinct(tag for tags in photos.tags for tag in tags)
        own = self.engine.filter_tags([Tag(text) for text in own_texts])
        reasons = {tag_key(tag.text): tag.reason for tag in own if tag.reason}
        size = len(photos) if self.refiner.whole_collection else PHOTOS_AT_ONCE
        tagged: list[PhotoTags] = []
        with progress("Scoring tags", len(photos)) as advance:
            for rows in batches(range(len(photos)), size):
                part = photos.take(rows)
                visible = (tag for tags in part.tags for tag in tags if tag_key(tag) not in reasons)
                candidates = self.engine.candidates(distinct([*self.vocabulary, *visible]))
                scores = self.refiner.score(part, candidates)
                tagged += self._photo_tags(part, candidates, scores, files, reasons)
                advance(len(rows))
        read = set(photos.ids)
        skipped = [name for photo_id, name in files.items() if photo_id not in read]
        return Tagging(tagged, scores.scale, skipped, self.engine.record())

    def _photo_tags(
        self,
        photos: Collection,
        candidates: Candidates,
        scores: Scores,
        files: Mapping[str, str],
        reasons: Mapping[str, str],
    ) -> Iterator[PhotoTags]:
        thresholds = Thresholds.of(scores, self.engine.choices)
        if not self.needs_threshold and self.engine.choices.suggestion_threshold is None:
            thresholds = replace(thresholds, suggested=ANY_EVIDENCE)
        selections = select_tags(
            photos,
            candidates,
            scores,
            thresholds,
            drop_synonyms=self.engine.settings.vocabulary is None and "text" in self.refiner.needs,
            offered=len(distinct(self.vocabulary)),
            considered=self.count * _CONSIDERED_PER_ADDED,
        )
        for photo_id, tags, selection in zip(photos.ids, photos.tags, selections, strict=True):
            spellings = {tag_key(tag): tag for tag in tags if tag_key(tag) not in reasons}
            added = [
                ScoredTag(candidates.tags[column], score) for column, score in selection.suggested.items()
            ]
            yield PhotoTags(
                files[photo_id],
                keep=_as_spelled(selection.kept, candidates, spellings),
                drop=_as_spelled(selection.dropped, candidates, spellings),
                add=added[: self.count],
                filtered={tag: reasons[tag_key(tag)] for tag in tags if tag_key(tag) in reasons},
            )


def _as_spelled(
    scores: ScoresByColumn, candidates: Candidates, spellings: Mapping[str, str]
) -> list[ScoredTag]:
    """The photo's own tags among the columns, as its owner wrote them."""
    keys = {tag_key(candidates.tags[column]): score for column, score in scores.items()}
    return [ScoredTag(spellings[key], score) for key, score in keys.items() if key in spellings]


def _name_within(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else str(path)
