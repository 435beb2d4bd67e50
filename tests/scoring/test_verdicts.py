import pytest

from vidtag import CANNOT_BE_JUDGED, Keyframe, Mention, Result, Shot, TagResult, VideoFacts, at_threshold

SAID = (Mention("said", 1, 2, 0.9, "a wombat"),)
EVERYTHING = ("seen", "said", "written")


def decided(**evidence):
    tag = TagResult("wombat", "video", "not-seen", **{"checked": EVERYTHING} | evidence)
    result = Result(VideoFacts("a.mp4", "A", None, 9.0), (Shot(0, 9),), (tag,), (Keyframe(4, 0, 9, 0),))
    return at_threshold(result, 0.4)["wombat"]


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ({"scores": {0: 0.9}, "mentions": SAID}, "seen"),
        ({"scores": {0: 0.35}, "mentions": SAID}, "mentioned"),
        ({"mentions": SAID, "general": True}, "mentioned"),
        ({"scores": {0: 0.35}}, "unsure"),
        ({"possible_mentions": SAID, "general": True}, "unsure"),
        ({"scores": {0: 0.1}}, "not-seen"),
        ({"checked": ("said", "written")}, "not-seen"),
        ({"checked": ("seen",)}, "not-seen"),
        ({"checked": ("written",)}, "filtered"),
        ({"general": True}, "filtered"),
    ],
)
def test_the_first_verdict_that_applies(evidence, verdict):
    tag = decided(**evidence)
    assert tag.verdict == verdict
    assert tag.reason == (CANNOT_BE_JUDGED if verdict == "filtered" else None)
