"""What a video says and shows in writing, without furniture, garbled words or private strings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import fmean

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vidtag.core.result import VideoFacts
from vidtag.core.timed_text import TextKind, Transcript
from vidtag.scoring.matching.words import is_unspaced
from vidtag.scoring.phrases.lexicon import look_up
from vidtag.scoring.phrases.phrases import Phrase, Use, find_phrases, phrase_key
from vidtag.scoring.phrases.screen import TextBlock, read_screen
from vidtag.scoring.phrases.terms import Clause, Term, spoken_clauses, written_clauses
from vidtag.scoring.phrases.word_lists import word_list

LEAST_CONFIDENCE: dict[TextKind, float] = {"said": 0.6, "written": 0.93}
"""For a word that is known."""
LEAST_CONFIDENCE_IF_PLAIN = 0.35
"""For a spoken word of `PLAIN_ZIPF` or more. A recogniser doubts these though it has them right."""
LEAST_CONFIDENCE_IF_UNKNOWN: dict[TextKind, float] = {"said": 0.99, "written": 0.97}
"""Captions reach this, and a recogniser that spells by ear hardly does."""
PLAIN_ZIPF = 4.0
KNOWN_ZIPF = 2.3
"""Rarer entries of the frequency lists include misspellings and pieces of words."""
LEAST_LEGIBLE = 0.75
"""The share of a block's words, for any of it to be trusted."""
SHORTEST_SHOWING = {"caption": 0.6, "heading": 0.9, "text": 1.5}
"""Seconds. Text that goes sooner was only passed by the camera."""

_SHORTEST_RARE_WORD = 5
_SHORTEST_MISHEARD = 6
_NO_SPELLING = re.compile(r"([^\W\d])\1\1|\d[^\W\d]+\d|\d{3}")


class VideoContent:
    """One video's clauses, blocks of text and phrases.

    `listed` are tags that someone has proposed for it. They count as phrases, whatever their grammar.
    """

    def __init__(
        self, transcripts: Sequence[Transcript], video: VideoFacts, listed: Iterable[str] = ()
    ) -> None:
        self.listed = set(map(phrase_key, listed))
        self.speech = [each.text for each in transcripts if each.kind == "said" and each.text.lines]
        written = [line for each in transcripts if each.kind == "written" for line in each.text.lines]
        aspect = video.width / video.height if video.width and video.height else 1.0
        self.blocks = read_screen(written, video.duration, aspect)
        said = [clause for text in self.speech for clause in spoken_clauses(text.lines, text.language)]
        languages = list(dict.fromkeys(clause.language for clause in said))
        self.clauses = [*said, *written_clauses(self.blocks, languages)]
        self._counts = Counter(term.key for clause in self.clauses for term in clause.terms)
        self.term_count = self._counts.total()

    @cached_property
    def phrases(self) -> dict[str, Phrase]:
        """By `phrase_key`, those that were surely heard or read right at least once."""
        found = find_phrases(self.clauses, self.listed)
        return {key: phrase for key, phrase in found.items() if self._is_sure(phrase)}

    @cached_property
    def headings(self) -> list[TextBlock]:
        return [block for block in self.blocks if block.role == "heading" and block in self._legible_blocks]

    @cached_property
    def _legible_blocks(self) -> set[TextBlock]:
        """Those in which most words were surely read right."""
        legible: dict[TextBlock, list[bool]] = defaultdict(list)
        for clause in self.clauses:
            if clause.block:
                words = (term for term in clause.terms if term.key.isalpha())
                legible[clause.block] += [self._is_legible(term, clause) for term in words]
        return {block for block, words in legible.items() if words and fmean(words) >= LEAST_LEGIBLE}

    def _is_sure(self, phrase: Phrase) -> bool:
        kinds = {use.clause.kind for use in phrase.uses}
        if kinds == {"written"} and word_list("screen", "furniture").issuperset(t.key for t in phrase.terms):
            return False
        return len(kinds) > 1 or phrase.key in self.listed or any(map(self._is_sure_use, phrase.uses))

    def _is_sure_use(self, use: Use) -> bool:
        block = use.clause.block
        if block and (block.seconds < SHORTEST_SHOWING[block.role] or block not in self._legible_blocks):
            return False
        return all(self._is_legible(term, use.clause) for term in use.terms)

    def _is_legible(self, term: Term, clause: Clause) -> bool:
        if len(self._kinds[term.key]) > 1:
            return True
        if clause.kind == "said" and self._is_written_otherwise(term):
            return False
        if clause.kind == "said" and term.zipf >= PLAIN_ZIPF and term.text.islower():
            return term.confidence >= LEAST_CONFIDENCE_IF_PLAIN
        if _is_known(term):
            return term.confidence >= LEAST_CONFIDENCE[clause.kind]
        if term.confidence < LEAST_CONFIDENCE_IF_UNKNOWN[clause.kind] or _NO_SPELLING.search(term.key):
            return False
        if clause.block is None:  # captions may be a recogniser's too, and it seldom errs twice alike
            return self._counts[term.key] > 1
        is_a_few_letters = len(term.key) < _SHORTEST_RARE_WORD and term.text.islower()
        return clause.block.role != "text" and not is_a_few_letters and not self._has_rival(term.key)

    def _is_written_otherwise(self, term: Term) -> bool:
        """Whether a word that is never said is on screen meanwhile, and so like it that it was misheard."""
        errors = 1 if is_unspaced(term.key) else 2
        shortest = 2 if is_unspaced(term.key) else _SHORTEST_MISHEARD
        if term.confidence >= LEAST_CONFIDENCE_IF_UNKNOWN["said"] or len(term.key) < shortest:
            return False
        near = process.extract(term.key, list(self._only_written), scorer=OSA.distance, score_cutoff=errors)
        return any(
            other.start - 2 <= term.start <= other.end + 2
            for word, _, _ in near
            if not (word.startswith(term.key) or term.key.startswith(word))
            for other in self._only_written[word]
        )

    @cached_property
    def _only_written(self) -> dict[str, list[Term]]:
        terms = defaultdict(list)
        for clause in self.clauses:
            for term in clause.terms:
                if "said" not in self._kinds[term.key] and _is_known(term):
                    terms[term.key].append(term)
        return terms

    def _has_rival(self, word: str) -> bool:
        """Whether the video has a word that this may be a piece of, or a misreading of."""
        others = [other for other in self._kinds if other != word]
        is_piece = any(word[:-1] in other for other in others)
        return is_piece or bool(
            process.extractOne(word, others, scorer=OSA.distance, score_cutoff=1 + len(word) // 10)
        )

    @cached_property
    def _kinds(self) -> dict[str, set[TextKind]]:
        """By word, how it occurs."""
        kinds = defaultdict(set)
        for clause in self.clauses:
            for term in clause.terms:
                kinds[term.key].add(clause.kind)
        return dict(kinds)


def _is_known(term: Term) -> bool:
    """Short words need more, as almost any few letters are on some list."""
    if term.part == "number" or is_unspaced(term.key):
        return True
    if len(term.key) < _SHORTEST_RARE_WORD:
        return term.zipf >= KNOWN_ZIPF + 0.7
    return term.zipf >= KNOWN_ZIPF or look_up(term.key) is not None
