"""The corrections that a saved result holds, and those that were made after it was saved."""

from dataclasses import replace

from vidtag.core.corrections import Correction, CorrectionSet
from vidtag.core.result import CorrectedRange, Result, TagResult
from vidtag.scoring.corrections import corrected, corrections_for
from vidtag.support.progress import log
from vidtag.support.text import counted


def up_to_date(result: Result, library: CorrectionSet) -> Result:
    """The result under the library's corrections. It says what that changed, and what it could not."""
    title = result.video.title or result.video.source
    if library.notices:
        log.warning(" ".join(library.notices))
        return result
    known = corrections_for(result.video, library.corrections)
    held = {each for ranges in _recorded(result).values() for each in ranges}
    if unknown := [each for each in held if not any(_comes_from(each, other) for other in known)]:
        log.warning(
            f"The result for {title!r} keeps {counted(len(unknown), 'correction')} that the library "
            "does not have. To drop what you have taken back, localize the video again."
        )
    applied = corrected(result, library.corrections)
    if _recorded(applied) == _recorded(result):
        return result
    if not result.shots:
        log.warning(f"Corrections of {title!r} are not applied to saved hits. Search again.")
        return result
    log.info(
        f"Applied your corrections since the result for {title!r} was saved. "
        "For similar shots to learn from them, localize the video again."
    )
    return applied


def with_corrections_recorded(result: Result) -> Result:
    """An older result shows its corrections only by their spans, which another threshold would lose."""

    def recorded(tag: TagResult) -> TagResult:
        ranges = [CorrectedRange("seen", span.start, span.end, True) for span in tag.spans if span.corrected]
        if tag.corrections or not ranges:
            return tag
        scores = {
            row: score
            for row, score in tag.scores.items()
            if not any(each.start <= result.keyframes[row].time < each.end for each in ranges)
        }
        return replace(tag, corrections=tuple(ranges), uncorrected_scores=scores)

    return replace(result, tags=tuple(map(recorded, result.tags)))


def _comes_from(held: CorrectedRange, correction: Correction) -> bool:
    """An overlap is enough, as an older result's corrected spans may have been joined or cut."""
    agrees = (held.kind, held.present) == (correction.kind, correction.present)
    return agrees and held.start < correction.end and correction.start < held.end


def _recorded(result: Result) -> dict[str, tuple[CorrectedRange, ...]]:
    return {tag.tag: tag.corrections for tag in (*result.tags, *result.near_misses) if tag.corrections}
