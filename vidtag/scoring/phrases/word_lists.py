"""The lists of `words.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from vidtag.scoring.matching.words import split_words


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


@cache
def word_list(table: str, name: str) -> frozenset[str]:
    """One list's entries, as folded words with spaces between. It is empty if the table lacks it."""
    entries = tables().get(table, {}).get(name, "").replace("\n", ",").split(",")
    return frozenset(" ".join(split_words(entry)) for entry in entries if entry.strip())
