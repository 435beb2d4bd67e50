"""Times, scores and counts as people read them."""

from vidtag.result import Scale


def clock(seconds: float, decimals: int = 1) -> str:
    """A time as a player shows it: "1:02.5", or "1:00:02.5" past the hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes, second = whole // 3600, whole // 60 % 60, whole % 60
    text = f"{hours}:{minutes:02}:{second:02}" if hours else f"{minutes}:{second:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def score_text(score: float, scale: Scale) -> str:
    if scale == "probability":
        return f"{min(score, 0.99):.0%}"  # a model is never certain
    return f"{round(score, 1):g}" if scale == "votes" else f"{score:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
