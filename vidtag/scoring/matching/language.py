"""What the matcher knows about a language: stems, and how common each word is."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache

import Stemmer
import wordfreq

from vidtag.scoring.matching.words import fold

FUNCTION_WORD_ZIPF = 6.35
"""About the 50 commonest words of a language reach this."""
RARE_ZIPF = 3.0
"""The frequency lists end here, at one use in a million words."""
CONJUNCTIONS = {
    "and",
    "or",
    "but",
    "vs",
    "versus",
    "y",
    "o",
    "e",
    "ou",
    "et",
    "und",
    "oder",
    "dan",
    "и",
    "или",
}

_GUESSED_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "id", "tr", "pl")
_WORDS_FOR_A_GUESS = 300
_SHORTEST_HALF = 4
_IRREGULAR_PLURALS = {
    "children": "child",
    "feet": "foot",
    "geese": "goose",
    "halves": "half",
    "knives": "knife",
    "leaves": "leaf",
    "loaves": "loaf",
    "men": "man",
    "mice": "mouse",
    "shelves": "shelf",
    "teeth": "tooth",
    "thieves": "thief",
    "wives": "wife",
    "wolves": "wolf",
    "women": "woman",
}
_BRITISH_SPELLINGS = {
    re.compile(r"(?<=\w{3})our(?=(?:s|ed|ing|ful|ite|ites|hood)?$)"): "or",
    re.compile(r"(?<=\w{3})is(?=(?:e|es|ed|ing|ation)$)"): "iz",
    re.compile(r"(?<=\w\w[bt])re(?=s?$)"): "er",
    re.compile(r"^grey"): "gray",
}
_KOREAN_PARTICLE = re.compile(
    "(?<=..)(?:은|는|이|가|을|를|의|에서|에게|에|와|과|도|으로|로|만|이랑|랑|하고|입니다)$"
)


class Language:
    """One language together with English, whose words turn up in every other. It takes folded words."""

    def __init__(self, code: str) -> None:
        codes = list(dict.fromkeys([re.split("[-_]", code.lower())[0], "en"]))
        self.code = codes[0]
        self._is_only_english = len(codes) == 1
        self._frequencies = [_frequencies(code) for code in codes]
        self._stemmers = [stemmer for code in codes if (stemmer := _stemmer(code))]

    @classmethod
    def guess(cls, words: Sequence[str]) -> "Language":
        """The language, of a few widespread ones, in which the words are commonest."""
        sample = list(dict.fromkeys(words))[:_WORDS_FOR_A_GUESS]

        def likelihood(code: str) -> float:
            frequencies = wordfreq.get_frequency_dict(code, "small")
            return sum(_zipf(frequencies, word) for word in sample)

        return cls(max(_GUESSED_LANGUAGES, key=likelihood))

    def zipf(self, word: str) -> float:
        """The logarithm of the word's uses in a billion words, and at least `RARE_ZIPF`."""
        return max(_zipf(frequencies, word) for frequencies in self._frequencies)

    def is_common(self, word: str) -> bool:
        return any(word in frequencies for frequencies in self._frequencies)

    def is_english(self, word: str) -> bool:
        """Whether the text is English, or the word is commoner in English than in the text's language."""
        return self._is_only_english or _zipf(self._frequencies[1], word) > _zipf(self._frequencies[0], word)

    def is_function_word(self, word: str) -> bool:
        return word in CONJUNCTIONS or self.zipf(word) >= FUNCTION_WORD_ZIPF

    def stems(self, word: str) -> set[str]:
        return {stemmer.stemWord(regular_form(word)) for stemmer in self._stemmers}

    def as_two_words(self, word: str) -> str | None:
        """The likeliest two common words that an unknown word, such as a hashtag, is made of."""
        places = range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1)
        halves = [(word[:place], word[place:]) for place in places]
        known = [pair for pair in halves if all(map(self.is_common, pair))]
        if self.is_common(word) or not known:
            return None
        return " ".join(max(known, key=lambda pair: sum(map(self.zipf, pair))))


def regular_form(word: str) -> str:
    """The word without what stemmers miss: an irregular plural, a British spelling or a Korean particle."""
    for british, american in _BRITISH_SPELLINGS.items():
        word = british.sub(american, word)
    return _KOREAN_PARTICLE.sub("", _IRREGULAR_PLURALS.get(word, word))


def is_dictionary_word(word: str) -> bool:
    """Whether an English dictionary has the word in lower case, as it has "north" and not "karl"."""
    import simplemma

    is_known = simplemma.is_known(word, "en", low_memory=True)
    return is_known and simplemma.lemmatize(word, "en", low_memory=True).islower()


def _zipf(frequencies: Mapping[str, float], word: str) -> float:
    return math.log10(frequencies[word]) + 9 if word in frequencies else RARE_ZIPF


@cache
def _frequencies(code: str) -> Mapping[str, float]:
    # Chinese and Japanese are matched by character, so their lists of words have no use here.
    if code not in wordfreq.available_languages("small") or code in ("zh", "ja"):
        return {}
    listed = wordfreq.get_frequency_dict(code, "small")
    return {fold(word): frequency for word, frequency in reversed(listed.items())}


def _stemmer(code: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(code)
    except KeyError:
        return None
