"""Made-up collections. An item's vector lies near the made-up text vector of the shape that it shows."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from vidtag.core.arrays import Floats, directions, unit
from vidtag.core.collection import Block, Candidates, Collection
from vidtag.core.tags import tag_key
from vidtag.testing.shapes import SHAPES

BLOCK = "made-up"
_DIMENSIONS = 32
_HALVES = ((0.0, 0.0, 0.5, 1.0), (0.5, 0.0, 1.0, 1.0))


def photos(count: int = 48, seed: int = 0) -> Collection:
    """Photos of each of `SHAPES` in turn, tagged as people would. A fifth lack their shape's tag."""
    shown = [SHAPES[row % len(SHAPES)] for row in range(count)]
    return Collection(
        ids=[f"photo {seed}.{row}" for row in range(count)],
        blocks={BLOCK: _block(shown, seed)},
        tags=[
            (*([shape] if row % 5 else []), shape.split()[0], *([] if row % 3 else ["holiday"]))
            for row, shape in enumerate(shown)
        ],
        owners=[f"owner {seed}.{row // 2}" for row in range(count)],
    )


def keyframes(shapes: Sequence[str] = SHAPES[:3], seed: int = 1) -> Collection:
    """One video, with a shot of two keyframes for each shape. Every keyframe carries all these shapes."""
    shots = np.repeat(np.arange(len(shapes)), 2)
    return Collection(
        ids=[f"keyframe {seed}.{row}" for row in range(len(shots))],
        blocks={BLOCK: _block([shapes[shot] for shot in shots.tolist()], seed)},
        tags=[tuple(shapes)] * len(shots),
        videos=[f"video {seed}"] * len(shots),
        shots=shots,
        times=np.arange(len(shots)) + 0.5,
    )


def candidates(tags: Sequence[str] = SHAPES) -> Candidates:
    """Tags to score, with an encoder that gives any text a vector among the made-up ones."""
    return Candidates(tags, {BLOCK: _embed_texts})


def _embed_texts(texts: Sequence[str]) -> Floats:
    seeds = [crc32(tag_key(text).encode()) for text in texts]
    vectors = [np.random.default_rng(seed).normal(size=_DIMENSIONS) for seed in seeds]
    return unit(np.reshape(vectors, (len(texts), _DIMENSIONS)))


def _block(shown: Sequence[str], seed: int) -> Block:
    noise = np.random.default_rng(seed).normal(scale=0.1, size=(len(shown), 1 + len(_HALVES), _DIMENSIONS))
    views = unit(_embed_texts(shown)[:, None] + noise)
    return Block(views[:, 0].copy(), "cosine", BLOCK, directions(views[:, 1:]), _HALVES)
