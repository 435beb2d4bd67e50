"""The filters' word lists: TOML files of comma-separated entries."""

import tomllib
from functools import cache
from importlib.resources import files

from vidtag import split_tags, tag_key


@cache
def entries(file: str) -> dict[str, list[str]]:
    """A file's lists, by name."""
    lists = tomllib.loads(files(__name__).joinpath(f"{file}.toml").read_text("utf-8"))
    return {name: split_tags(text) for name, text in lists.items()}


@cache
def keys(file: str, name: str) -> frozenset[str]:
    """One list, in the form in which tags are compared."""
    return frozenset(map(tag_key, entries(file)[name]))
