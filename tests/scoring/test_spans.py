from hypothesis import given
from hypothesis import strategies as st

from vidtag import Keyframe, Result, Shot, Span, TagResult, VideoFacts, at_threshold
from vidtag.scoring.spans import find_spans

KEYFRAMES = (Keyframe(1, 0, 2, 0), Keyframe(3, 2, 4, 1), Keyframe(6, 5, 7, 1), Keyframe(8, 7, 9, 2))


def test_spans_join_across_cuts_but_not_across_a_gap():
    spans = find_spans({0: 0.6, 1: 0.9, 2: 0.7, 3: 0.1}, KEYFRAMES, 0.5)
    assert spans == [Span(0, 4, 0.9, keyframe=1), Span(5, 7, 0.7, keyframe=2)]


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.floats(0, 1))
def test_spans_cover_exactly_the_keyframes_that_pass(scores, threshold):
    spans = find_spans(dict(enumerate(scores)), KEYFRAMES, threshold)
    covered = [any(span.start <= keyframe.time < span.end for span in spans) for keyframe in KEYFRAMES]
    assert covered == [score >= threshold for score in scores]


def test_another_threshold_moves_tags_between_verdicts_and_survives_json():
    result = Result(
        VideoFacts("a.mp4", "A", None, 9.0),
        (Shot(0, 9),),
        tags=(
            TagResult("dog", "video", "unsure", scores={0: 0.4}),
            TagResult("2019", "video", "filtered", reason="a date"),
        ),
        keyframes=KEYFRAMES,
        near_misses=(TagResult("grass", "suggested", "not-seen", scores={3: 0.35}),),
    )
    lower = at_threshold(result, 0.3)
    assert [(tag.tag, tag.verdict) for tag in lower.tags] == [
        ("dog", "seen"),
        ("2019", "filtered"),
        ("grass", "seen"),
    ]
    assert Result.from_json(lower.to_json()) == lower
    assert at_threshold(lower, 0.5) == result
