"""How well the words of a stretch belong together: a topic is a stretch that keeps using its own words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vidtag.core.result import Result
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.phrases.phrases import phrase_key

Doubles = NDArray[np.float64]
TimedWords = Sequence[tuple[float, str]]

PRIOR_WORDS = 100.0
"""A section's words are expected to be the whole video's, as firmly as if it had had this many already."""


def topic_words(result: Result, content: VideoContent) -> TimedWords:
    """The nouns and their modifiers, in time order. Without a transcript, the tags' mentions."""
    terms = (term for clause in content.clauses for term in clause.terms)
    words = [(term.start, phrase_key(term.key)) for term in terms if term.part in ("noun", "modifier")]
    return sorted(words or [(each.start, tag.tag) for tag in result.tags for each in tag.mentions])


def cohesion(words: TimedWords, times: Doubles) -> Iterator[Doubles]:
    """For each time after the first, the cohesion of the section to there from each earlier time.

    It is the log likelihood of the section's words under a Dirichlet-multinomial model, over that under the
    whole video's frequencies.
    """
    totals = Counter(word for _, word in words)
    stretches = np.searchsorted(times, [time for time, _ in words], side="right") - 1
    earlier: dict[str, list[int]] = defaultdict(list)
    likelihoods, lengths = np.zeros((2, len(times)))
    place = 0
    for row in range(1, len(times)):
        while place < len(words) and stretches[place] < row:
            word = words[place][1]
            repeats = len(earlier[word]) - np.searchsorted(earlier[word], np.arange(row))
            usual = totals[word] / len(words)
            likelihoods[:row] += np.log((PRIOR_WORDS + repeats / usual) / (PRIOR_WORDS + lengths[:row]))
            lengths[:row] += 1
            earlier[word].append(row - 1)
            place += 1
        yield likelihoods[:row].copy()
