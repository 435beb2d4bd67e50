"""The links that a reader sees in the running text of a wiki page."""

import html
import re
from collections.abc import Iterator

_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<(ref|nowiki|gallery|imagemap)\b.*?(?:</\1>|\Z)", re.S | re.I
)
_BRACKETS = re.compile(r"\[\[|\]\]|\{\{|\}\}|^[ :]*\{\||^ *\|\}(?!\})", re.M)
_MARKUP = re.compile(r"'{2,}|<[^<>]*>")


def anchors(wikitext: str) -> Iterator[str]:
    """The text of each link in order, except in templates (infoboxes), tables, captions and notes."""
    for link in _outermost_links(_HIDDEN.sub("", wikitext)):
        target, _, label = link.partition("|")
        # Namespaces have other names in each language, but all end in a colon with no space after it.
        if not re.search(r":\S|^#", target) and not re.search(r"\[\[|\{\{|\|", label):
            yield " ".join(html.unescape(_MARKUP.sub("", label or target)).replace("_", " ").split())


def _outermost_links(wikitext: str) -> Iterator[str]:
    depth = start = 0
    for bracket in _BRACKETS.finditer(wikitext):
        if bracket[0].endswith(("[[", "{{", "{|")):
            depth += 1
            start = bracket.end() if depth == 1 else start
        elif depth:
            depth -= 1
            if not depth and bracket[0] == "]]":
                yield wikitext[start : bracket.start()]
