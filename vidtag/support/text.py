"""Times, counts and untrusted text in the form that people read."""


def printable(text: str) -> str:
    """A stranger's text on one line, without the control characters that a terminal would obey."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" else c for c in text)


def clock(seconds: float, decimals: int = 1) -> str:
    """A time as a player shows it: "1:02.5", or "1:00:02.5" past the hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes, second = whole // 3600, whole // 60 % 60, whole % 60
    text = f"{hours}:{minutes:02}:{second:02}" if hours else f"{minutes}:{second:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
