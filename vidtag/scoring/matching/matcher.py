"""From the occurrences of a tag's words to matches of the whole tag."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from vidtag.scoring.matching.index import Differences, Occurrence, TextIndex
from vidtag.scoring.matching.language import CONJUNCTIONS, is_dictionary_word
from vidtag.scoring.matching.words import is_unspaced, split_words

MOST_WORDS_BETWEEN = 3
"""Words that are not the tag's own, in all of a match."""
MOST_WORDS_REORDERED = 4
"""A tag with more words than this is a quotation, and is looked for only in its own order."""

_LETTERS_PER_CHARACTER = 3
_UNRELATED = {"reordered", "other words between"}
_TITLES = {"mr", "mrs", "ms", "dr", "sir", "professor", "president", "senator", "coach", "chef", "captain"}


class _Part(NamedTuple):
    """An occurrence of some of the tag's words."""

    words: range
    occurrence: Occurrence


@dataclass(frozen=True)
class _Phrase:
    words: Sequence[str]
    required: frozenset[int]
    """The places of the words that a match cannot do without."""

    @classmethod
    def of(cls, text: str, index: TextIndex) -> "_Phrase":
        words = split_words(text)
        content = {place for place, word in enumerate(words) if not index.language.is_function_word(word)}
        if len(content) < 2:  # "The Office" and "One Piece" are not "office" and "piece"
            return cls(words, frozenset(range(len(words))))
        return cls(words, frozenset({*content, len(words) - 1}))

    @property
    def letters(self) -> int:
        return sum(len(word) * (_LETTERS_PER_CHARACTER if is_unspaced(word) else 1) for word in self.words)

    def groups(self) -> list[range]:
        """The runs of words that are looked up: the whole, each required word, and each pair of those."""
        places = sorted(self.required)
        singles = [range(place, place + 1) for place in places]
        pairs = [range(place, place + 2) for place in places if place + 1 in self.required]
        return list(dict.fromkeys([range(len(self.words)), *singles, *pairs]))

    def may_come_next(self, found: Set[int], group: range) -> bool:
        """Whether a match that has the words at the `found` places may go on with the group."""
        if not found.isdisjoint(group):
            return False
        passed_over = [self.words[place] for place in self.required - found if place < group.start]
        if len(self.required) > MOST_WORDS_REORDERED:
            return not passed_over
        return self.words[group.start] not in passed_over  # a word that repeats is taken in order


def find_matches(text: str, index: TextIndex) -> list[Occurrence]:
    """Every run of tokens that holds all of the tag's words close together, however it differs from them."""
    phrase = _Phrase.of(text, index)
    if not phrase.words:
        return []
    parts: dict[int, list[_Part]] = defaultdict(list)
    for group in phrase.groups():
        words = phrase.words[group.start : group.stop]
        for occurrence in index.find("".join(words)):
            if len(words) == 1 or _adds_to_single_words(words, occurrence, index):
                parts[occurrence.first].append(_Part(group, occurrence))
    openings = (
        part for starting in parts.values() for part in starting if phrase.may_come_next(set(), part.words)
    )
    chains = (chain for part in openings for chain in _chains([part], parts, phrase, index))
    matches = [_as_match(chain, phrase, index) for chain in chains]
    # Out of order and with something else in between, they only happen to be near each other.
    matches = [match for match in matches if not match.differences.keys() >= _UNRELATED]
    return matches + list(_surnames(phrase, matches, index))


def _adds_to_single_words(words: Sequence[str], occurrence: Occurrence, index: TextIndex) -> bool:
    """Whether an occurrence of several words together is one that looking for each alone would miss."""
    found = index.keys[occurrence.first : occurrence.last + 1]
    if "inexact" not in occurrence.differences:
        return len(words) > 2 or found != words
    if len(found) == len(words):  # word by word, "south korea" is no misspelling of "north korea"
        return False
    # Nor is a surname a misspelling of the whole name.
    whole, *shortened = (
        OSA.distance("".join(found), "".join(part)) for part in (words, words[1:], words[:-1])
    )
    return whole < min(shortened)


def _chains(
    chain: list[_Part], parts: dict[int, list[_Part]], phrase: _Phrase, index: TextIndex
) -> Iterator[list[_Part]]:
    """Each way to go on from `chain` through the following tokens until every required word is found."""
    found = {place for part in chain for place in part.words}
    if phrase.required <= found:
        yield chain
        return
    last = chain[-1].occurrence.last
    skipped = sum(later.occurrence.first - earlier.occurrence.last - 1 for earlier, later in pairwise(chain))
    optional = len(phrase.words) - len(phrase.required)
    room = min(MOST_WORDS_BETWEEN, MOST_WORDS_BETWEEN + optional - skipped)
    for row in range(last + 1, last + 2 + room):
        following = [part for part in parts.get(row, ()) if phrase.may_come_next(found, part.words)]
        if following and index.passages[row] is index.passages[last]:
            for part in following:
                yield from _chains([*chain, part], parts, phrase, index)
            return  # the nearest is the best


def _as_match(chain: Sequence[_Part], phrase: _Phrase, index: TextIndex) -> Occurrence:
    first, last = chain[0].occurrence.first, chain[-1].occurrence.last
    differences: Counter[str] = Counter()
    for part in chain:
        differences.update(part.occurrence.differences)
    if len(phrase.words) > 1:  # the other words make an accident unlikely
        del differences["divided by accident"]
    has_joining_words = len(phrase.required) < len(phrase.words)
    for earlier, later in pairwise(chain):
        between = index.keys[earlier.occurrence.last + 1 : later.occurrence.first]
        for word in between:
            if word in phrase.words:
                continue
            if word in CONJUNCTIONS and not has_joining_words:
                differences["conjunction between"] += 1
            elif index.language.is_function_word(word):
                differences["function words between"] = 1
            else:
                differences["other words between"] += 1
        differences["reordered"] |= later.words.start < earlier.words.start
    marks = {token.after for token in index.tokens[first + 1 : last + 1]}
    differences["sentence end between"] = "sentence" in marks
    differences["comma between"] = "comma" in marks and not has_joining_words
    return Occurrence(first, last, _in_proportion(differences, phrase, index, first, last))


def _in_proportion(
    differences: Differences, phrase: _Phrase, index: TextIndex, first: int, last: int
) -> Differences:
    """With errors as shares of the tag's length, and the source's own doubt added."""
    signals = {name: float(value) for name, value in differences.items() if value}
    doubt = 1 - min(token.confidence for token in index.tokens[first : last + 1])
    if "inexact" in signals:
        for name in ("letters wrong", "sounds wrong"):
            signals[name] = signals.get(name, 0) / phrase.letters
        signals["length of an inexact tag"] = math.log(phrase.letters / 8)
        signals["doubt about inexact words"] = doubt
    else:
        signals["doubt about a short word"] = doubt * max(0, 1 - phrase.letters / 6)
    for name in ("derived", "verb form"):
        if name in signals and len(phrase.required) == 1:
            signals[f"{name}, alone"] = signals.pop(name)
    return signals


def _surnames(phrase: _Phrase, matches: Sequence[Occurrence], index: TextIndex) -> Iterator[Occurrence]:
    """The tag's last word alone, if the text has the whole tag as a person's name."""
    if not 2 <= len(phrase.words) <= 3:
        return
    plain = [match for match in matches if not _UNRELATED & match.differences.keys()]
    named = [m for m in plain if _is_capitalised(index, m.first) and _is_capitalised(index, m.last)]
    if not named:
        return
    surname = phrase.words[-1]
    possessives = [row for row in index.rows_of(f"{surname}s") if not _spelling(index, row).isalpha()]
    rows = [*index.rows_of(surname), *possessives]
    if not all(_is_capitalised(index, row) for row in rows):
        return
    inside = {row for match in matches for row in range(match.first, match.last + 1)}
    alone = [row for row in rows if row not in inside and not _has_other_given_name(index, row)]
    if not alone or is_dictionary_word(phrase.words[0]):
        return
    surest = min(named, key=lambda match: sum(match.differences.values()))
    for row in alone:
        # On screen, capitals do not tell a name from a heading.
        if index.passages[row].kind == "said" or not is_dictionary_word(surname):
            yield Occurrence(row, row, {**surest.differences, "surname": 1})


def _is_capitalised(index: TextIndex, row: int) -> bool:
    return _spelling(index, row)[0].isupper()


def _spelling(index: TextIndex, row: int) -> str:
    return index.passages[row].spelling(index.tokens[row])


def _has_other_given_name(index: TextIndex, row: int) -> bool:
    if _opens_a_clause(index, row) or not _is_capitalised(index, row - 1):
        return False
    before = index.keys[row - 1]
    is_ordinary_word = _opens_a_clause(index, row - 1) and is_dictionary_word(before)
    return not (is_ordinary_word or before in _TITLES)


def _opens_a_clause(index: TextIndex, row: int) -> bool:
    return index.tokens[row] is index.passages[row].tokens[0] or bool(index.tokens[row].after)
