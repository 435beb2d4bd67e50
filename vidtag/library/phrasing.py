"""Noticing English negations and counts in a query, which image-text models pass over."""

import re
import shlex
from collections.abc import Sequence

_NEGATION = re.compile(
    r"(?<!\S)(?:(?:with|but|and|(?:that|which|who) (?:is|are|has|have)|is|are|has) )?"
    r"(?:(?P<people>nobody|no[ -]one)|no|not|without|except(?: for)?|excluding|(?:is|are)n['’]t)(?= |$)",
    re.IGNORECASE,
)
_SET_PHRASE = re.compile(r"\bsigns?$|\bno man['’]?s\b", re.IGNORECASE)
"""A "no parking sign" and "no man's land" are things."""
_PREPOSITION = r"(?:in|on|at|by|near|under|over|behind|beside|inside|during|around)"
_SETTING = re.compile(rf"(?:^| )(?={_PREPOSITION}(?: |$))")
_EMPTY_SETTING = re.compile(rf"{_PREPOSITION}(?: (?:it|them|sight|all|view))?")
_LEADING = re.compile(rf"^(?:(?:{_PREPOSITION}|an?|the|any|no|not|without|wearing|holding) )+")
_LIST = re.compile(r",? (?:and|or|nor) |, ")

_SPELLED = re.compile("two|three|four|five|six|seven|eight|nine|ten|eleven|twelve", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"one|\d\d?", re.IGNORECASE)
_BEFORE_A_COUNT = re.compile(rf"{_PREPOSITION}|with|and|of|only|exactly|just|[a-z]{{3,}}ing")
_PLURAL = re.compile(r"[a-z-]+[^su']s|people|(?:wo)?men|children|sheep|fish|deer|mice|geese|feet|teeth")
_NOT_COUNTED_BY_ONE = {"of", "way", "piece", "another", "day"}


def advice(query: str | None, with_tags: Sequence[str] = ()) -> str | None:
    """One line on what to type, if the query or a `--with` tag has a negation or a count."""
    for option, text in [*([("", query)] if query else []), *(("--with", tag) for tag in with_tags)]:
        words = " ".join(text.split())
        wanted, unwanted = _split_at_negation(_without_counts(words))
        if wanted == words:
            continue
        typed = [option, wanted] if option and wanted else []
        if not option:
            typed.append(wanted or "QUERY")
        typed += [part for tag in unwanted for part in ("--without", tag)]
        return (
            f"Pictures are not matched by negations or numbers. In place of {words!r}, type: "
            f"{shlex.join(typed)}"
        )
    return None


def _split_at_negation(text: str) -> tuple[str, list[str]]:
    """What is wanted and what is not: "road with no cars at night" is "road at night" and ["cars"]."""
    match = _NEGATION.search(text)
    if not match or _SET_PHRASE.search(text):
        return text, []
    before, after = text[: match.start()].strip(" ,"), text[match.end() :].strip()
    if _is_capitalised(after) or (before and _is_capitalised(match[0].split()[-1])):
        return text, []
    denied, *settings = _SETTING.split(f"people {after}".strip() if match["people"] else after, maxsplit=1)
    if not denied:  # "cat not on a sofa"
        denied, settings = after, []
    unwanted = [tag for part in _LIST.split(denied) if (tag := _LEADING.sub("", part))]
    if not unwanted:
        return text, []
    setting = "".join(each for each in settings if not _EMPTY_SETTING.fullmatch(each))
    return (f"{before} {setting}".strip() if before else _LEADING.sub("", setting)), unwanted


def _without_counts(text: str) -> str:
    words = text.split()
    return " ".join(word for n, word in enumerate(words) if not _is_count(word, words[:n], words[n + 1 :]))


def _is_count(word: str, before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the word counts what follows, as it does not in "Apollo 11 astronauts" or "4 wheel drive"."""
    if not after or _is_capitalised(after[0]) or (before and _is_capitalised(word)):
        return False
    may_count = _SPELLED.fullmatch(word) or (
        _AMBIGUOUS.fullmatch(word) and (not before or _BEFORE_A_COUNT.fullmatch(before[-1]))
    )
    if not may_count:
        return False
    if word.lower() in ("one", "1"):
        return after[0] not in _NOT_COUNTED_BY_ONE
    return any(_PLURAL.fullmatch(each.lower().rstrip(",")) for each in after[:3])


def _is_capitalised(text: str) -> bool:
    """As a name is. Text that is all in capitals tells nothing."""
    return text[:1].isupper() and not text.isupper()
