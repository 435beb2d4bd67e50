"""The division of a video that best fits the evidence, by dynamic programming."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from vidtag.scoring.sections.cohesion import cohesion
from vidtag.scoring.sections.starts import Starts, usual_length

SHORTEST, FEWEST = 10, 3
"""YouTube shows chapters only if there are this many, and none has fewer seconds."""
SHORTEST_IN_A_CLIP = 3
"""Seconds, in a video that is too short for YouTube's chapters anyway."""
LEAST_SHARE_OF_USUAL = 0.25
"""Of the usual length, so that an hour's video has no section of under a minute."""
COHESION_WEIGHT = 0.5
"""The model takes each word for new evidence, which it is not."""

_FEW_WORDS, _MANY_WORDS = 40, 80

Weights = Mapping[str, float]
"""One for each signal, "bias" for each start, and "odd length" for a section far from the usual length."""


@cache
def fitted_weights() -> Weights:
    """Those that `benchmarks/fit_sections.py` wrote."""
    return json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))


def fewest_sections(duration: float) -> int:
    return FEWEST if duration >= FEWEST * SHORTEST else 1


def divide(starts: Starts, duration: float, weights: Weights) -> list[float]:
    """When each section starts. The first does at 0."""
    fewest = fewest_sections(duration)
    usual = max(usual_length(duration), 1)
    shortest = max(SHORTEST if fewest == FEWEST else SHORTEST_IN_A_CLIP, int(LEAST_SHARE_OF_USUAL * usual))
    times = np.array([0, *starts.times, duration])
    evidence = sum(weights[name] * values for name, values in starts.signals.items())
    # The more moments there are to choose a section's start from, the less likely is each.
    prior = weights["bias"] - np.log1p(len(starts.times) * usual / max(duration, 1))
    gains = np.concatenate([[0], prior + evidence, [0]])
    seconds = np.append(np.round(times[:-1]), int(duration))  # as a list of chapters gives them
    word_weight = _word_weight(len(starts.words) * usual / max(duration, 1))
    # The best total of the divisions that end at each time, by their number of sections, up to `fewest`.
    best = np.full((fewest + 1, len(times)), -np.inf)
    best[0, 0] = 0
    previous: dict[tuple[int, int], tuple[int, int]] = {}
    for row, shared_words in enumerate(cohesion(starts.words, times), 1):
        lengths = seconds[row] - seconds[:row]
        oddness = np.log(np.maximum(lengths, 1) / usual) ** 2
        fits = weights["odd length"] * oddness + word_weight * shared_words
        totals = best[:, :row] + np.where(lengths >= shortest, fits, -np.inf)
        for count, earlier in enumerate(totals.argmax(axis=1)):
            state = min(count + 1, fewest), row
            if (total := totals[count, earlier] + gains[row]) > best[state]:
                best[state], previous[state] = total, (count, int(earlier))
    counts = [count for count in range(1, fewest + 1) if (count, len(times) - 1) in previous]
    chosen, state = [0.0], (max(counts, default=0), len(times) - 1)
    while (state := previous.get(state, (0, 0)))[1]:
        chosen.append(float(times[state[1]]))
    return sorted(chosen)


def _word_weight(words_a_section: float) -> float:
    """Among a few words, a repeated one says little. Among very many, every aside would become a section."""
    return COHESION_WEIGHT * min(
        (words_a_section / _FEW_WORDS) ** 2, 1, _MANY_WORDS / max(words_a_section, 1)
    )
