"""A video's speech and the content of its screen as clauses of terms, each with its part of speech."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vidtag.core.timed_text import Line, TextKind
from vidtag.scoring.matching.language import Language
from vidtag.scoring.matching.passages import Passage, Token, passages
from vidtag.scoring.matching.words import fold, is_chinese, is_unspaced, split_words
from vidtag.scoring.phrases.grammar import UNKNOWN_ZIPF, Grammar, Part, grammar_of
from vidtag.scoring.phrases.screen import TextBlock

_LONGEST_CHINESE_WORD = 5
_PAUSE_IN_A_PHRASE = 0.7
_WITHIN_A_CLAUSE = re.compile(r"\s*|[-‐’'.]")
_KANA = re.compile(r"[ぁ-ヿ]")
_WEB_ADDRESS = re.compile(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|tv|edu|gov|co|go)\b(?:\.\w\w)?", re.I)


class Term(NamedTuple):
    """One word. In Chinese and Japanese, that may be several characters."""

    text: str
    key: str
    """The text, folded."""
    gap: str
    """What stands between it and the term before."""
    start: float
    end: float
    confidence: float
    part: Part
    zipf: float
    is_name: bool
    """Whether it has a capital where an ordinary word would have none."""


@dataclass(frozen=True)
class Clause:
    """Terms with no punctuation, pause or private string between them."""

    kind: TextKind
    terms: Sequence[Term]
    language: str
    block: TextBlock | None = None
    """Where it is written."""


def spoken_clauses(lines: Sequence[Line], language: str | None) -> Iterator[Clause]:
    code = Language(language).code if language else _guess([line.text for line in lines])
    for passage in passages("said", lines):
        yield from _clauses(passage, grammar_of(code))


def written_clauses(blocks: Sequence[TextBlock], spoken: Sequence[str]) -> Iterator[Clause]:
    """Each block is taken to be in the likeliest of English, the `spoken` languages and that of them all."""
    texts = [block.text for block in blocks]
    codes = dict.fromkeys(["en", *spoken, _guess(texts)]) if blocks else {}
    has_kana = any(map(_KANA.search, texts))
    for block in blocks:
        words = split_words(block.text)
        if any(is_chinese(word[0]) or _KANA.match(word) for word in words):
            grammar = grammar_of("ja" if has_kana else "zh")
        else:
            grammar = max(map(grammar_of, codes), key=lambda each: sum(map(each.zipf, words)))
        line = Line(block.text.removeprefix(block.numbering), block.start, block.end, block.confidence)
        for passage in passages("written", [line]):
            yield from _clauses(passage, grammar, block)


def _guess(texts: Sequence[str]) -> str:
    return Language.guess([word for text in texts for word in split_words(text)]).code


def _clauses(passage: Passage, grammar: Grammar, block: TextBlock | None = None) -> Iterator[Clause]:
    long_words = [passage.spelling(token) for token in passage.tokens if len(token.key) > 3]
    capitals_tell = sum(word[0].isupper() for word in long_words) <= 0.7 * len(long_words)
    for run in _runs(passage):
        words = _words(run, passage, grammar)
        neighbours = ["", *(word.key for word in words), ""]
        terms = []
        for place, word in enumerate(words):
            text = passage.spelling(word)
            opens_sentence = not place and word.after != "comma"
            is_name = capitals_tell and not text[opens_sentence:].islower() and text.lower() != text
            part = grammar.part(text, neighbours[place], neighbours[place + 2], is_name)
            gap = passage.text[words[place - 1].last : word.first] if place else ""
            times = word.start, word.end
            terms.append(
                Term(text, word.key, gap, *times, word.confidence, part, grammar.zipf(text), is_name)
            )
        yield Clause(passage.kind, _without_doubt(terms), grammar.code, block)


def _without_doubt(terms: Sequence[Term]) -> list[Term]:
    """A word that may be a verb is a noun if it ends a phrase and no object follows: "dinner rolls"."""
    parts = ["other", *(term.part for term in terms), "end"]
    decided = []
    for place, term in enumerate(terms):
        if term.part == "noun or verb":
            ends_a_phrase = parts[place] in ("noun", "modifier") and parts[place + 2] == "end"
            term = term._replace(part="noun" if ends_a_phrase else "other")
        decided.append(term)
    return decided


def _runs(passage: Passage) -> Iterator[list[Token]]:
    addresses = {place for match in _WEB_ADDRESS.finditer(passage.text) for place in range(*match.span())}
    run: list[Token] = []
    for token in passage.tokens:
        is_left_out = passage.is_private(token) or token.first in addresses
        if run and (is_left_out or not _follows(run[-1], token, passage)):
            yield run
            run = []
        if not is_left_out:
            run.append(token)
    if run:
        yield run


def _follows(previous: Token, token: Token, passage: Passage) -> bool:
    gap = passage.text[previous.last : token.first]
    if gap and is_unspaced(previous.key) and is_unspaced(token.key):
        return False
    return bool(_WITHIN_A_CLAUSE.fullmatch(gap)) and token.start - previous.end <= _PAUSE_IN_A_PHRASE


def _words(run: Sequence[Token], passage: Passage, grammar: Grammar) -> list[Token]:
    """The tokens, with the characters of each Chinese or Japanese word made one: the likeliest division."""
    if not any(is_unspaced(token.key) for token in run):
        return list(run)
    best: list[tuple[float, list[Token]]] = [(0.0, [])]
    for last in range(1, len(run) + 1):
        choices = []
        for first in range(max(0, last - _LONGEST_CHINESE_WORD), last):
            word = _joined(run[first:last], passage)
            zipf = grammar.zipf(passage.spelling(word))
            if last - first == 1 or (is_unspaced(word.key) and zipf > UNKNOWN_ZIPF):
                likelihood, earlier = best[first]
                choices.append((likelihood + zipf - 9, [*earlier, word]))
        best.append(max(choices, key=lambda choice: choice[0]))
    return best[-1][1]


def _joined(tokens: Sequence[Token], passage: Passage) -> Token:
    first, last = tokens[0], tokens[-1]
    confidence = min(token.confidence for token in tokens)
    key = fold(passage.text[first.first : last.last])
    return first._replace(key=key, last=last.last, end=last.end, confidence=confidence)
