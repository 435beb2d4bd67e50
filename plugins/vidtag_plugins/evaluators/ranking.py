"""How well each photo's tags are ranked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Mask, Trial, ratio


@dataclass
class Ranking:
    """MRR, Success@1, Success@k and Precision@k of each photo's ranking of the labelled tags.

    Photos without any true tag are left out. Among equal scores the wrong tags come first, so a
    refiner gains nothing from the order of the columns.
    """

    k: int = 5

    subject = "photos"

    def __post_init__(self) -> None:
        if self.k < 1:
            raise ValueError("k must be at least 1")

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        rankings = [_ranked_truth(trial) for trial in trials]
        first_hit_ranks = np.array(
            [rank for hits in rankings if len(hits) for rank in hits.argmax(axis=1) + 1]
        )
        found = sum(int(hits[:, : self.k].sum()) for hits in rankings)
        return {
            "mrr": ratio((1 / first_hit_ranks).sum(), len(first_hit_ranks)),
            "success_at_1": ratio((first_hit_ranks == 1).sum(), len(first_hit_ranks)),
            f"success_at_{self.k}": ratio((first_hit_ranks <= self.k).sum(), len(first_hit_ranks)),
            f"precision_at_{self.k}": ratio(found, self.k * len(first_hit_ranks)),
        }


def _ranked_truth(trial: Trial) -> Mask:
    """Photos x ranks: whether the tag at that rank is true."""
    truth = trial.truth & trial.judged
    order = np.lexsort((truth, -trial.scores, ~trial.judged))
    return np.take_along_axis(truth, order, axis=1)[truth.any(axis=1)]
