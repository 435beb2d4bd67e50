"""Times, counts and untrusted text in the form that people read."""

import re

_CONTROLS_AND_SURROGATES = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Untrusted text on one line, without the control characters that a terminal would obey."""
    return _CONTROLS_AND_SURROGATES.sub(" ", text)


def clock(seconds: float, decimals: int = 1) -> str:
    """A time as a player shows it: "1:02.5", or "1:00:02.5" past the hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes, second = whole // 3600, whole // 60 % 60, whole % 60
    text = f"{hours}:{minutes:02}:{second:02}" if hours else f"{minutes}:{second:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 video", or "1,200 videos"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
