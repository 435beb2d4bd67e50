"""Splitting text into words, and the form in which words are compared."""

import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from opencc import OpenCC

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KATAKANA = r"\p{Katakana}ーｰﾞﾟ"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}{_KATAKANA}]]"

WORD = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*"
    rf"|[{_KATAKANA}][{_KATAKANA}\p{{M}}]*"
    rf"|{_LETTER}+(?:['’](?:s|t|d|m|ll|re|ve)\b|(?:\+\+|#)(?!\w))?",
    regex.VERSION1 | regex.IGNORECASE,
)
"""A word, with any ending as in "Ada's" or "C++". In scripts without spaces, one character."""

_UNSPACED_WORD = regex.compile(rf"[{_UNSPACED}]")
_HAN = regex.compile(r"\p{Han}")
# In other scripts, marks are vowels and tones, and they change the word.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{M}+|['’]")
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe"})
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """The word in lower case, without accents, and with Chinese characters simplified."""
    if word.isascii():
        return word.lower().replace("'", "")
    decomposed = unicodedata.normalize("NFKD", word.casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed)).translate(_PLAIN_LETTERS)
    return _simplifier().convert(plain) if _HAN.search(plain) else plain


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that puts no spaces between words."""
    return bool(_UNSPACED_WORD.match(word))


def is_chinese(word: str) -> bool:
    return all(map(_HAN.match, word))


def as_digits(word: str) -> str:
    """A small English number in digits, and any other word as it is."""
    return _NUMBERS.get(word, word)


def split_words(text: str) -> list[str]:
    """The folded words of a tag. A run of characters in a script without spaces is one word."""
    words: list[str] = []
    previous_end = -1
    for match in WORD.finditer(text):
        word = fold(match[0])
        if match.start() == previous_end and is_unspaced(word) and is_unspaced(words[-1]):
            words[-1] += word
        else:
            words.append(word)
        previous_end = match.end()
    return words


@cache
def _simplifier() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("t2s")
