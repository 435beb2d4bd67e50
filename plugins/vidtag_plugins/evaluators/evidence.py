"""How well a video's own tags are found in picture, speech and writing. Needs `Labels.evidence`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from vidtag import Floats, Labels, Mask, TagResult, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, own_results, total

Intervals = Sequence[tuple[float, float]]

KINDS = ("said", "written", "visible")
SAMPLE_SECONDS = 0.25
FOUND_PRECISION = 0.5

_MEASURES = {
    "precision": "of the time at which a tag is reported as {}, the share that is right, averaged over tags",
    "recall": "of the time at which a tag is labelled as {}, the share that is reported, averaged over tags",
}
_TIME_MEANINGS = {f"{kind}_{name}": text.format(kind) for kind in KINDS for name, text in _MEASURES.items()}
_COUNT_MEANINGS = {
    "said_tags": "input tags that the labels call said",
    "said_times": "the times at which they are said",
    "written_tags": "input tags that the labels call written",
    "written_times": "the times at which they are written",
}


@dataclass
class FoundTags:
    """The share of present tags that are found by any kind of evidence, and of tags without an answer."""

    subject = "video"
    meanings: ClassVar = {
        "found": "present tags with a kind of evidence whose reported time is at least half right",
        "filtered": "the share of present tags and decoys that gets no answer; lower is better",
        "present_tags": "input tags that the labels call visible, said or written",
    }
    better: ClassVar = {"found": "higher", "filtered": "lower"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts = total(map(_tag_counts, trials))
        return {
            "found": ratio(counts["found"], counts["present"]),
            "filtered": ratio(counts["filtered"], counts["scored"]),
            "present_tags": counts["present"],
        }


@dataclass
class EvidenceTimes:
    """Precision and recall of the times at which tags are said, written and visible, averaged over tags."""

    subject = "video"
    meanings: ClassVar = _TIME_MEANINGS | _COUNT_MEANINGS
    better: ClassVar = dict.fromkeys(_TIME_MEANINGS, "higher")

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        sums = total(map(_share_sums, trials))
        shares = {figure: ratio(sums[figure], sums[figure, "tags"]) for figure in _TIME_MEANINGS}
        counts = total(map(_label_counts, trials))
        return shares | {name: counts[name] for name in _COUNT_MEANINGS}


@cached_per_trial
def _label_counts(trial: Trial) -> Counter[str]:
    assert trial.labels
    return total(
        {f"{kind}_tags": int(bool(intervals)), f"{kind}_times": len(intervals)}
        for times in (trial.labels.evidence or {}).values()
        for kind, intervals in times.items()
    )


@cached_per_trial
def _tag_counts(trial: Trial) -> dict[str, int]:
    assert trial.labels
    if trial.labels.evidence is None:
        return {}
    shares, results = _shares_by_tag(trial), own_results(trial)
    precisions = [
        max(shares[tag].get(f"{kind}_precision", 0) for kind in KINDS) for tag in trial.labels.evidence
    ]
    return {
        "present": len(precisions),
        "found": sum(precision >= FOUND_PRECISION for precision in precisions),
        "scored": len(shares),
        "filtered": sum(results[Labels.key(tag)].verdict == "filtered" for tag in shares),
    }


@cached_per_trial
def _share_sums(trial: Trial) -> Counter[Any]:
    """Each figure's sum over tags, and their number. Sums are exact, so the order of videos is immaterial."""
    return total(
        {figure: Fraction(share), (figure, "tags"): 1}
        for shares in _shares_by_tag(trial).values()
        for figure, share in shares.items()
    )


@cached_per_trial
def _shares_by_tag(trial: Trial) -> dict[str, dict[str, float]]:
    """For each present tag and decoy, the precisions and recalls that are defined."""
    labels = trial.labels
    assert labels
    if labels.evidence is None:
        return {}
    results = own_results(trial)
    labelled: dict[str, Any] = {tag: {} for tag in labels.decoys} | dict(labels.evidence)
    by_tag: dict[str, dict[str, float]] = {}
    for tag, times in labelled.items():
        by_tag[tag] = {}
        for kind in KINDS:
            reported, truth = _reported(results[Labels.key(tag)], kind), times.get(kind, ())
            shares = {
                f"{kind}_precision": _precision(reported, truth, times.get("unsure", ()), labels.tolerance),
                f"{kind}_recall": _share(_near(_samples(truth), reported, labels.tolerance)),
            }
            by_tag[tag] |= {figure: share for figure, share in shares.items() if share is not None}
    return by_tag


def _reported(tag: TagResult, kind: str) -> Intervals:
    if kind == "visible":
        return [(span.start, span.end) for span in tag.spans]
    return [(mention.start, mention.end) for mention in tag.mentions if mention.kind == kind]


def _precision(reported: Intervals, truth: Intervals, unsure: Intervals, tolerance: float) -> float | None:
    """The right share of the reported time. Time that is near only an unsure label is left out."""
    times = _samples(reported)
    right = _near(times, truth, tolerance)
    return _share(right[right | ~_near(times, unsure, tolerance)])


def _share(mask: Mask) -> float | None:
    return ratio(int(mask.sum()), mask.size)


def _samples(intervals: Intervals) -> Floats:
    """The middles of equal parts of each interval. Even the shortest interval has one part."""
    samples = [np.empty(0)]
    for start, end in intervals:
        parts = round((end - start) / SAMPLE_SECONDS) or 1
        samples.append(start + (end - start) * (np.arange(parts) + 0.5) / parts)
    return np.concatenate(samples)


def _near(times: Floats, intervals: Intervals, tolerance: float) -> Mask:
    """Whether each time lies within `tolerance` of any interval."""
    near = np.zeros(len(times), dtype=bool)
    for start, end in intervals:
        near |= (start - tolerance <= times) & (times <= end + tolerance)
    return near
