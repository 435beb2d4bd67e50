"""Sparse graphs of photos that look alike, and of tags that go together."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from vidtag import Collection, NeighbourIndex
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, usual_k


def photo_graph(index: NeighbourIndex, photos: Collection, k: int) -> csr_array:
    """The symmetric k-nearest graph. An edge weighs exp(-d² / m²), where m is the median distance."""
    found = Voters(index, photos, min(k, usual_k(len(photos))), one_per_owner=False).find(photos)
    distances = found.distances[(found.rows >= 0) & (found.distances > 0)]
    median = np.median(distances) if distances.size else 1
    nearest = neighbour_matrix(found.rows, len(photos), np.exp(-np.square(found.distances / median)))
    return nearest.maximum(nearest.T).tocsr()


def tag_graph(tags: csr_array) -> csr_array:
    """From photos x tags: n_ab / (n_a + n_b) for every two tags that share a photo."""
    together = (tags.T @ tags).tocoo()
    counts, (first, second) = together.diagonal(), together.coords
    together.data *= (first != second) / (counts[first] + counts[second])
    return together.tocsr()


def laplacian(graph: csr_array) -> csr_array:
    """The Laplacian L: x' L x sums each edge's weight times the squared difference of its ends."""
    return (diags_array(graph.sum(axis=1)) - graph).tocsr()


def unit_laplacian(graph: csr_array) -> csr_array:
    """The symmetric normalised Laplacian. Its eigenvalues lie from 0 to 2."""
    scales = diags_array(np.maximum(graph.sum(axis=1), 1e-12) ** -0.5)
    return (scales @ laplacian(graph) @ scales).tocsr()
