"""A result as a timeline: a row for each way in which a tag was found, then the tags that were not."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import get_args

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segments
from rich.text import Text

from vidtag.core.result import Evidence, Mention, Result, Span, TagResult
from vidtag.core.timed_text import TextKind
from vidtag.scoring.spans import merge_spans
from vidtag.support.text import clock, counted, printable
from vidtag.terminal.lanes import EMPTY, lane, ruler
from vidtag.terminal.scores import score_text

SUGGESTION_ROWS = 15
SUGGESTIONS_NAMED = 30
"""Beyond those with a row."""
LINES_OF_TIMES = {"video": 3, "suggested": 1}
TENTHS_BELOW_SECONDS = 60

_COLOURS = {"video": "green", "suggested": "cyan", "said": "magenta", "written": "blue"}
_HEADINGS = {"probability": "conf.", "votes": "votes", "score": "score"}
_NARROWEST, _WIDEST, _GAP = 50, 160, 2
_BIDI_CONTROLS = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])


@dataclass(frozen=True)
class _Glyphs:
    cells: Mapping[Evidence, str]
    """An empty, a partly covered and a covered cell of each kind of lane."""
    dash: str
    dot: str
    arrow: str
    quotes: str


_UNICODE = _Glyphs({"seen": "·▂▆", "said": "·●●", "written": "·─━"}, "–", "·", "→", "“{}”")
_ASCII = _Glyphs({"seen": ".+#", "said": ".oo", "written": ".-="}, "-", "|", "->", '"{}"')


@dataclass(frozen=True)
class _Row:
    """One tag's places of one kind."""

    tag: TagResult
    kind: Evidence
    places: Sequence[Span | Mention]

    @classmethod
    def all_of(cls, tag: TagResult) -> list["_Row"]:
        rows = [cls(tag, "seen", tag.spans)]
        rows += [cls(tag, kind, [m for m in tag.mentions if m.kind == kind]) for kind in get_args(TextKind)]
        return [row for row in rows if row.places]

    @property
    def colour(self) -> str:
        return _COLOURS[self.tag.origin if self.kind == "seen" else self.kind]


def print_result(result: Result, everything: bool = False, console: Console | None = None) -> None:
    """Long lists of times and suggestions are cut short, unless `everything` is asked for."""
    console = console or Console()
    for line in _Timeline(result, console, everything).lines():
        line.rstrip()
        console.print(Segments(line.render(console, end="\n")), crop=False)


class _Timeline:
    def __init__(self, result: Result, console: Console, everything: bool) -> None:
        self.result, self.console, self.everything = result, console, everything
        self.glyphs = _ASCII if console.options.ascii_only else _UNICODE
        self.width = max(_NARROWEST, min(_WIDEST, console.width))
        self.decimals = int(result.video.duration < TENTHS_BELOW_SECONDS)
        self.suggested = result.suggested if everything else result.suggested[:SUGGESTION_ROWS]
        self.found = [tag for tag in result.tags if tag.origin == "video" and tag.places]
        self.names_kinds = any(tag.mentions for tag in result.tags)
        self.columns = self._column_widths([*self.found, *self.suggested])
        self.left_out = False

    def lines(self) -> Iterator[Text]:
        sections = [
            self._title(),
            self._table("Found" if self.names_kinds else "On screen", self.found),
            self._unsure(),
            self._absent(),
            self._filtered(),
            self._table("Suggested", self.suggested),
            self._other_suggestions(),
            self._notes(),
        ]
        for number, section in enumerate(filter(None, map(list, sections))):
            yield from [Text(), *section] if number else section

    def _title(self) -> Iterator[Text]:
        result, video = self.result, self.result.video
        facts = [clock(video.duration, 0), counted(len(result.shots), "shot")]
        if looked_for := len(self.found) + len(result.unsure) + len(result.not_seen):
            verb = "found" if self.names_kinds else "seen"
            facts.append(f"{len(self.found):,} of {counted(looked_for, 'tag')} {verb}")
        yield from self._wrap(Text(self._plain(video.title or video.source), "bold"), self.width)
        yield from self._wrap(Text(f" {self.glyphs.dot} ".join(facts), "dim"), self.width)
        if result.partial:
            warning = "Partial result: the file is damaged, so a tag may be in the part that was not read."
            yield from self._wrap(Text(warning, "yellow"), self.width)

    def _column_widths(self, tags: Sequence[TagResult]) -> tuple[int, int, int, int]:
        """Of the name, the lane, the score and the times. The lane takes what the others do not need."""
        longest_name = max((self._name(tag).cell_len for tag in tags), default=0)
        name = max(len("Never seen"), min(longest_name, self.width // 4))
        rows = [row for tag in tags for row in _Row.all_of(tag)]
        score = max([len("conf."), *(len(self._score(row)) for row in rows)])
        room = self.width - name - score - 3 * _GAP
        ranges = [self._ranges(row) for row in rows]
        least = max((len(text) + len(",") for texts in ranges for text in texts), default=0)
        wanted = max((len(", ".join(texts)) for texts in ranges), default=0)
        times = min(wanted, max(least + len(" +99"), room * 9 // 20))
        return name, max(len("0:00"), room - times), score, max(times, least)

    def _table(self, heading: str, tags: Sequence[TagResult]) -> Iterator[Text]:
        if not tags:
            return
        duration, (name_width, lane_width, score_width, _) = self.result.video.duration, self.columns
        yield from self._row(
            [Text(heading, f"bold {_COLOURS[tags[0].origin]}")],
            [Text(ruler(duration, lane_width), "dim")],
            [Text(_HEADINGS[self.result.scale].rjust(score_width), "dim")],
            [Text("when", "dim")],
        )
        for tag in tags:
            name = self._wrap(self._name(tag), name_width)
            for row in _Row.all_of(tag):
                score = Text(self._score(row).rjust(score_width))
                yield from self._row(name, [self._lane(row)], [score], self._times(row))
                yield from self._quotes(row)
                name = []

    def _lane(self, row: _Row) -> Text:
        bar = Text()
        for cell, run in groupby(lane(row.places, self.result.video.duration, self.columns[1])):
            bar.append(
                self.glyphs.cells[row.kind][cell] * len(list(run)), "dim" if cell == EMPTY else row.colour
            )
        return bar

    def _quotes(self, row: _Row) -> Iterator[Text]:
        """The words of an own tag's best mention or, for `everything`, of each mention with its time."""
        quoted = [place for place in row.places if isinstance(place, Mention) and place.text]
        if self.everything:
            texts = [f"{clock(each.start, self.decimals)} {self._quoted(each)}" for each in quoted]
        elif quoted and row.tag.origin == "video":
            texts = [self._quoted(max(quoted, key=lambda each: each.score))]
        else:
            texts = []
        width = self.width - self.columns[0] - _GAP
        yield from self._labelled(
            Text(), [line for text in texts for line in self._wrap(Text(text, "dim"), width)]
        )

    def _quoted(self, mention: Mention) -> str:
        return self.glyphs.quotes.format(self._plain(mention.text))

    def _times(self, row: _Row) -> list[Text]:
        ranges, width = self._ranges(row), self.columns[-1]
        lines, most_lines = _packed(ranges, width), LINES_OF_TIMES[row.tag.origin]
        if self.everything or len(lines) <= most_lines:
            return [Text(line) for line in _joined(lines)]
        self.left_out = True
        lines = lines[:most_lines]
        while len(lines[-1]) > 1 and len(f"{', '.join(lines[-1])} +{len(ranges)}") > width:
            lines[-1].pop()
        texts = [Text(line) for line in _joined(lines)]
        texts[-1].append(f" +{len(ranges) - sum(map(len, lines))}", "dim")
        return texts

    def _unsure(self) -> Iterator[Text]:
        lines = []
        for tag in self.result.unsure:
            lines += self._listed([self._plain(tag.tag)], Text(f"({self._where_to_look(tag)})", "dim"))
        yield from self._labelled(Text("Unsure", "bold yellow"), lines)

    def _where_to_look(self, tag: TagResult) -> str:
        if tag.possible_mentions:
            best = max(tag.possible_mentions, key=lambda mention: mention.score)
            return f"perhaps {best.kind} at {clock(best.start, self.decimals)}: {self._quoted(best)}"
        if not tag.scores:
            return "worth a look"
        keyframe = self.result.keyframes[max(tag.scores, key=tag.scores.__getitem__)]
        return f"perhaps seen at {clock(keyframe.time, self.decimals)}"

    def _absent(self) -> Iterator[Text]:
        """The tags that are nowhere, grouped by what was looked through for them."""
        groups: dict[tuple[Evidence, ...], list[str]] = {}
        for tag in sorted(self.result.not_seen, key=lambda tag: "seen" not in tag.checked):
            groups.setdefault(tag.checked, []).append(self._plain(tag.tag))
        for checked, names in groups.items():
            in_words = " or ".join(kind for kind in checked if kind != "seen")
            label, negation = ("Never seen", "nor") if "seen" in checked else ("Not found", "never")
            remark = Text(f"({negation} {in_words})", "dim") if in_words else None
            yield from self._labelled(Text(label, "bold red"), self._listed(names, remark))

    def _filtered(self) -> Iterator[Text]:
        by_reason: dict[str, list[str]] = {}
        for tag in self.result.filtered:
            by_reason.setdefault(tag.reason or "no reason given", []).append(self._plain(tag.tag))
        lines = []
        for reason, names in by_reason.items():
            lines += self._listed(names, Text(f"({self._plain(reason)})", "dim"))
        yield from self._labelled(Text("Filtered", "bold yellow"), lines)

    def _other_suggestions(self) -> Iterator[Text]:
        names = [self._plain(tag.tag) for tag in self.result.suggested[len(self.suggested) :]]
        unnamed = len(names) - SUGGESTIONS_NAMED
        self.left_out |= bool(names)
        more = Text(f"+{unnamed:,}", "dim") if unnamed > 0 else None
        yield from self._labelled(Text("Also", "cyan"), self._listed(names[:SUGGESTIONS_NAMED], more))

    def _notes(self) -> Iterator[Text]:
        result = self.result
        notes = [Text(self._plain(notice)) for notice in result.notices]
        if result.lacking:
            notes.insert(
                0, Text(self._plain(f"This run had to do without {', '.join(result.lacking)}."), "yellow")
            )
        if len(result.tags) == len(result.suggested):
            nothing = "" if result.tags else ", and nothing was clear enough to suggest"
            notes.append(
                Text(f'The video has no tags{nothing}. Look for some with --tags "dog, beach".', "dim")
            )
        if self.left_out:
            notes.append(Text("--all lists every time, and -o report.html shows them.", "dim"))
        for note in notes:
            yield from self._wrap(note, self.width)

    def _listed(self, names: Sequence[str], remark: Text | None = None) -> list[Text]:
        """The names with commas between, broken between names where they fit a line."""
        width = self.width - self.columns[0] - _GAP
        lines = [part for line in _joined(_packed(names, width)) for part in self._wrap(Text(line), width)]
        if remark and lines[-1].cell_len + 1 + remark.cell_len <= width:
            lines[-1] += Text(" ") + remark
        elif remark:
            lines += self._wrap(remark, width)
        return lines

    def _labelled(self, label: Text, lines: Sequence[Text]) -> Iterator[Text]:
        for left, right in zip_longest([label] if lines else [], lines, fillvalue=Text()):
            yield Text.assemble(left, " " * (self.columns[0] + _GAP - left.cell_len), right)

    def _row(self, *cells: Sequence[Text]) -> Iterator[Text]:
        for parts in zip_longest(*cells, fillvalue=Text()):
            line = Text()
            for part, width in zip(parts, self.columns, strict=True):
                line.append(part).append(" " * (width + _GAP - part.cell_len))
            yield line

    def _wrap(self, text: Text, width: int) -> list[Text]:
        return list(text.wrap(self.console, width, overflow="fold"))

    def _name(self, tag: TagResult) -> Text:
        """The words that were looked for stand out from the rest of the tag, or follow it."""
        name, core = self._plain(tag.tag), self._plain(tag.core or tag.tag)
        if found := re.search(re.escape(core), name, re.IGNORECASE):
            return Text.assemble((name[: found.start()], "dim"), found[0], (name[found.end() :], "dim"))
        return Text.assemble(name, (f" {self.glyphs.arrow} {core}", "dim"))

    def _score(self, row: _Row) -> str:
        scores = [place.score for place in row.places if not place.corrected]
        scale = self.result.scale if row.kind == "seen" else "probability"
        return score_text(max(scores), scale) if scores else "yours"

    def _ranges(self, row: _Row) -> list[str]:
        """When, with the kind before the first. Spans that meet once they are rounded read as one."""
        digits = self.decimals
        if row.kind == "said":
            texts = list(dict.fromkeys(clock(place.start, digits) for place in row.places))
        else:
            rounded = [Span(round(place.start, digits), round(place.end, digits), 0) for place in row.places]
            ranges = [(clock(span.start, digits), clock(span.end, digits)) for span in merge_spans(rounded)]
            texts = [self.glyphs.dash.join(dict.fromkeys(times)) for times in ranges]
        if self.names_kinds:
            texts[0] = f"{row.kind} {texts[0]}"
        return texts

    def _plain(self, text: str) -> str:
        """A stranger's text as it will be printed, so that it can be measured."""
        text = " ".join(printable(text).translate(_BIDI_CONTROLS).split())
        if self.glyphs is _UNICODE and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text):
            text += "\N{LEFT-TO-RIGHT MARK}"  # or the numbers after it would join its direction
        return text.encode(self.console.encoding, "backslashreplace").decode(self.console.encoding)


def _packed(items: Sequence[str], width: int) -> list[list[str]]:
    """As many items to a line as fit with commas after them."""
    lines: list[list[str]] = []
    used = 0
    for number, item in enumerate(items, 1):
        used += len(", ") + cell_len(item)
        if not lines or used + (number < len(items)) > width:
            lines.append([])
            used = cell_len(item)
        lines[-1].append(item)
    return lines


def _joined(lines: Sequence[Sequence[str]]) -> list[str]:
    return [", ".join(line) + "," * (number < len(lines)) for number, line in enumerate(lines, 1)]
