"""A result as JSON or CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vidtag import Mention, Result, write_sheet
from vidtag_plugins.exporters.common import address, kind_of, save_text

COLUMNS = ("video", "tag", "origin", "verdict", "start", "end", "score", "reason", "kind", "text")


@dataclass
class Json:
    """The whole result, which `vidtag export` reads."""

    extensions = (".json",)

    def write(self, result: Result, path: Path) -> None:
        save_text(path, result.to_json() + "\n")

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        save_text(path, "[" + ",\n".join(result.to_json() for result in results) + "]\n")


@dataclass
class Csv:
    """A spreadsheet with a row for each span and mention, and one for each tag that has neither."""

    extensions = (".csv",)

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        write_sheet(path, COLUMNS, (row for result in results for row in _rows(result)))


def _rows(result: Result) -> Iterator[tuple[object, ...]]:
    for tag in result.tags:
        tag_columns = (address(result.video), tag.tag, tag.origin, tag.verdict)
        places = tag.possible_mentions if tag.verdict == "unsure" else tag.places
        for place in places:
            times = round(place.start, 3), round(place.end, 3)
            text = place.text if isinstance(place, Mention) else None
            yield *tag_columns, *times, place.score, None, kind_of(place), text
        if not places:
            yield *tag_columns, None, None, tag.best_score, tag.reason, None, None
