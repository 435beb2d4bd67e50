"""The words that may be suggested: the built-in list, or a user's file."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from vidtag.core.tags import distinct, require_short, split_tags
from vidtag.inputs.tables import read_table
from vidtag.inputs.word_column import word_column
from vidtag.support import limits
from vidtag.support.errors import VidtagError
from vidtag.support.files import read_text

# A comment, a heading that ends in a colon, Excel's line that names the separator, or a code fence.
_NOT_WORDS = re.compile(r"^(?: *#+(?: .*)?|.*[:：] *|sep=.|```.*)$", re.MULTILINE)


def everyday_words() -> list[str]:
    """Everyday things, places, actions and kinds of picture that can be seen."""
    return list(_built_in("vocabulary.txt"))


def specific_words() -> list[str]:
    """Breeds, species, dishes, sports, instruments, vehicles and landmarks that people tag."""
    return list(_built_in("specific.txt"))


def read_vocabulary(path: Path) -> list[str]:
    """The distinct words of a list, or of a table's `word` column."""
    text = read_text(path)
    most_characters = limits.VOCABULARY_WORDS * limits.TAG_CHARACTERS
    limits.require_at_most(most_characters, len(text), f"Characters in {path}", "Use a shorter list.")
    if column := word_column(path, _NOT_WORDS.sub("", text)):
        words = _words("\n".join(row[column] for row in read_table(path, [column])))
    else:
        words = _words(text)
    if not words:
        raise VidtagError(f"{path} has no words. Write one word or phrase on each line.")
    return checked_words(words, str(path))


def checked_words(words: Sequence[str], name: str) -> list[str]:
    """The distinct words, if they are within the limits."""
    limits.require_at_most(limits.VOCABULARY_WORDS, len(words), f"Words in {name}", "Use a shorter list.")
    require_short(words)
    return distinct(filter(None, map(str.strip, words)))


@cache
def _built_in(name: str) -> list[str]:
    return _words(files("vidtag").joinpath("data", name).read_text("utf-8"))


def _words(text: str) -> list[str]:
    return distinct(split_tags(_NOT_WORDS.sub("", unicodedata.normalize("NFC", text))))
