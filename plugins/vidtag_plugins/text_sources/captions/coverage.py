"""How much of a video its captions cover."""

from collections.abc import Sequence

from vidtag_plugins.text_sources.captions.cues import Cue

# A pause counts as covered for this long before and after each cue.
_MAX_MARGIN_SECONDS = 15
_MAX_MARGIN_SHARE = 0.05
# The slowest speech. Bytes, as scripts whose characters take more of them also say more with each.
_SECONDS_PER_CUE = 2
_SECONDS_PER_BYTE = 0.15
# An opening or an ending without captions may last the longer of these.
_MAX_END_GAP_SECONDS = 60
_MAX_END_GAP_SHARE = 0.25


def covered_share(cues: Sequence[Cue], duration: float) -> float:
    """The share of the video that is in or near a cue. The cues are in the order of their starts.

    It is 0 if the cues start late or stop early, as those of an unfinished file do.
    """
    max_gap = max(_MAX_END_GAP_SECONDS, _MAX_END_GAP_SHARE * duration)
    if not cues or cues[0].start > max_gap or max(cue.end for cue in cues) < duration - max_gap:
        return 0.0
    margin = min(_MAX_MARGIN_SECONDS, _MAX_MARGIN_SHARE * duration)
    covered = covered_until = 0.0
    for cue in cues:
        # A title that stays on screen throughout covers only the time that it takes to say.
        time_to_say = _SECONDS_PER_CUE + _SECONDS_PER_BYTE * len(cue.text.encode())
        start = max(cue.start - margin, covered_until)
        end = min(min(cue.end, cue.start + time_to_say) + margin, duration)
        if end > start:
            covered += end - start
            covered_until = end
    return covered / duration
