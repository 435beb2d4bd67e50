"""The improved tag list, to paste into YouTube."""

from dataclasses import dataclass
from pathlib import Path

from vidtag import Result, TagList, log
from vidtag_plugins.exporters.common import one_line, save_text

_CHANGES = {"dropped": "Dropped", "added": "Added", "no room": "No room for"}


@dataclass
class ImprovedTags:
    """The video's tags without those that are nowhere, and with the best suggestions."""

    limit: int = TagList.limit
    """The most characters, counted as YouTube counts them."""
    most_added: int = TagList.most_added
    """The most suggestions to add."""

    extensions = (".tags.txt",)

    def __post_init__(self) -> None:
        if self.limit < 1 or self.most_added < 0:
            raise ValueError("limit must be 1 or more, and most_added 0 or more")

    def write(self, result: Result, path: Path) -> None:
        improved = TagList.of(result, self.limit, self.most_added)
        for each in improved.decisions:
            if each.action in _CHANGES:
                log.info("%s %s: %s", _CHANGES[each.action], one_line(each.text), one_line(each.reason))
        log.info("The list takes %d of %d characters.", improved.characters, improved.limit)
        save_text(path, f"{improved}\n")
