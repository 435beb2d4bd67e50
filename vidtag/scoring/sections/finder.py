"""A result's sections."""

from collections.abc import Sequence

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.result import Result, Section
from vidtag.core.tags import Tag
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.sections.division import divide, fewest_sections, fitted_weights
from vidtag.scoring.sections.starts import possible_starts
from vidtag.scoring.sections.titles import Titles
from vidtag.scoring.suggesting.suggester import TagJudge


def find_sections(
    result: Result, content: VideoContent, pictures: Floats, judge: TagJudge
) -> tuple[Section, ...]:
    """Sections that tile the video. `pictures` has a vector for each keyframe."""
    duration = result.video.duration
    starts = divide(possible_starts(result, content, pictures), duration, fitted_weights())
    spare = max(0, len(starts) - fewest_sections(duration))
    needless = Titles(result, content, starts, judge).without_own_topic()[:spare]
    starts = [start for start in starts if start not in needless]
    titles = Titles(result, content, starts, judge).final()
    return tuple(map(Section, starts, [*starts[1:], duration], titles))


def sections_of(result: Result) -> Sequence[Section]:
    """The result's sections or, for one that was saved without them, those that its tags suggest."""
    if result.sections:
        return result.sections
    shown = np.zeros((len(result.keyframes), len(result.tags)), dtype=np.float32)
    times = np.array([keyframe.time for keyframe in result.keyframes])
    for column, tag in enumerate(result.tags):
        for span in tag.spans:
            shown[slice(*np.searchsorted(times, [span.start, span.end])), column] = 1
    return find_sections(result, VideoContent((), result.video), shown, _unfiltered)


def _unfiltered(tags: Sequence[Tag]) -> Sequence[Tag]:
    return tags
