"""How good a tag something that is in the picture would make. Whether it is there is another question."""

import math
from collections.abc import Mapping, Sequence

from vidtag.core.result import Keyframe
from vidtag.scoring.matching.words import split_words
from vidtag.scoring.phrases.lexicon import Entry, look_up

# Set by judgement, so that a species or a dish gets about 0.5, a place 0.2, and "person" or "text" nothing.
_BIAS, _USE, _SUBJECT, _BREADTH, _COMMONNESS = -1.0, 0.5, 1.2, -0.035, -0.6
_ORDINARY_ZIPF = 4.3
_COMPOUND_ZIPF = 3.8
_FULL_SHARE = 0.4
"""A thing that is on screen for this much of the video, or for `_FULL_SECONDS`, is as prominent as any."""
_FULL_SECONDS = 60.0
_UNKNOWN = Entry(noun=1, adjective=0, verb=0)


def pictured_usefulness(tag: str, scores: Mapping[int, float], keyframes: Sequence[Keyframe]) -> float:
    """From 0 to 1, given the probability that it is in each keyframe."""
    if not scores:
        return 0.0
    seconds = sum(score * (keyframes[row].end - keyframes[row].start) for row, score in scores.items())
    enough = min(_FULL_SHARE * keyframes[-1].end, _FULL_SECONDS)
    prominence = math.sqrt(min(1, seconds / enough)) if enough > 0 else 1
    return worth_as_tag(tag) * (0.5 + 0.5 * prominence)


def worth_as_tag(tag: str) -> float:
    """From 0 to 1: high for a specific thing that people tag, and low for a broad or an incidental one."""
    from wordfreq import get_frequency_dict

    words = split_words(tag)
    entry = noun_entry(words)
    frequency = get_frequency_dict("en", "small").get(words[0], 1e-6) if words else 1e-6
    zipf = math.log10(frequency) + 9 if len(words) == 1 else _COMPOUND_ZIPF
    subject = entry.subject or -any(noun_entry([word]).subject < 0 for word in words)  # "tree branch"
    log_odds = _BIAS + _USE * entry.use + _SUBJECT * subject + _BREADTH * entry.breadth**2
    return 1 / (1 + math.exp(-log_odds - _COMMONNESS * (zipf - _ORDINARY_ZIPF)))


def noun_entry(words: Sequence[str]) -> Entry:
    """The lexicon's entry for the phrase or, failing that, for its last words. More words narrow it."""
    for first in range(len(words)):
        entry = look_up(" ".join(words[first:])) or look_up("".join(words[first:]))
        if entry and entry.noun:
            return entry._replace(breadth=entry.breadth / 2) if first else entry
    return _UNKNOWN
