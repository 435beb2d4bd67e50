"""What the library's commands print for people."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vidtag.core.corrections import Correction
from vidtag.library.catalog import IndexedVideo
from vidtag.library.search import Hit
from vidtag.support.text import clock, counted, printable
from vidtag.terminal.scores import score_text

if TYPE_CHECKING:
    from vidtag.library.planning import Outcome


_VERBS = {"seen": "", "said": "said ", "written": "written "}


def hits_table(hits: Sequence[Hit]) -> str:
    """A line for each hit, and under it any words that it rests on."""
    names_kinds = any(hit.kind != "seen" for hit in hits)
    rows = []
    for hit in hits:
        score = "yours" if hit.corrected else score_text(hit.score, hit.scale)
        kind = [hit.kind] if names_kinds else []
        source = hit.source + (" (missing)" if hit.missing else "")
        rows.append([score, *kind, f"{clock(hit.start)}-{clock(hit.end)}", source])
        if hit.text:
            rows.append(["", "", "", f'"{hit.text}"'])
    return _aligned(rows)


def videos_table(videos: Sequence[IndexedVideo]) -> str:
    return _aligned(
        [
            (
                clock(v.duration, 0),
                counted(v.keyframes, "keyframe"),
                source + ("" if v.complete else " (incomplete)") + (" (missing)" if v.missing else ""),
            )
            for v in videos
            for source in (v.source, *v.copies)
        ]
    )


def corrections_table(corrections: Sequence[Correction]) -> str:
    return _aligned(
        [
            (
                str(c.id),
                f"{clock(c.start)}-{clock(c.end)}",
                f"{c.tag!r} is {'' if c.present else 'not '}{_VERBS[c.kind]}in {c.source}",
            )
            for c in corrections
        ]
    )


def outcomes_summary(outcomes: Sequence["Outcome"]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    parts = [f"{count:,} {status}" for status, count in counts.most_common()]
    return f"{counted(len(outcomes), 'video')}: {', '.join(parts) or 'nothing to do'}."


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Columns flush right, but for the last, which is never cut or wrapped so that a path can be copied."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths), printable(row[-1])]) for row in rows)
