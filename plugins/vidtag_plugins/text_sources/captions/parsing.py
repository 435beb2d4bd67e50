"""Reading SRT, WebVTT and ASS/SSA files.

pysubs2 reads ASS. It does not read the other two, as it takes a row with two inline timestamps for the
start of a new cue, and WebVTT's comments and cue names for text.
"""

import re
import warnings
from pathlib import Path

from vidtag import VidtagError, read_text
from vidtag_plugins.exporters.subtitles import SRT_MARK, VTT_MARK
from vidtag_plugins.text_sources.captions.cues import Cue
from vidtag_plugins.text_sources.captions.markup import (
    TIMESTAMP,
    cue_from_ass,
    cue_from_html,
    parse_timestamp,
)

_TIMING = re.compile(rf"\s*({TIMESTAMP})\s*-{{1,3}}>\s*({TIMESTAMP})(\s|$)")
_DAMAGED_TIMING = re.compile(r"\s*\S*\d:\S*\s*-->")
_ASS_SECTION = re.compile(r"^[ \t]*\[(Script Info|Events)\]", re.IGNORECASE | re.MULTILINE)
_VTT_BLOCK = re.compile(r"\n\n(NOTE|STYLE|REGION)(\s|$)")
_MARKED_SRT = re.compile(rf"1\n[\d:,]+ --> [\d:,]+{SRT_MARK}\n")
_REMEDY = "Correct it, or remove it."


def read_cues(path: Path) -> list[Cue]:
    """The cues of a subtitle file, in the format that its content shows. Raises `VidtagError` if it is bad.

    An empty file has no cues, nor has a file that vidtag marked as its own.
    """
    text = read_text(path)
    if not text.strip() or VTT_MARK in text or _MARKED_SRT.match(text):
        return []
    if _ASS_SECTION.search(text):
        return _parse_ass(text, path)
    return _parse_srt_or_vtt(text, path)


def _parse_ass(text: str, path: Path) -> list[Cue]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):  # of odd styles, which are not used here
            events = pysubs2.SSAFile.from_string(text, format_="ass").events
    except (pysubs2.Pysubs2Error, ValueError, LookupError, TypeError) as error:
        raise VidtagError(f"{path} is not valid ASS or SSA: a time or a field is wrong. {_REMEDY}") from error
    return [
        cue_from_ass(event.start / 1000, event.end / 1000, event.text, event.style)
        for event in events
        if not event.is_comment
    ]


def _parse_srt_or_vtt(text: str, path: Path) -> list[Cue]:
    header: list[str] = []
    blocks: list[tuple[float, float, list[str]]] = []
    rows = header
    for number, row in enumerate(text.split("\n"), start=1):
        if timing := _TIMING.match(row):
            rows = []
            blocks.append((parse_timestamp(timing[1]), parse_timestamp(timing[2]), rows))
        elif _DAMAGED_TIMING.match(row):
            raise VidtagError(
                f"Line {number} of {path} is not a time range such as 00:01:02,500 --> 00:01:04,000. "
                "Correct it, or remove the file."
            )
        else:
            rows.append(row)

    is_vtt = text.lstrip().startswith("WEBVTT")
    if not blocks and not is_vtt:
        raise VidtagError(f"{path} holds no SRT, WebVTT or ASS subtitles. {_REMEDY}")
    is_numbered = _ends_with_number(header)
    cues = []
    for index, (start, end, rows) in enumerate(blocks):
        if index < len(blocks) - 1:
            rows = _without_next_identifier(rows, is_vtt, is_numbered)
        body = "\n".join(rows)
        if is_vtt:
            body = _VTT_BLOCK.split(body)[0]
        cues.append(cue_from_html(start, end, body))
    return cues


def _without_next_identifier(rows: list[str], is_vtt: bool, is_numbered: bool) -> list[str]:
    """The rows between two time ranges, without the number or name of the cue that follows."""
    if is_numbered and _ends_with_number(rows):
        return "\n".join(rows).rstrip().split("\n")[:-1]
    if is_vtt and len(rows) >= 2 and not rows[-2].strip():
        return rows[:-1]
    return rows


def _ends_with_number(rows: list[str]) -> bool:
    last_row = "\n".join(rows).rstrip().rpartition("\n")[2]
    return last_row.strip().isdigit()
