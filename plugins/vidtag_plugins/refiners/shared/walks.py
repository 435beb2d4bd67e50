"""Random walks with restart over a picture's tags."""

from collections.abc import Callable, Sequence

import numpy as np

from vidtag import Collection, Floats


def walk(edges: Floats, start: Floats, restart: float) -> Floats:
    """The fixed point of r = (1 - restart) P' r + restart v. A node without edges jumps to v."""
    start = start / start.sum()
    degrees = edges.sum(axis=1, keepdims=True)
    transitions = np.where(degrees > 0, edges / np.maximum(degrees, 1e-30), start)
    return restart * np.linalg.solve(np.eye(len(start)) - (1 - restart) * transitions.T, start)


def walk_tags(
    reference: Collection,
    queries: Collection,
    tags: Sequence[str],
    starts: Floats,
    edges: Callable[[Floats], Floats],
    restart: float,
) -> Floats:
    """Queries x tags: a walk for each query, over the tags whose entry in `starts` is above 0.

    `edges` turns those tags' counts n_ab, taken over the other photos, into weights.
    """
    tag_matrix = reference.tag_matrix(tags)
    together = (tag_matrix.T @ tag_matrix).tocsr()
    shares = np.zeros(starts.shape, np.float32)
    for query, row in enumerate(queries.rows_in(reference)):
        nodes = np.flatnonzero(starts[query] > 0)
        if len(nodes):
            counts = together[np.ix_(nodes, nodes)].toarray()
            if row >= 0:
                own = np.isin(nodes, tag_matrix.indices[tag_matrix.indptr[row] : tag_matrix.indptr[row + 1]])
                counts -= np.outer(own, own)
            shares[query, nodes] = walk(edges(counts), starts[query, nodes], restart)
    return shares
