"""Where one word of a tag occurs in a video's text: exactly, inflected, misspelled or misheard."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from anyascii import anyascii
from jellyfish import metaphone
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from vidtag.scoring.matching.language import RARE_ZIPF, Language, regular_form
from vidtag.scoring.matching.passages import Passage, Token
from vidtag.scoring.matching.words import as_digits, is_chinese, is_unspaced

Differences = Mapping[str, float]
"""How the words that were found differ from those that were looked for, by the name of each weight."""

SHORTEST_MISSPELLED = 4
SHORTEST_INSIDE = 6
SHORTEST_MISHEARD_CHINESE = 3
LEAST_LIKENESS = 0.55
"""The share of its letters that a misspelled or misheard word must have right."""
LONGEST_RUN = 3
"""A name may be misheard as this many words."""

_SHORTEST_STEM = 3
_LONGEST_INFLECTION = 2
_SHORTEST_NEIGHBOUR = 3
_PLURAL_ENDINGS = {("", "s"), ("", "es"), ("y", "ies")}
_VERB_ENDING = re.compile(r".?(?:ing|e?d)")
_DIGITS = re.compile(r"\d+")


class Occurrence(NamedTuple):
    first: int
    last: int
    """Rows of `TextIndex.tokens`, both included."""
    differences: Differences


class TextIndex:
    """The tokens of all the passages in one row, and the means to look words up in them."""

    def __init__(self, passages: Sequence[Passage], language_code: str | None) -> None:
        self.tokens: list[Token] = [token for passage in passages for token in passage.tokens]
        self.passages = [passage for passage in passages for _ in passage.tokens]
        """Each token's."""
        self.keys = [token.key for token in self.tokens]
        self.language = Language(language_code) if language_code else Language.guess(self.keys)
        self._squashed = "".join(self.keys)
        self._offsets = list(accumulate(map(len, self.keys), initial=0))
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self.keys):
            self._rows[key].append(row)
        self._found: dict[str, list[Occurrence]] = {}

    def rows_of(self, key: str) -> Sequence[int]:
        return self._rows.get(key, ())

    def find(self, word: str) -> list[Occurrence]:
        """Each run of tokens that may be the word. The text may divide it otherwise than the tag does."""
        if word not in self._found:
            found: dict[tuple[int, int], Occurrence] = {}
            similar = self._similar_chinese(word) if is_unspaced(word) else self._similar(word)
            for occurrence in (*self._spelled_alike(word), *self._inflected(word), *similar):
                if self.passages[occurrence.first] is self.passages[occurrence.last]:
                    found.setdefault(occurrence[:2], occurrence)
            self._found[word] = list(found.values())
        return self._found[word]

    def _spelled_alike(self, word: str) -> Iterator[Occurrence]:
        """The word's letters in order, whatever spaces lie between them, and perhaps a plural ending."""
        for spelling in dict.fromkeys([word, word.removesuffix("s") or word]):
            for match in re.finditer(f"(?={re.escape(spelling)})", self._squashed):
                start, end = match.start(), match.start() + len(spelling)
                first, last = self._row_at(start), self._row_at(end - 1)
                before, after = start - self._offsets[first], self._squashed[end : self._offsets[last + 1]]
                if not before and after in ("", "s"):
                    found = spelling + after
                    is_plural_of_pieces = first < last and len(self.keys[last]) > 2
                    if (found == word or is_plural_of_pieces) and not self._divides_a_number(first, last):
                        yield Occurrence(first, last, self._divided(word, first, last))
                elif spelling == word and self._is_run_together(word, first, last, before, after):
                    yield Occurrence(first, last, {"inside a word": 1})

    def _divides_a_number(self, first: int, last: int) -> bool:
        pieces = pairwise(self.keys[first : last + 1])
        return any(piece[-1].isdecimal() and following[0].isdecimal() for piece, following in pieces)

    def _divided(self, word: str, first: int, last: int) -> Differences:
        """A common word that is only two other words side by side, as "nowhere" is, may be an accident."""
        if first == last or is_unspaced(word):
            return {}
        pieces = self.keys[first : last + 1]
        spelled_out = all(len(piece) == 1 for piece in pieces)
        has_function_word = any(map(self.language.is_function_word, pieces))
        is_ordinary = self.language.is_common(word) or len(word) <= SHORTEST_INSIDE
        accidental = has_function_word and is_ordinary and not spelled_out
        return {"divided": 1, "divided by accident": accidental}

    def _is_run_together(self, word: str, first: int, last: int, before: int, after: str) -> bool:
        """Whether the word is joined to others, as in a hashtag or where text was read without its spaces."""
        hosts = [*([first] if before else []), *([last] if after else [])]
        if len(word) < SHORTEST_INSIDE or any(self.passages[row].kind == "said" for row in hosts):
            return False
        if any(0 < length < _SHORTEST_NEIGHBOUR for length in (before, len(after))):
            return False
        return not any(self.language.is_common(self.keys[row]) for row in hosts)

    def _inflected(self, word: str) -> Iterator[Occurrence]:
        others = {key for stem in self.language.stems(word) for key in self._keys_by_stem.get(stem, ())}
        for key in sorted(others - {word}):
            if differences := self._inflection(word, key):
                yield from (Occurrence(row, row, differences) for row in self._rows[key])
        for key in self._keys_by_number.get(as_digits(word), ()):
            yield from (Occurrence(row, row, {"inflected": 1}) for row in self._rows[key])

    def _inflection(self, word: str, other: str) -> Differences | None:
        """How two words of one stem differ: in number or case, as verb forms, or as two related words."""
        shorter, longer = sorted(map(regular_form, [word, other]), key=len)
        if shorter == longer:
            return {"inflected": 1}
        shared = Prefix.similarity(shorter, longer)
        if shared < _SHORTEST_STEM or self.language.is_function_word(shorter):
            return None
        ending, dropped = longer[shared:], len(shorter) - shared
        is_english = self.language.is_english(word) and self.language.is_english(other)
        if (shorter[shared:], ending) in _PLURAL_ENDINGS:
            return {"inflected": 1}
        if shared > _SHORTEST_STEM and len(ending) <= _LONGEST_INFLECTION and not is_english:
            return {"inflected": 1}
        if shared > _SHORTEST_STEM and dropped <= 2 and _VERB_ENDING.fullmatch(ending):
            return {"verb form": 1}
        return {"derived": 1}

    def _similar(self, word: str) -> Iterator[Occurrence]:
        if len(word) < SHORTEST_MISSPELLED:
            return
        runs, latin = self._runs, _in_latin(word)
        scorer = OSA.normalized_similarity
        for spelling, _, _ in process.extract_iter(
            latin, self._spellings, scorer=scorer, score_cutoff=LEAST_LIKENESS
        ):
            if _DIGITS.findall(spelling) != _DIGITS.findall(latin):
                continue
            for first, last in runs[spelling]:
                if differences := self._misspelling(word, spelling, first, last):
                    yield Occurrence(first, last, differences)

    def _misspelling(self, word: str, spelling: str, first: int, last: int) -> Differences | None:
        """None where the text plainly says something else: a common word in writing, or the word and more."""
        language, pieces, latin = self.language, self.keys[first : last + 1], _in_latin(word)
        sounds = OSA.distance(_sound(latin), _sound(spelling))
        is_said = self.passages[first].kind == "said"
        are_words = all(map(language.is_common, pieces))
        if are_words and not is_said and (sounds or language.is_common(word)):
            return None
        if len(pieces) > 1 and not self._needs_every_piece(latin, spelling, pieces):
            return None
        return {
            "letters wrong": OSA.distance(latin, spelling),
            "sounds wrong": sounds,
            "inexact": 1,
            "inexact and written": not is_said,
            "commonness of the tag's word": language.zipf(word) - RARE_ZIPF,
            "commonness of the found words": min(map(language.zipf, pieces)) - RARE_ZIPF,
        }

    @staticmethod
    def _needs_every_piece(word: str, spelling: str, pieces: Sequence[str]) -> bool:
        shorter = ("".join(pieces[1:]), "".join(pieces[:-1]))
        return all(OSA.distance(word, _in_latin(part)) > OSA.distance(word, spelling) for part in shorter)

    def _similar_chinese(self, word: str) -> Iterator[Occurrence]:
        """Runs of as many characters, of which some are the same and the rest are pronounced nearly so."""
        if len(word) < SHORTEST_MISHEARD_CHINESE or not is_chinese(word):
            return
        starts = {row - place for place, character in enumerate(word) for row in self.rows_of(character)}
        for first in sorted(starts):
            last = first + len(word) - 1
            if first < 0 or last >= len(self.keys):
                continue
            pairs = zip(word, self.keys[first : last + 1], strict=True)
            syllables = [(_in_latin(wanted), _in_latin(found)) for wanted, found in pairs if wanted != found]
            errors = [OSA.distance(wanted, found) for wanted, found in syllables]
            if errors and max(errors) <= 1:
                differences = {"letters wrong": len(errors), "sounds wrong": sum(errors), "inexact": 1}
                yield Occurrence(first, last, differences)

    def _row_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    @cached_property
    def _keys_by_stem(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._rows:
            for stem in self.language.stems(key):
                keys[stem].append(key)
        return keys

    @cached_property
    def _keys_by_number(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._rows:
            if (number := as_digits(key)).isdecimal():
                keys[number].append(key)
        return keys

    @cached_property
    def _runs(self) -> dict[str, list[tuple[int, int]]]:
        """The first and last rows of every short run of words, by its spelling in Latin letters."""
        runs = defaultdict(list)
        latin = [None if is_unspaced(key) else _in_latin(key) for key in self.keys]
        for first, passage in enumerate(self.passages):
            spelling = ""
            for last in range(first, min(first + LONGEST_RUN, len(latin))):
                if (piece := latin[last]) is None or self.passages[last] is not passage:
                    break
                spelling += piece
                runs[spelling].append((first, last))
        return runs

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self._runs)


@lru_cache(maxsize=1 << 16)
def _in_latin(word: str) -> str:
    return anyascii(word).lower()


@lru_cache(maxsize=1 << 16)
def _sound(spelling: str) -> str:
    return re.sub("^[AEIOU]", "A", metaphone(spelling))
