"""What is known of English words: their parts of speech, and how good a tag each noun makes.

`benchmarks/fit_lexicon.py` makes the table from Princeton WordNet 3.0, whose licence is beside it.
"""

import gzip
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

FILE = "english.tsv.gz"

_PLURALS = (("s", ""), ("es", ""), ("ies", "y"))
_COMPARATIVES = (("er", ""), ("er", "e"), ("ier", "y"), ("est", ""), ("est", "e"), ("iest", "y"))
_PARTICIPLES = (("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))


class Entry(NamedTuple):
    """One word, or one compound such as "sea turtle"."""

    noun: float
    adjective: float
    verb: float
    """The shares of its uses. Adverbs have the rest."""
    use: float = 0.0
    """The logarithm of how much more often than an equally common noun it is used as a tag."""
    breadth: float = 0.0
    """The logarithm of how many kinds of it there are: about 8 for "animal", and 2 for "sea turtle"."""
    subject: float = 0.0
    """1 for what videos are about, such as animals and food; -1 for what they merely show, as clothes."""


def look_up(words: str) -> Entry | None:
    """The entry for folded words with spaces between, which may be inflected."""
    rows = _rows()
    if words in rows:
        return _entry(rows[words])
    if singular := next(_stems(words, _PLURALS), None):
        return singular._replace(adjective=0.0)
    if any(stem.adjective for stem in _stems(words, _COMPARATIVES)):
        return Entry(noun=0.0, adjective=1.0, verb=0.0)
    doubled = [(words[-4] + "ing", ""), (words[-3] + "ed", "")] if len(words) > 5 else []
    if any(stem.verb for stem in _stems(words, (*_PARTICIPLES, *doubled))):
        return Entry(noun=0.0, adjective=0.3, verb=0.7)
    return None


def _stems(word: str, endings: tuple[tuple[str, str], ...]) -> Iterator[Entry]:
    for ending, replacement in endings:
        if word.endswith(ending) and (row := _rows().get(word.removesuffix(ending) + replacement)):
            yield _entry(row)


def _entry(row: str) -> Entry:
    return Entry(*map(float, row.split()))


@cache
def _rows() -> dict[str, str]:
    table = gzip.decompress(files(__package__).joinpath(FILE).read_bytes()).decode()
    return dict(line.split("\t") for line in table.splitlines())
