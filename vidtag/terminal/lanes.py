"""A video's time, drawn across a row of character cells."""

import math
from collections.abc import Sequence

from vidtag.core.result import Mention, Span
from vidtag.support.text import clock

EMPTY, BRIEF, FULL = range(3)
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


def lane(spans: Sequence[Span | Mention], duration: float, width: int) -> list[int]:
    """Each cell is FULL if spans cover half of it. A span too short for that still shows, as BRIEF."""
    cover, cells = [0.0] * width, [EMPTY] * width
    per_second = width / (duration or 1)
    for span in spans:
        start, end = max(0, span.start * per_second), min(width, span.end * per_second)
        for cell in range(int(start), math.ceil(end)):
            cover[cell] += min(end, cell + 1) - max(start, cell)
        cells[min(width - 1, int((start + end) / 2))] = BRIEF
    return [FULL if share >= 0.5 else cell for share, cell in zip(cover, cells, strict=True)]


def ruler(duration: float, width: int) -> str:
    """Round times, each starting at its own cell, and the duration at the right."""
    end = clock(duration, 0)
    room = len(end) + 3
    step = next((step for step in _TICK_SECONDS if step * width >= room * duration), math.ceil(duration))
    text = clock(0, 0)
    for time in range(step, math.ceil(duration), step):
        cell, label = int(time / duration * width), clock(time, 0)
        if cell + len(label) + 2 <= width - len(end):
            text = text.ljust(cell) + label
    return text + end.rjust(width - len(text)) if len(text) + len(end) < width else text
