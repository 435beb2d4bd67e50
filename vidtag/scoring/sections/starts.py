"""The moments at which a section could start, and what speaks for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from vidtag.core.arrays import Floats, Mask
from vidtag.core.result import Result
from vidtag.core.tags import tag_key
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.phrases.screen import TextBlock
from vidtag.scoring.sections.cohesion import Doubles, TimedWords, topic_words
from vidtag.scoring.sections.sentences import Sentence, sentences

ALL_ALONG = 0.8
"""A heading that stays for this share of the video is the video's, and no section's."""

_SAME_MOMENT = 1.0
_HEADING_DELAY = 6.0
"""A heading may fade in, or be spoken of, this many seconds from where its section starts."""
_LONGEST_PAUSE = 3.0
_LEAST_SPREAD = 0.03


def usual_length(duration: float) -> float:
    """Of a section: 15 s in a video of a minute, a minute in one of eight, and four in an hour."""
    return duration ** (2 / 3)


@dataclass(frozen=True)
class Starts:
    times: Doubles
    signals: dict[str, Doubles]
    """By the name of each weight, a value for each time."""
    words: TimedWords


def possible_starts(result: Result, content: VideoContent, pictures: Floats) -> Starts:
    """`pictures` has a vector for each keyframe."""
    spoken = sentences(content)
    cuts = np.array([shot.start for shot in result.shots[1:]])
    times = _moments(result, content, spoken, cuts)
    reach = usual_length(result.video.duration)
    signals = {
        **_speech_signals(times, spoken),
        **_heading_signals(times, content, spoken, cuts, result.video.duration),
        "cut": _distances(times, cuts) <= _SAME_MOMENT,
        "new pictures": _standardised(_picture_change(times, result, pictures, reach / 2)),
    }
    numbers = {name: np.asarray(values, dtype=float) for name, values in signals.items()}
    # Where a heading says what the topic is, the words have nothing to add.
    words = topic_words(result, content)
    is_headed = _under_a_heading(np.array([time for time, _ in words]), content, result.video.duration, 0)
    return Starts(times, numbers, list(compress(words, ~is_headed)))


def _moments(result: Result, content: VideoContent, spoken: Sequence[Sentence], cuts: Doubles) -> Doubles:
    """Pauses and cuts. Far from both, new text on screen, a saved result's mentions, or else keyframes."""
    times = np.array([sentence.start for sentence in spoken])
    mentioned = [mention.start for tag in result.tags for mention in tag.mentions]
    for others, distance in (
        (cuts, _SAME_MOMENT),
        ([block.start for block in content.blocks], _HEADING_DELAY / 2),
        (() if content.clauses else mentioned, _HEADING_DELAY / 2),
        ([keyframe.start for keyframe in result.keyframes], _HEADING_DELAY / 2),
    ):
        more = np.array(others, dtype=float)
        times = np.union1d(times, more[_distances(more, times) > distance])
    return times[(times > 0) & (times < result.video.duration)]


def _speech_signals(times: Doubles, spoken: Sequence[Sentence]) -> dict[str, Doubles]:
    pauses, turns, inside = np.zeros((3, len(times)))
    for previous, sentence in pairwise(spoken):
        here = slice(*np.searchsorted(times, [sentence.start, sentence.start + 1e-6]))
        pauses[here] = np.log1p(np.clip(sentence.start - previous.end, 0, _LONGEST_PAUSE))
        turns[here] = sentence.turns or (sentence.closes and not previous.closes)
    for sentence in spoken:
        inside[slice(*np.searchsorted(times, [sentence.start + 1e-6, sentence.end]))] = 1
    return {"pause": pauses, "turn of phrase": turns, "inside a sentence": inside}


def _heading_signals(
    times: Doubles, content: VideoContent, spoken: Sequence[Sentence], cuts: Doubles, duration: float
) -> dict[str, Doubles]:
    shown, numbered = np.zeros((2, len(times)))
    pauses = np.array([sentence.start for sentence in spoken])
    for heading in _new_headings(content.headings) if len(times) else ():
        start = _last_before(cuts, heading.start)
        if heading.start > _SAME_MOMENT:
            row = np.abs(times - _last_before(pauses, start)).argmin()
            shown[row] = max(shown[row], 0.5 + 0.5 * min(1, heading.seconds / usual_length(duration)))
            numbered[row] = max(numbered[row], bool(heading.numbering))
    unchanged = _under_a_heading(times, content, duration, _HEADING_DELAY) & (shown == 0)
    return {"heading": shown, "numbered heading": numbered, "under one heading": unchanged}


def _under_a_heading(times: Doubles, content: VideoContent, duration: float, margin: float) -> Mask:
    """For each time, whether a section's heading is on screen for `margin` seconds on both sides of it."""
    is_under = np.zeros(len(times), dtype=bool)
    for heading in content.headings:
        if heading.seconds < ALL_ALONG * duration:
            is_under |= (heading.start + margin < times) & (times < heading.end - margin)
    return is_under


def _new_headings(headings: Sequence[TextBlock]) -> list[TextBlock]:
    """Each at its first showing."""
    return list({tag_key(heading.text): heading for heading in reversed(headings)}.values())


def _last_before(moments: Doubles, time: float) -> float:
    """The last of the moments shortly before the time, or else the time itself."""
    near = moments[(time - _HEADING_DELAY <= moments) & (moments <= time + _SAME_MOMENT)]
    return float(near[-1]) if len(near) else time


def _picture_change(times: Doubles, result: Result, pictures: Floats, reach: float) -> Doubles:
    """One less the cosine between the mean pictures before and after each time."""
    if not pictures.size:
        return np.zeros(len(times))
    starts, ends = np.array([(keyframe.start, keyframe.end) for keyframe in result.keyframes]).T
    totals = np.cumsum(pictures * (ends - starts)[:, None], axis=0)

    def total_by(moments: Doubles) -> Doubles:
        rows = np.minimum(np.searchsorted(ends, moments), len(ends) - 1)
        still_to_come = ends[rows] - np.clip(moments, starts[rows], ends[rows])
        return totals[rows] - pictures[rows] * still_to_come[:, None]

    before, after = np.diff([total_by(times + by) for by in (-reach, 0, reach)], axis=0)
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.where(lengths > 1e-6, 1 - (before * after).sum(axis=1) / np.maximum(lengths, 1e-6), 0)


def _standardised(values: Doubles) -> Doubles:
    """In standard deviations from the video's mean. Where little changes, nothing stands out."""
    return (values - values.mean()) / max(values.std(), _LEAST_SPREAD) if len(values) else values


def _distances(times: Doubles, others: Doubles) -> Doubles:
    """From each time to the nearest of the others, which are in order."""
    bounded = np.concatenate([[-np.inf], others, [np.inf]])
    following = np.searchsorted(bounded, times)
    return np.minimum(bounded[following] - times, times - bounded[following - 1])
