"""Rolling captions, such as YouTube's automatic ones, in which each cue repeats the row before it."""

from collections.abc import Sequence
from itertools import pairwise

from vidtag_plugins.text_sources.captions.cues import Cue

# Between two rows, YouTube puts a cue of 10 ms that holds only the finished row.
_TRANSITION_SECONDS = 0.05
# In rolling captions at least every second cue repeats a row. In others hardly any does.
_MIN_REPEATING_SHARE = 1 / 3


def is_rolling(cues: Sequence[Cue]) -> bool:
    pairs = [(before, cue) for before, cue in pairwise(cues) if before.rows and cue.rows]
    repeating = sum(_repeated_rows(before, cue) > 0 for before, cue in pairs)
    return repeating > 0 and repeating >= _MIN_REPEATING_SHARE * len(pairs)


def without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    """Each cue with only the rows that are new in it. A row that is said twice stays twice."""
    later = [cue.without_first_rows(_repeated_rows(before, cue)) for before, cue in pairwise(cues)]
    return [*cues[:1], *later]


def _repeated_rows(before: Cue, cue: Cue) -> int:
    """How many rows at the top of `cue` are left over from the cue before it."""
    old, new = before.rows, cue.rows
    counts = [count for count in range(1, len(new) + 1) if old[-count:] == new[:count]]
    if cue.end - cue.start <= _TRANSITION_SECONDS and not cue.word_times:
        return max(counts, default=0)
    # Any other cue usually adds a row, even if that reads the same as the row above it.
    if leaving_a_row := [count for count in counts if count < len(new)]:
        return max(leaving_a_row)
    only_scrolled = len(old) > 1 and not cue.word_times
    return max(counts, default=0) if only_scrolled else 0
