"""Multiple-instance learning with a small network: MIL-BPNET (Zhang and Zhou 2004)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, Ints, Mask, Scores, VidtagError
from vidtag_plugins.refiners.shared.descent import descend, random_factors
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive
from vidtag_plugins.refiners.shared.similarity import GaussianKernel

MOST_INSTANCES = 100_000
_CELLS_AT_ONCE = 5_000_000
_SHARPNESS = 10
"""Of the soft maximum over a bag's outputs."""


@dataclass
class MultipleInstance:
    """A network for each tag, taught that some keyframe of a video with the tag shows it, and no other does.

    The bags are the reference's videos and the videos being scored. A photo is a bag of one.

    Args:
        dimensions: How many PCA keeps.
        hidden: The units of the hidden layer.
        steps: Of gradient descent.
        seed: Chooses the first weights.
    """

    dimensions: int = 32
    hidden: int = 8
    steps: int = 40
    seed: int = 0

    needs = ("photos", "time")

    def __post_init__(self) -> None:
        require_positive(self, "dimensions", "hidden", "steps")
        require_not_negative(self, "seed")

    def fit(self, reference: Collection) -> "MultipleInstance":
        if len(reference) > MOST_INSTANCES:
            raise VidtagError(
                f"The refiner 'mil' learns from at most {MOST_INSTANCES:,} keyframes or photos, "
                f"and has {len(reference):,}. Give it fewer."
            )
        self.reference_, self.kernel_ = reference, GaussianKernel(reference)
        points = self.kernel_.points(reference)
        self.axes_ = np.linalg.eigh(points.T @ points)[1][:, -self.dimensions :]
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        others = self.reference_.take(np.flatnonzero(self.reference_.rows_in(queries) < 0))
        bags, labels = _labelled_bags(queries, others, candidates)
        without_negatives = np.flatnonzero(labels.all(axis=0))
        if len(queries) and len(without_negatives):
            raise VidtagError(
                "The refiner 'mil' needs negative videos or photos, and all of them carry "
                f"{candidates.tags[without_negatives[0]]!r}. Add some that do not, or choose another refiner."
            )
        points = np.vstack([self.kernel_.points(queries), self.kernel_.points(others)]) @ self.axes_
        instances = np.column_stack([points / (points.std() or 1), np.ones(len(points), np.float32)])
        values = np.zeros((len(queries), len(candidates)), np.float32)
        learnable = np.flatnonzero(labels.any(axis=0) & bool(len(queries)))
        tags_at_once = max(1, _CELLS_AT_ONCE // (len(instances) * self.hidden))
        for start in range(0, len(learnable), tags_at_once):
            columns = learnable[start : start + tags_at_once]
            weights = self._train(instances, bags, labels[:, columns])
            _, outputs = forward(instances[: len(queries)], *weights)
            values[:, columns] = outputs.T
        return Scores(values, suggestion_threshold=0.9)

    def _train(self, instances: Floats, bags: Ints, labels: Mask) -> list[Floats]:
        shapes = (instances.shape[1], self.hidden), (self.hidden,), (1,)
        # Every tag starts from the same weights, so that its scores do not depend on the other candidates.
        initial = random_factors(np.random.default_rng(self.seed), 0.05, *shapes)
        weights = [np.repeat(array[None], labels.shape[1], axis=0) for array in initial]
        order = np.argsort(bags, kind="stable")
        self.losses_ = descend(
            partial(objective, instances[order], bags[order], labels.T), weights, self.steps, 0.05
        )
        return weights


def _labelled_bags(queries: Collection, others: Collection, candidates: Candidates) -> tuple[Ints, Mask]:
    """Each instance's bag, with the queries first, and bags x tags: whether the bag carries the tag."""
    names = [*(queries.videos or [""] * len(queries)), *(others.videos or others.ids)]
    _, bags = np.unique(names, return_inverse=True)
    carried = np.vstack([queries.carries(candidates.tags), others.carries(candidates.tags)])
    labels = np.zeros((len(set(names)), len(candidates)), bool)
    np.logical_or.at(labels, bags, carried)
    return bags, labels


def forward(
    instances: Floats, hidden_weights: Floats, output_weights: Floats, bias: Floats
) -> tuple[Floats, Floats]:
    """The hidden units, tags x instances x units, and the outputs, tags x instances."""
    hidden = np.tanh(instances @ hidden_weights)
    return hidden, expit(np.einsum("tnh,th->tn", hidden, output_weights) + bias)


def objective(instances: Floats, bags: Ints, labels: Mask, *weights: Floats) -> tuple[float, list[Floats]]:
    """The bags' squared errors, with positive and negative bags counting equally, and the gradients."""
    hidden, outputs = forward(instances, *weights)
    starts = np.unique(bags, return_index=True)[1]
    attention = np.exp(_SHARPNESS * outputs)
    totals = np.add.reduceat(attention, starts, axis=1)
    errors = np.log(totals / np.bincount(bags).astype(totals.dtype)) / _SHARPNESS - labels
    class_sizes = np.where(labels, labels.sum(axis=1, keepdims=True), (~labels).sum(axis=1, keepdims=True))
    weighted_errors = errors / class_sizes.astype(errors.dtype)
    slopes = (weighted_errors / totals)[:, bags] * attention * outputs * (1 - outputs)
    hidden_gradient = instances.T @ (slopes[:, :, None] * (1 - hidden**2)) * weights[1][:, None]
    output_gradient = np.einsum("tn,tnh->th", slopes, hidden)
    return float(np.vdot(weighted_errors, errors)) / 2, [
        hidden_gradient,
        output_gradient,
        slopes.sum(axis=1, keepdims=True),
    ]
