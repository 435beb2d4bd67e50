"""What refiners work on. Photos that vote and keyframes being scored are the same type."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from vidtag.core.arrays import Floats, Ints, Mask
from vidtag.core.geometry import Box
from vidtag.core.profile import Profile
from vidtag.core.result import Scale
from vidtag.core.tags import tag_key
from vidtag.support.errors import VidtagError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Metric = Literal["cosine", "l2", "l1"]
TextEncoder = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True, eq=False)
class Block:
    """One feature extractor's vectors, a row for each item."""

    vectors: Floats
    """Items x dimensions. Rows have length 1 when the metric is cosine."""
    metric: Metric = "cosine"
    model: str = ""
    """Vectors can be compared only when this is equal. It leaves out precision and device."""
    regions: NDArray[np.int8] | None = None
    """Items x regions x dimensions, as directions only: pass a slice to `unit`."""
    boxes: tuple[Box, ...] = ()
    """Where each region lies in the picture."""

    @classmethod
    def joined(cls, parts: Sequence[Block]) -> Block:
        if len(models := {part.model for part in parts}) > 1:
            raise VidtagError(f"Vectors of different models cannot be compared: {', '.join(sorted(models))}.")
        vectors = np.concatenate([part.vectors for part in parts])
        regions = [part.regions for part in parts if part.regions is not None]
        if len(regions) < len(parts):
            return replace(parts[0], vectors=vectors, regions=None, boxes=())
        count = min(each.shape[1] for each in regions)  # what was stored earlier may lack the last ones
        shared = np.concatenate([each[:, :count] for each in regions])
        return replace(parts[0], vectors=vectors, regions=shared, boxes=parts[0].boxes[:count])

    def take(self, rows: Ints) -> Block:
        regions = None if self.regions is None else self.regions[rows]
        return replace(self, vectors=self.vectors[rows], regions=regions)


CloseUps = Callable[[Sequence[tuple[str, Box]]], Sequence[Block | None]]
"""For each id of a query and box: a block of that part of its picture, or None if there is no picture."""


@dataclass(frozen=True, eq=False)
class Collection:
    """Photos or keyframes, with their features and their users' tags. Every column has a row an item."""

    ids: Sequence[str]
    blocks: Mapping[str, Block]
    """By the name of the extractor."""
    tags: Sequence[Sequence[str]]
    """A keyframe carries all of its video's tags."""
    owners: Sequence[str | None] | None = None
    videos: Sequence[str] | None = None
    shots: Ints | None = None
    """The number of each keyframe's shot within its video."""
    times: Floats | None = None
    """Seconds. The keyframes of a video stand together, in order."""

    def __post_init__(self) -> None:
        columns = {name: block.vectors for name, block in self.blocks.items()} | self._item_columns()
        for name, column in columns.items():
            if len(column) != len(self):
                raise ValueError(f"{name} has {len(column)} rows for {len(self)} items")

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def empty(cls) -> Collection:
        return cls(ids=(), blocks={}, tags=())

    @classmethod
    def joined(cls, parts: Sequence[Collection]) -> Collection:
        """The items of all the parts, with the blocks and columns that every part has."""
        if not (parts := [part for part in parts if len(part)]):
            return cls.empty()
        columns: dict[str, Any] = {}
        for name in set.intersection(*(set(part._item_columns()) for part in parts)):
            pieces = [getattr(part, name) for part in parts]
            columns[name] = (
                np.concatenate(pieces) if isinstance(pieces[0], np.ndarray) else list(chain(*pieces))
            )
        names = [name for name in parts[0].blocks if all(name in part.blocks for part in parts)]
        return cls(
            blocks={name: Block.joined([part.blocks[name] for part in parts]) for name in names}, **columns
        )

    def take(self, rows: Sequence[int] | Ints) -> Collection:
        """The items in `rows`, in that order."""
        index = np.asarray(rows, dtype=np.intp)
        columns: dict[str, Any] = {
            name: column[index] if isinstance(column, np.ndarray) else [column[row] for row in index]
            for name, column in self._item_columns().items()
        }
        return Collection(blocks={name: block.take(index) for name, block in self.blocks.items()}, **columns)

    def tag_counts(self) -> Counter[str]:
        """How many items carry each tag, by `tag_key`."""
        return Counter(key for tags in self.tags for key in dict.fromkeys(map(tag_key, tags)))

    def tag_matrix(self, tags: Sequence[str]) -> csr_array:
        """Items x `tags`, sparse: 1 where the item carries the tag, however either spells it."""
        from scipy.sparse import csr_array

        rows, columns = self._carried(tags)
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(self), len(tags)))

    def carries(self, tags: Sequence[str]) -> Mask:
        """`tag_matrix` as a dense mask."""
        mask = np.zeros((len(self), len(tags)), dtype=bool)
        mask[self._carried(tags)] = True
        return mask

    def rows_in(self, other: Collection) -> Ints:
        """Each item's row in `other`, or -1. With it, a refiner keeps an item from voting for itself."""
        rows = {item: row for row, item in enumerate(other.ids)}
        return np.array([rows.get(item, -1) for item in self.ids], dtype=np.intp)

    def digest(self) -> str:
        """Changes whenever anything that a refiner could learn from changes."""
        digest = hashlib.sha256(repr([list(column) for column in self._item_columns().values()]).encode())
        for name, block in self.blocks.items():
            digest.update(f"{name} {block.model}".encode())
            digest.update(np.ascontiguousarray(block.vectors).data)
        return digest.hexdigest()

    def _item_columns(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "blocks" and value is not None}

    def _carried(self, tags: Sequence[str]) -> tuple[list[int], list[int]]:
        columns_of: dict[str, list[int]] = {}
        for column, tag in enumerate(tags):
            columns_of.setdefault(tag_key(tag), []).append(column)
        pairs = [
            (row, column)
            for row, carried in enumerate(self.tags)
            for key in dict.fromkeys(map(tag_key, carried))
            for column in columns_of.get(key, ())
        ]
        return [row for row, _ in pairs], [column for _, column in pairs]


@dataclass(frozen=True, eq=False)
class SecondModel:
    """Another image-text model, which describes only the pictures that a refiner asks for."""

    name: str
    """As an extractor's `model` names it."""
    encode: TextEncoder
    close_ups: CloseUps


@dataclass(frozen=True, eq=False)
class Candidates:
    """The tags to score, a column each, and the means to turn words into vectors."""

    tags: Sequence[str]
    encoders: Mapping[str, TextEncoder] = field(default_factory=dict)
    """By the name of each block whose extractor reads text."""
    broad: bool = False
    """Whether the would-be suggestions come from a broad list, not from one that the user chose."""
    profile: Profile = field(default_factory=Profile)
    """The constants of the model that reads the text."""
    close_ups: CloseUps | None = None
    """Describes parts of the queries' pictures for `text_block`. Each costs as much as a keyframe."""
    second_model: SecondModel | None = None
    """The feature that the method's `second_opinion` names."""

    def __len__(self) -> int:
        return len(self.tags)

    @property
    def text_block(self) -> str:
        """The name of the first block that text can be compared with."""
        if not self.encoders:
            raise VidtagError("None of the chosen features reads text. Add one that does, such as siglip2.")
        return next(iter(self.encoders))

    def vectors(self, texts: Sequence[str] | None = None) -> Floats:
        """Unit vectors of the tags, or of other `texts`, in the space of `text_block`. They are cached."""
        return self.encoders[self.text_block](self.tags if texts is None else texts)


@dataclass(frozen=True, eq=False)
class Scores:
    """A refiner's answer."""

    values: Floats
    """Queries x candidates, all finite. Higher means more relevant."""
    scale: Scale = "probability"
    threshold: float | None = None
    """The least score at which an item's own tag counts as seen, if not the scale's usual one."""
    suggestion_threshold: float | None = None
    """The same for tags that the item does not carry, if it differs."""
    neighbours: Ints | None = None
    """Evidence. Queries x k rows of the reference collection, nearest first, padded with -1."""
    regions: Ints | None = None
    """Evidence. Queries x candidates: the region that matched best, as an index into `Block.boxes`."""
    notices: Sequence[str] = ()
    """Sentences for the user, which a video's result carries."""
    unsure_threshold: float | None = None
    """The least probability at which a video's own tag is `unsure`, and not absent."""
    unjudged: Sequence[str] = ()
    """The candidates that it had no means to look for. In a video, their absence then proves nothing."""
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Evidence. For a candidate that was looked for by its own photos: their ids, the most typical first."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A neighbour index's answer: queries x k, nearest first, padded with row -1 at infinite distance."""

    rows: Ints
    distances: Floats
