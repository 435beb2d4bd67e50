"""Array types and the few operations on them that every stage shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""An upright picture: height x width x RGB."""


def unit(vectors: NDArray[Any]) -> Floats:
    """The vectors along the last axis at length 1, as float32. Zero vectors stay zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]


def directions(vectors: Floats) -> NDArray[np.int8]:
    """The vectors' directions in a quarter of the space. `unit` restores them."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.rint(vectors * (127 / peaks)).astype(np.int8)
