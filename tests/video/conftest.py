import pytest

from vidtag.video.scan import Scan
from vidtag_plugins.detectors.transitions import TransitionDetector


@pytest.fixture
def scan():
    """Scans a file, checks what every timeline promises, and gives the timeline and the pictures."""

    def scanned(path, detector=None, fast=False):
        watching = Scan(path, detector or TransitionDetector(), fast)
        pictures, timeline = list(watching), watching.timeline
        shots, keyframes = timeline.shots, timeline.keyframes
        assert [0, *(shot.end for shot in shots)] == [*(shot.start for shot in shots), timeline.duration]
        assert len(pictures) == len(keyframes) > 0
        for keyframe, earlier_end in zip(keyframes, [0, *(k.end for k in keyframes)], strict=False):
            shot = shots[keyframe.shot]
            assert max(shot.start, earlier_end) <= keyframe.start <= keyframe.time < keyframe.end <= shot.end
        return timeline, pictures

    return scanned
