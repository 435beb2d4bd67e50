"""Frame rates, and SMPTE timecode as a count of frames."""

NTSC = 1000 / 1001
RATES = (24 * NTSC, 24, 25, 30 * NTSC, 30, 48, 50, 60 * NTSC, 60)
"""The frame rates that have a timecode."""
DROP_FRAME_RATES = (30 * NTSC, 60 * NTSC)


def editing_rate(rate: float) -> float:
    """The rate itself if it has a timecode, or else the one that its frames fit best: 30 for 15 or 10."""

    def rate_error(standard: float) -> tuple[float, float]:
        ratio = max(standard / rate, rate / standard)
        return round(abs(ratio / round(ratio) - 1), 4), ratio

    near = [standard for standard in RATES if abs(standard / rate - 1) < 0.03]
    return min(near or RATES, key=rate_error)


def from_timecode(hours: int, minutes: int, seconds: int, frames: int, rate: float, drop_frame: bool) -> int:
    """The number of frames since 00:00:00:00."""
    minutes += 60 * hours
    skipped = _skipped_a_minute(rate, drop_frame) * (minutes - minutes // 10)
    return (60 * minutes + seconds) * round(rate) + frames - skipped


def to_timecode(frame: int, rate: float, drop_frame: bool) -> str:
    """Such as 01:00:00:00, or 01:00:00;00 in drop-frame. It starts again after 24 hours."""
    skipped, full_minute = _skipped_a_minute(rate, drop_frame), 60 * round(rate)
    tens_of_minutes, rest = divmod(frame, 10 * full_minute - 9 * skipped)
    short_minutes = 9 * tens_of_minutes + max(0, rest - skipped) // (full_minute - skipped)
    seconds, frames = divmod(frame + skipped * short_minutes, round(rate))
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours % 24:02}:{minutes:02}:{seconds:02}{';' if drop_frame else ':'}{frames:02}"


def _skipped_a_minute(rate: float, drop_frame: bool) -> int:
    """Drop-frame timecode skips the first numbers of each minute, except in every tenth."""
    return round(rate) // 15 if drop_frame else 0
