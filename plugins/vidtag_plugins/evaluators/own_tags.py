"""How well a video's own tags are placed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Labels, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, own_results, total

Intervals = Sequence[tuple[float, float]]


@dataclass
class F1:
    """Precision, recall and F1 over all pairs of a moment and one of the video's own tags.

    Verdicts cannot tell what was missed, so they count only towards precision.
    """

    subject = "video"
    meanings: ClassVar = {
        "f1": "over all pairs of a moment and one of the video's own tags",
        "precision": "of the own tags placed, the share that is visible",
        "recall": "of the own tags visible, the share that is placed",
        "own_tags_placed": "pairs of a moment and an own tag that the method put there",
        "own_tags_visible": "pairs of a moment and an own tag that the labels put there",
        "own_tags_unjudged": "pairs that the method placed, and that no label or verdict covers",
    }
    better: ClassVar = dict.fromkeys(["f1", "precision", "recall"], "higher")

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts = total(map(_pair_counts, trials))
        return {
            "f1": ratio(2 * counts["right"], counts["placed"] + counts["visible"]),
            "precision": ratio(counts["judged right"], counts["judged"]),
            "recall": ratio(counts["right"], counts["visible"]),
            "own_tags_placed": counts["placed"],
            "own_tags_visible": counts["visible"],
            "own_tags_unjudged": counts["unjudged"],
        }


@dataclass
class AbsentTags:
    """The share of decoys, and of tags that no picture can show, that are placed anywhere.

    Where the labels have `evidence`, a mention places a decoy too. Without decoys no denial could be right,
    so `absent_right` is undefined.
    """

    subject = "video"
    meanings: ClassVar = {
        "decoys_claimed": "the share of decoys that is placed anywhere; lower is better",
        "nonvisual_claimed": "the same for tags that no picture can show; lower is better",
        "absent_right": "of the present tags and decoys that are called not-seen, the share that is decoys",
        "decoys_denied": "the share of decoys that is called not-seen",
        "decoys": "input tags that could be seen, and never are",
        "nonvisual": "input tags that no picture can show",
    }
    better: ClassVar = {
        "decoys_claimed": "lower",
        "nonvisual_claimed": "lower",
        "absent_right": "higher",
        "decoys_denied": "higher",
    }

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts = total(map(_absent_tag_counts, trials))
        denied = counts["denied", "rightly"] + counts["denied", "wrongly"]
        return {
            "decoys_claimed": ratio(counts["decoys", "claimed"], counts["decoys"]),
            "nonvisual_claimed": ratio(counts["nonvisual", "claimed"], counts["nonvisual"]),
            "absent_right": ratio(counts["denied", "rightly"], denied) if counts["decoys"] else None,
            "decoys_denied": ratio(counts["denied", "rightly"], counts["decoys"]),
            "decoys": counts["decoys"],
            "nonvisual": counts["nonvisual"],
        }


@dataclass
class TemporalIoU:
    """Intersection over union of found and labelled time, averaged over the own tags that appear."""

    subject = "video"
    meanings: ClassVar = {
        "temporal_iou": "overlap of found and labelled time, averaged over the own tags that appear",
        "own_tags_appearing": "own tags that the labels call visible at some time",
    }
    better: ClassVar = {"temporal_iou": "higher"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        overlaps = [overlap for trial in trials for overlap in _overlaps(trial)]
        return {"temporal_iou": ratio(sum(overlaps), len(overlaps)), "own_tags_appearing": len(overlaps)}


@cached_per_trial
def _pair_counts(trial: Trial) -> dict[str, int]:
    cells = {"right": trial.right, "placed": trial.chosen, "visible": trial.truth}
    cells = {name: mask & trial.labelled for name, mask in cells.items()}
    cells["unjudged"] = trial.chosen & trial.unjudged
    if not (cells["unjudged"] & trial.given).any():  # some of a video's verdicts are no fair sample of all
        cells |= {"judged": trial.chosen & trial.judged, "judged right": trial.right}
    return {name: int((mask & trial.given).sum()) for name, mask in cells.items()}


@cached_per_trial
def _absent_tag_counts(trial: Trial) -> dict[object, int]:
    """The number of decoys and of nonvisual tags, and how many were placed or denied."""
    assert trial.labels
    placed, counts = _placed(trial), dict[object, int]()
    for kind, tags in {"decoys": trial.labels.decoys, "nonvisual": trial.labels.nonvisual}.items():
        counts |= {kind: len(tags), (kind, "claimed"): sum(Labels.key(tag) in placed for tag in tags)}
    results = own_results(trial)
    decoys = list(map(Labels.key, trial.labels.decoys))
    # Labels of the picture alone cannot make a mention wrong, as a decoy may well be said.
    if trial.labels.evidence is None:
        appearing = np.flatnonzero((trial.given & trial.labelled & trial.truth).any(axis=0))
        present = [trial.tags[column] for column in appearing.tolist()]
    else:
        present = list(trial.labels.evidence)
        counts["decoys", "claimed"] = sum(bool(results[key].places) for key in decoys)
    denied = {key for key, tag in results.items() if tag.verdict == "not-seen"}
    counts["denied", "rightly"] = sum(key in denied for key in decoys)
    counts["denied", "wrongly"] = sum(Labels.key(tag) in denied for tag in present)
    return counts


@cached_per_trial
def _overlaps(trial: Trial) -> list[float]:
    """The intersection over union for each own tag that appears."""
    assert trial.labels and trial.result
    if not trial.labels.spans:  # single moments sample the time
        both = trial.right.sum(axis=0)
        either = (trial.judged & (trial.chosen | trial.truth)).sum(axis=0)
        appearing = (trial.given & trial.labelled & trial.truth).any(axis=0)
        return (both[appearing] / either[appearing]).tolist()
    placed, own = _placed(trial), set(map(Labels.key, trial.labels.tags))
    return [
        _iou(spans, placed.get(Labels.key(tag), ()), trial.result.video.duration)
        for tag, spans in trial.labels.spans.items()
        if spans and Labels.key(tag) in own
    ]


def _placed(trial: Trial) -> dict[str, Intervals]:
    """The spans of each own tag that was seen, by the tag's key."""
    assert trial.result
    return {Labels.key(tag.tag): [(span.start, span.end) for span in tag.spans] for tag in trial.result.seen}


def _iou(labelled: Intervals, found: Intervals, duration: float) -> float:
    union = _covered_seconds([*labelled, *found], duration)
    return (
        ratio(_covered_seconds(labelled, duration) + _covered_seconds(found, duration) - union, union) or 0.0
    )


def _covered_seconds(intervals: Intervals, duration: float) -> float:
    """The seconds of the video that any of the intervals covers."""
    covered = reached = 0.0
    for start, end in np.minimum(sorted(intervals), duration).tolist():
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return covered
