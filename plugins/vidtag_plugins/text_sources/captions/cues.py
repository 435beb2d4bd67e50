"""The form in which every subtitle format is read."""

import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple


class WordTime(NamedTuple):
    """A timestamp inside a cue: the text from `offset` on is said from `seconds` on."""

    offset: int
    seconds: float


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str
    """Without markup. Its rows are separated by newlines."""
    word_times: tuple[WordTime, ...] = ()

    @property
    def rows(self) -> list[str]:
        """The rows that are not blank, in one form of spaces and accents, for comparing."""
        rows = unicodedata.normalize("NFC", self.text).split("\n")
        return [" ".join(row.split()) for row in rows if row.strip()]

    def without_first_rows(self, count: int) -> "Cue":
        """The cue without the first `count` of its `rows`."""
        rest = self.text
        for _ in range(count):
            rest = rest.lstrip().partition("\n")[2]
        removed = len(self.text) - len(rest)
        times = [WordTime(offset - removed, seconds) for offset, seconds in self.word_times]
        return replace(self, text=rest, word_times=tuple(time for time in times if time.offset >= 0))
