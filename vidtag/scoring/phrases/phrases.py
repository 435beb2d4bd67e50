"""The noun phrases and headings of a video's text, each with every place at which it is used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from vidtag.core.tags import tag_key
from vidtag.scoring.matching.language import regular_form
from vidtag.scoring.matching.words import is_unspaced, split_words
from vidtag.scoring.phrases.lexicon import look_up
from vidtag.scoring.phrases.terms import Clause, Term
from vidtag.scoring.phrases.word_lists import word_list

LONGEST_PHRASE, LONGEST_TITLE = 5, 6
"""Terms."""

_LONGEST_MODEL_NUMBER = 3
_PLURAL_ENDING = re.compile(r"(?:(?<=[xo])|(?<=[cs]h))es?$|s$")


@dataclass(frozen=True)
class Use:
    """One place at which a phrase is said or written."""

    clause: Clause
    places: range
    is_whole: bool
    """Whether it stands alone, and is not a piece of a longer phrase."""

    @property
    def terms(self) -> Sequence[Term]:
        return self.clause.terms[self.places.start : self.places.stop]

    @property
    def text(self) -> str:
        first, *rest = self.terms
        return first.text + "".join((" " if term.gap.isspace() else term.gap) + term.text for term in rest)

    @property
    def start(self) -> float:
        return self.terms[0].start

    @property
    def end(self) -> float:
        return self.terms[-1].end

    @property
    def confidence(self) -> float:
        return min(term.confidence for term in self.terms)

    @property
    def is_name(self) -> bool:
        return all(term.is_name for term in self.terms if term.part in ("noun", "modifier"))

    @property
    def is_heading(self) -> bool:
        """Whether it is all of a heading's clause."""
        block = self.clause.block
        return block is not None and block.role == "heading" and len(self.places) == len(self.clause.terms)

    @property
    def is_passing(self) -> bool:
        """Whether it is said, or in a caption, and so is not put on screen to stand out."""
        return self.clause.block is None or self.clause.block.role == "caption"

    def overlaps(self, phrase: "Phrase") -> bool:
        """Whether one of its terms is in a use of the phrase."""
        here = (use.places for use in phrase.uses if use.clause is self.clause)
        return any(places.start < self.places.stop and self.places.start < places.stop for places in here)


@dataclass(frozen=True)
class Phrase:
    key: str
    """Its `phrase_key`."""
    uses: Sequence[Use]

    @cached_property
    def text(self) -> str:
        """Its commonest spelling, of those that lost no space. Capitals stay only in names and headings."""
        spellings: dict[str, float] = defaultdict(float)
        for use in self.uses:
            has_name = any(term.is_name for term in use.terms) or (use.is_heading and use.text.istitle())
            spellings[use.text if has_name else use.text.lower()] += use.confidence
        return max(spellings, key=lambda text: (text.count(" "), spellings[text]))

    @cached_property
    def terms(self) -> Sequence[Term]:
        """Those of its surest use."""
        return max(self.uses, key=lambda use: use.confidence).terms


@lru_cache(maxsize=1 << 16)
def phrase_key(text: str) -> str:
    """The same for "hash sets" and "Hashset", for "galaxies" and "galaxy", and for "grey" and "gray"."""
    key = tag_key("".join(map(regular_form, split_words(text))) or text)
    return _PLURAL_ENDING.sub("", re.sub("ies?$", "y", key)) if len(key) > 3 else key


def find_phrases(clauses: Iterable[Clause], listed: Set[str]) -> dict[str, Phrase]:
    """By `phrase_key`: the noun phrases, the short titles, and any run of words whose key is `listed`."""
    uses = defaultdict(list)
    for clause in clauses:
        for use in _uses(clause, listed):
            uses[phrase_key(use.text)].append(use)
    phrases = [Phrase(key, its_uses) for key, its_uses in uses.items()]
    pieces = {
        key for phrase in phrases for key in _pieces(phrase) if len(uses.get(key, ())) == len(phrase.uses)
    }
    return {
        phrase.key: phrase
        for phrase in phrases
        if phrase.key in listed or not (phrase.key in pieces or _is_by_chance(phrase))
    }


def _pieces(phrase: Phrase) -> list[str]:
    """The keys of a repeated phrase less its first or last word. Alone they may mean nothing."""
    words = [term.key for term in phrase.terms]
    is_repeated = len({round(use.start) for use in phrase.uses}) > 1
    if not is_repeated or len(words) < 2 or any(term.part == "link" for term in phrase.terms):
        return []
    return [phrase_key(" ".join(piece)) for piece in (words[1:], words[:-1])]


def _is_by_chance(phrase: Phrase) -> bool:
    """In a script without spaces, only a heading or a second sentence shows that words belong together."""
    if len(phrase.terms) == 1 or not any(is_unspaced(term.key) for term in phrase.terms):
        return False
    sentences = {(use.clause.kind, use.clause.terms[0].key, use.places.start) for use in phrase.uses}
    return len(sentences) == 1 and not any(use.is_heading for use in phrase.uses)


def _uses(clause: Clause, listed: Set[str]) -> Iterator[Use]:
    terms = clause.terms
    for first in range(len(terms)):
        for last in range(first + 1, min(first + LONGEST_TITLE, len(terms)) + 1):
            run = terms[first:last]
            is_wanted = (
                (len(run) == len(terms) and _is_title(clause))
                or (len(run) <= LONGEST_PHRASE and _is_phrase(run, clause))
                or (listed and phrase_key(" ".join(term.key for term in run)) in listed)
            )
            if is_wanted and not _splits_a_word(terms, first, last):
                yield Use(clause, range(first, last), _stands_alone(terms, first, last))


def _is_phrase(terms: Sequence[Term], clause: Clause) -> bool:
    *inner, head = terms
    is_english = clause.language == "en"
    if inner and is_english and _is_compound(terms):
        return True
    if head.part == "number":  # "Apollo 11"
        is_model = bool(inner) and inner[-1].part == "noun" and inner[-1].text[0].isupper()
        return is_model and len(head.key) <= _LONGEST_MODEL_NUMBER and _is_phrase(inner, clause)
    if head.part != "noun" or terms[0].part == "link":
        return False
    return all(
        term.part not in ("other", "number") and not (is_english and _ends_a_phrase(term, following))
        for term, following in pairwise(terms)
    )


def _is_title(clause: Clause) -> bool:
    """Whether the clause is a short one that is written to stand out, such as "What is a pointer"."""
    terms = clause.terms
    if clause.block is None or clause.block.role == "caption":
        return False
    if len(terms) > 1 and all(is_unspaced(term.key) for term in terms):
        return clause.block.role == "heading"  # a name, which no list of words divides rightly
    opens_well = terms[0].part in ("noun", "modifier") or terms[0].key in word_list(
        clause.language, "questions"
    )
    ends_well = terms[-1].part == "noun" or (len(terms) > 1 and _is_english_noun(terms[-1]))
    return opens_well and ends_well and not clause.block.numbering


def _is_english_noun(term: Term) -> bool:
    entry = look_up(term.key)
    return bool(entry and entry.noun) and len(term.key) > 2 and term.key not in word_list("en", "stop")


def _is_compound(terms: Sequence[Term]) -> bool:
    """Whether the lexicon has it, as it has "black pepper"."""
    has_content = any(term.part in ("noun", "modifier") for term in terms)
    ends = {terms[0].key, terms[-1].key}
    is_listed = look_up(" ".join(term.key for term in terms)) is not None
    return has_content and is_listed and ends.isdisjoint(word_list("en", "stop"))


def _ends_a_phrase(term: Term, following: Term) -> bool:
    """In English, a plural comes last, and an adjective comes before the nouns."""
    if following.key == "the":
        return term.key != "of"
    if term.key.endswith("ing") and following.is_name and not term.is_name:  # "teaching CSS"
        return True
    if term.part != "noun" or following.part == "link" or term.is_name or following.gap == "-":
        return False
    is_plural = term.key.endswith("s") and not term.key.endswith(("ss", "us", "is"))
    return is_plural or following.part == "modifier"


def _splits_a_word(terms: Sequence[Term], first: int, last: int) -> bool:
    """Whether a hyphen or a full stop ties the run to a term outside it."""
    return any(place < len(terms) and terms[place].gap in ("-", ".") for place in (first, last))


def _stands_alone(terms: Sequence[Term], first: int, last: int) -> bool:
    before = terms[first - 1].part if first else "other"
    after = terms[last].part if last < len(terms) else "other"
    return before not in ("noun", "modifier") and after != "noun"
