"""Overriding a result with a user's corrections."""

from collections.abc import Iterable
from dataclasses import replace

from vidtag.core.corrections import Correction
from vidtag.core.result import CorrectedRange, Result, TagResult, VideoFacts
from vidtag.core.tags import tag_key
from vidtag.scoring.corrected_ranges import highest_score, with_correction
from vidtag.scoring.verdicts import with_tags


def corrected(result: Result, corrections: Iterable[Correction]) -> Result:
    """The result with its video's corrections applied, oldest first."""
    own = corrections_for(result.video, corrections)
    if not own:
        return result
    tags = [*result.tags, *result.near_misses]
    certain = highest_score(result)
    for correction in own:
        rows = [row for row, tag in enumerate(tags) if is_about(correction, tag.tag, tag.core)]
        if not rows and correction.present:
            rows = [len(tags)]
            added = TagResult(correction.tag, "suggested", "not-seen", source="correction")
            tags.append(replace(added, checked=(correction.kind,)))
        stated = CorrectedRange(correction.kind, correction.start, correction.end, correction.present)
        for row in rows:
            tags[row] = with_correction(tags[row], stated, result.keyframes, certain)
    return with_tags(result, tags)


def corrections_for(video: VideoFacts, corrections: Iterable[Correction]) -> list[Correction]:
    """Those of this video, on its clock."""
    return [each.on_clock(video.picture_start) for each in corrections if each.is_for(video)]


def is_about(correction: Correction, tag: str, core: str | None) -> bool:
    """Whether the correction names the tag, or the words that it is looked for by."""
    return tag_key(correction.tag) in (tag_key(tag), tag_key(core or tag))
