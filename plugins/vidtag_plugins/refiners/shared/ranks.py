"""Choosing among tags in a way that does not depend on the order of the candidates."""

from collections.abc import Sequence

import numpy as np

from vidtag import Floats, Ints, Mask, tag_key


def alphabetical_columns(tags: Sequence[str]) -> Ints:
    """The columns in alphabetical order."""
    return np.array(sorted(range(len(tags)), key=lambda column: tag_key(tags[column])), np.intp)


def best(values: Floats, tags: Sequence[str], count: int) -> Mask:
    """Queries x tags: each query's `count` highest. Ties go by name."""
    columns, chosen = alphabetical_columns(tags), np.zeros(values.shape, bool)
    highest = columns[np.argsort(-values[:, columns], axis=1, kind="stable")[:, :count]]
    np.put_along_axis(chosen, highest, True, axis=1)
    return chosen
