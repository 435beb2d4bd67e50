"""The survey's vocabulary filter. The word list comes from Princeton WordNet 3.0, under its own licence."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from vidtag import Tag, Video, tag_key

# WordNet's own rules for regular plurals. The irregular ones are in the list.
_PLURALS = {"s": "", "ses": "s", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh", "men": "man", "ies": "y"}


@dataclass
class WordNet:
    """Drops tags that are not English words or phrases in WordNet."""

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        return [tag if _in_wordnet(tag.query) else tag.filtered("not in WordNet") for tag in tags]


def _in_wordnet(text: str) -> bool:
    """Whether WordNet has the text as one entry, such as "New York", or has each of its words."""
    words = text.split()
    return _is_entry(text) or (len(words) > 1 and all(map(_is_entry, words)))


def _is_entry(text: str) -> bool:
    key = tag_key(text)
    singulars = [key.removesuffix(end) + stem for end, stem in _PLURALS.items() if key.endswith(end)]
    return not _entries().isdisjoint([key, *singulars])


@cache
def _entries() -> frozenset[str]:
    packed = files("vidtag_plugins.filters").joinpath("wordnet_list/words.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())
