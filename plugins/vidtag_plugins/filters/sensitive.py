"""Keeps slurs, and guesses about people, out of the suggestions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from vidtag import CANNOT_BE_JUDGED, Tag, Video, is_private, tag_key
from vidtag_plugins.filters.lists import entries, keys
from vidtag_plugins.filters.phrases import words


@dataclass
class Sensitive:
    """Drops suggested slurs, sexual terms, private strings, and words for anyone's origin, faith or health.

    A video's own tags are its author's words, and stay. A person's name or role is never judged from a
    picture, so it is suggested only if it is said or written.
    """

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        return [_judged(tag) for tag in tags]


def _judged(tag: Tag) -> Tag:
    if tag.origin == "suggested":
        if any(map(is_sensitive, {tag.text, tag.query})) or is_private(tag.text):
            return tag.filtered("sensitive")
        is_about_somebody = _about_somebody().search(_without_things(tag.query))
        return tag.filtered(CANNOT_BE_JUDGED) if is_about_somebody else tag
    return tag.filtered(CANNOT_BE_JUDGED) if not tag.reason and _is_personal_name(tag.query) else tag


def _is_personal_name(text: str) -> bool:
    """Whether it is a listed given name, alone or with a listed family name."""
    given, *family = _plain(text).split() or [""]
    is_family_name = not family or tag_key("".join(family)) in keys("sensitive", "family_names")
    return tag_key(given) in keys("sensitive", "given_names") and is_family_name


def is_sensitive(text: str) -> bool:
    return bool(_forbidden().search(_without_things(text)))


def _without_things(text: str) -> str:
    return _things().sub("thing", _plain(text))


def _plain(text: str) -> str:
    """Lower-case words without Latin accents, a space apart."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", " ".join(words(text))))
    return " ".join(re.sub(r"[-.,:'’/*]", " ", unicodedata.normalize("NFC", bare).casefold()).split())


def _any_of(name: str) -> str:
    choices = (" ?".join(map(re.escape, _plain(entry).split())) for entry in entries("sensitive")[name])
    return f"(?:{'|'.join(choices)})"


@cache
def _things() -> re.Pattern[str]:
    return re.compile(rf"{_any_of('things')}|\b{_any_of('before_languages')} {_any_of('origins')}\b")


@cache
def _forbidden() -> re.Pattern[str]:
    word, origin, trait, people = map(_any_of, ("words", "origins", "traits", "people"))
    quality = f"(?:{word}|{origin}|{trait})"
    patterns = [
        _any_of("stems"),
        rf"\b{word}s?\b",
        rf"\b{origin}?{origin}s?$",  # "Koreans", "Han Chinese", "africanamerican"
        rf"{quality}{people}s?\b|\b{quality}(?: \w+)? {people}s?\b",  # "youngindiangirl", "Thai street kids"
        rf"\b{people}s? ?{quality}s?\b",  # "femme noire"
        rf"\b{origin}s? (?:in|of)\b",
    ]
    return re.compile("|".join(patterns))


@cache
def _about_somebody() -> re.Pattern[str]:
    """Finds a name, or a role such as "senator"."""
    name, title = _any_of("given_names"), "(?:king|queen|prince|princess|pope|sir|lady|dr|mrs?)"
    family, role, people = map(_any_of, ("family_names", "roles", "people"))
    return re.compile(rf"^(?:{title} )?{name}\b|^{name}{family}$|\b{role}s?\b|{role}{people}s?\b")
