"""Which words of a sentence can be part of a noun phrase. English has a lexicon; other languages, rules."""

import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Literal

import wordfreq

from vidtag.scoring.matching.words import fold, is_unspaced
from vidtag.scoring.phrases.lexicon import look_up
from vidtag.scoring.phrases.word_lists import tables, word_list

Part = Literal["noun", "noun or verb", "modifier", "link", "number", "other"]

UNKNOWN_ZIPF = 1.0
"""Below every word of the frequency lists."""
COMMONEST_ZIPF = 6.0
"""A word that is used more often than this names nothing in particular."""

_VAGUE_ZIPF = 5.2
_VERBS_BY_AFFIX = ("id", "ko")
"""In these languages the pattern of a verb is of the word itself, and not of its dictionary form."""
_LEAST_SHARE = 0.25
"""Of a word's uses, for a part of speech to be taken without a sign of it in the sentence."""
_CONTRACTION = re.compile(r".+['’](?:t|d|m|ll|re|ve)|(?:it|that|there|here|what|who|he|she|let)['’]s", re.I)
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_NO_WORD = re.compile(r"[ぁ-ゟ]+|[A-Za-z][a-z]")
"""Japanese endings, and two letters that are no abbreviation."""


class Grammar:
    """Takes any word that is neither very common nor a verb for a noun."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.stop_words = word_list(code, "stop")
        self._links = word_list(code, "links")
        self._verb = re.compile(tables().get(code, {}).get("verbs", ""))

    def zipf(self, word: str) -> float:
        """The logarithm of the word's uses in a billion, here or in English."""
        spellings = (_POSSESSIVE.sub("", word).casefold(), fold(word))
        listed = (_frequencies(code).get(each, 0) for code in {self.code, "en"} for each in spellings)
        return math.log10(frequency) + 9 if (frequency := max(listed)) else UNKNOWN_ZIPF

    def part(self, word: str, before: str, after: str, is_name: bool) -> Part:
        """`before` and `after` are the folded neighbours. `is_name` means a capital that says something."""
        key = fold(word)
        if key in self._links:
            return "link"
        if key.isdecimal():
            return "number"
        if key in self.stop_words or len(key) < 2 or _NO_WORD.fullmatch(word):
            return "other"
        return self._part_of_content_word(word, before, after, is_name)

    def _part_of_content_word(self, word: str, before: str, after: str, is_name: bool) -> Part:
        if self.code == "de":  # its nouns have capitals
            return "noun" if is_name or (word[0].isupper() and self.zipf(word) < _VAGUE_ZIPF) else "other"
        if self.zipf(word) >= COMMONEST_ZIPF or fold(word) in word_list("en", "stop"):
            return "other"
        if is_name or is_unspaced(word) or not self._verb.pattern:
            return "noun"
        if self.code in _VERBS_BY_AFFIX:
            return "other" if self._verb.fullmatch(word.lower()) else "noun"
        import simplemma

        lemma = simplemma.lemmatize(word.lower(), self.code, low_memory=True)
        return "noun or verb" if self._verb.fullmatch(lemma) else "noun"


class EnglishGrammar(Grammar):
    def _part_of_content_word(self, word: str, before: str, after: str, is_name: bool) -> Part:
        if _CONTRACTION.fullmatch(word):
            return "other"
        if _POSSESSIVE.search(word):
            return "modifier" if word[0].isupper() else "other"
        entry = look_up(fold(word))
        if is_name:
            return "noun" if self.zipf(word) < COMMONEST_ZIPF else "other"
        if not entry:
            return "noun" if self.zipf(word) < _VAGUE_ZIPF and not word.endswith("ly") else "other"
        follows_article = before in word_list("en", "before_nouns")
        signs_of_a_verb = (before in word_list("en", "before_verbs")) + (
            after in word_list("en", "after_verbs")
        )
        if not follows_article and signs_of_a_verb >= (1 if entry.verb >= _LEAST_SHARE else 2):
            return "other"
        if entry.noun >= entry.adjective and entry.noun > 0:
            is_plainly_a_noun = entry.noun >= _LEAST_SHARE or follows_article
            return "noun" if is_plainly_a_noun else "noun or verb"
        is_doing = word.endswith("ing") and not follows_article
        is_telling = entry.adjective >= _LEAST_SHARE and self.zipf(word) < _VAGUE_ZIPF
        return "modifier" if is_telling and not is_doing else "other"


@cache
def grammar_of(code: str) -> Grammar:
    return EnglishGrammar(code) if code == "en" else Grammar(code)


@cache
def _frequencies(code: str) -> Mapping[str, float]:
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}
