"""The figures on what is seen, said and written, against examples worked out by hand."""

from dataclasses import replace

import pytest

from vidtag import Keyframe, Labels, Mention, Result, Settings, Shot, Span, TagResult, VideoFacts
from vidtag.core.labels import Moment
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.mistakes import galleries
from vidtag.evaluation.thresholds import trial_at
from vidtag.evaluation.trials import ground_truth, video_trial
from vidtag.plugins.engine import Engine


@pytest.fixture(scope="module")
def measure():
    evaluators = EvaluatorSet(Engine(Settings()), "video")
    return lambda *trials: evaluators.figures(trials)


def tag(text, verdict, seen=(), said=(), written=(), **others):
    mentions = [Mention("said", *times, 1) for times in said]
    mentions += [Mention("written", *times, 1) for times in written]
    spans = tuple(Span(*times, 1) for times in seen)
    return TagResult(text, "video", verdict, spans, mentions=tuple(mentions), **others)


def trial(*tags, **labels):
    """A video of a minute, with one keyframe."""
    video = VideoFacts("clip", "", None, 60)
    result = Result(video, (Shot(0, 60),), tags, (Keyframe(30, 0, 60, 0),), thumbnails=[b"jpeg"])
    return video_trial("clip", Labels(tuple(each.tag for each in tags), **labels), result)


def test_every_figure(measure):
    found = measure(
        trial(
            tag("Koala", "seen", seen=[(10, 30)], said=[(1, 2), (50, 51)]),
            tag("gum", "mentioned", said=[(20, 21)]),  # it is only written then
            tag("leaf", "not-seen"),
            tag("2019", "filtered"),
            tag("wombat", "mentioned", written=[(5, 6)]),
            tag("emu", "not-seen"),
            tag("dingo", "unsure", possible_mentions=(Mention("said", 1, 2, 0.4),)),
            tag("nature", "seen", seen=[(0, 60)]),
            decoys=("wombat", "emu", "dingo"),
            general=("nature",),
            evidence={
                "koala": {"visible": ((10, 13),), "said": ((1, 2), (30, 33))},
                "gum": {"written": ((20, 21),)},
                "leaf": {"visible": ((0, 5),)},
                "2019": {"said": ((7, 8),)},
            },
        )
    )
    expected = {
        "found": 1 / 4,  # the koala, as exactly half of its said time is right
        "filtered": 1 / 7,
        "decoys_claimed": 1 / 3,
        "absent_right": 1 / 2,
        "decoys_denied": 1 / 3,
        "said_precision": (1 / 2 + 0) / 2,
        "said_recall": (1 / 4 + 0) / 2,
        "written_precision": 0,
        "written_recall": 0,
        "visible_precision": 5 / 20,
        "visible_recall": (1 + 0) / 2,
        "present_tags": 4,
        "precision": 3 / 20,
        "recall": 3 / 8,
    }
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(("tolerance", "precision", "recall"), [(0, 0, 0), (1.5, 1 / 8, 1 / 2), (5, 1, 1)])
def test_times_count_within_the_tolerance(measure, tolerance, precision, recall):
    evidence = {"dog": {"said": ((8, 9),)}}
    found = measure(trial(tag("dog", "mentioned", said=[(10, 14)]), evidence=evidence, tolerance=tolerance))
    assert (found["said_precision"], found["said_recall"]) == (precision, recall)


@pytest.mark.parametrize(
    ("said", "precision", "found"), [([(20, 21)], None, 0), ([(1, 2), (20, 29)], 1, 1), ([(1, 1.01)], 1, 1)]
)
def test_an_unsure_time_is_neither_right_nor_wrong(measure, said, precision, found):
    evidence = {"dog": {"said": ((1, 2),), "unsure": ((0, 3), (20, 30))}}
    figures = measure(trial(tag("dog", "mentioned", said=said), evidence=evidence))
    assert (figures["said_precision"], figures["found"]) == (precision, found)


def test_figures_are_averaged_over_tags_and_not_over_videos(measure):
    said = {"said": ((1, 2),)}
    one = trial(tag("a", "mentioned", said=[(1, 2)]), evidence={"a": said})
    two = trial(tag("b", "not-seen"), tag("c", "not-seen"), evidence={"b": said, "c": said})
    assert (measure(one, two)["found"], measure(one, two)["said_recall"]) == (1 / 3, 1 / 3)


def test_a_video_may_have_only_decoys(measure):
    found = measure(trial(tag("dog", "not-seen"), decoys=("dog",), evidence={}))
    assert (found["found"], found["filtered"], found["decoys_denied"]) == (None, 0, 1)


@pytest.mark.parametrize("labels", [{"moments": (Moment(1, ("dog",)),)}, {"spans": {"dog": ((0, 2),)}}])
def test_labels_of_pictures_neither_credit_nor_blame_a_mention(measure, labels):
    tags = [tag(text, "mentioned", said=[(0, 2)]) for text in ("dog", "cat", "2019")]
    found = measure(trial(*tags, tag("cow", "unsure"), decoys=("cat", "cow"), nonvisual=("2019",), **labels))
    assert (found["recall"], found["decoys_claimed"], found["nonvisual_claimed"]) == (0, 0, 0)
    assert [found[name] for name in ("found", "filtered", "said_precision")] == [None] * 3
    assert found["decoys_denied"] == 0


def test_labels_of_moments_tell_whether_a_denial_is_right(measure):
    tags = [tag("dog", "not-seen"), tag("cat", "not-seen"), tag("cow", "unsure"), tag("2019", "not-seen")]
    found = measure(trial(*tags, decoys=("cat", "cow"), moments=(Moment(1, ("dog",)),)))
    assert (found["absent_right"], found["decoys_denied"]) == (1 / 2, 1 / 2)


def test_another_threshold_moves_spans_and_keeps_mentions(measure):
    dog = tag("dog", "seen", seen=[(0, 60)], said=[(1, 2)], scores={0: 0.6})
    strict = measure(trial_at(trial(dog, evidence={"dog": {"said": ((1, 2),)}}), 0.9))
    assert (strict["visible_precision"], strict["said_recall"]) == (None, 1)


def test_calibration_gets_only_the_visible_times_of_scored_tags():
    evidence = {"dog": {"visible": ((0, 1),), "unsure": ((0, 2),), "said": ((2, 3),)}}
    labels = Labels(("dog", "cat", "fun"), decoys=("cat",), general=("fun",), evidence=evidence)
    _, truth, judged = ground_truth(labels, 3, ["dog", "cat", "fun", "sky"])
    assert truth.T.tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert judged.T.tolist() == [[1, 0, 1], [1, 1, 1], [0, 0, 0], [0, 0, 0]]


def test_a_missed_tag_that_was_left_to_speech_is_captioned_so():
    name = replace(tag("Rex", "mentioned", said=[(1, 2)]), checked=("said",))
    (gallery,) = galleries({"default": [trial(name, spans={"Rex": ((0, 2),)})]})
    labelled, scored = gallery.cards[0].pictures
    assert (labelled.jpeg, labelled.caption) == (None, "0:01.5, labelled visible")  # there is no such file
    assert (scored.jpeg, scored.caption) == (b"jpeg", "0:30.0, not looked for in pictures (mentioned)")
