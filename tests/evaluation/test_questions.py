"""The questions cover all that is unjudged, for any scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Keyframe, Labels, Result, Settings, Shot, TagResult, VideoFacts, at_threshold
from vidtag.core.labels import Judgement, Moment
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.method_run import MethodRun
from vidtag.evaluation.questions import questionnaire
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.plugins.engine import Engine

SPANS = Labels((), spans={"sky": ((1, 2),)}, exhaustive=False)
MOMENTS = Labels((), moments=tuple(Moment(time, ()) for time in (1, 3, 9)), exhaustive=False)


@pytest.fixture(scope="module")
def evaluators():
    return EvaluatorSet(Engine(Settings(evaluators="accuracy")), "video")


def random_result(random, threshold):
    """Two shots of three keyframes each."""
    keyframes = tuple(Keyframe(2 * n + 1, 2 * n, 2 * n + 2, n // 3) for n in range(6))
    tags = tuple(
        TagResult(tag, "suggested", "not-seen", scores=dict(enumerate(random.random(6).tolist())))
        for tag in ("sky", "Tree")
    )
    result = Result(VideoFacts("clip", "", None, 12), (Shot(0, 6), Shot(6, 12)), tags, keyframes)
    return at_threshold(replace(result, thumbnails=[bytes([n]) for n in range(6)]), threshold)


def ask(methods, **options):
    return questionnaire(VideoDataset(Path(), methods[0].labels, {}, []), methods, **options)


def compare(random, labels, evaluators):
    runs = [MethodRun({"clip": random_result(random, threshold)}) for threshold in (0.6, 0.85)]
    return [MethodEvaluation(run, {"clip": labels}, evaluators) for run in runs]


@given(seed=st.integers(0, 10**6), labels=st.sampled_from([SPANS, MOMENTS]))
def test_the_first_answers_give_the_main_figures_and_all_give_every_threshold(evaluators, seed, labels):
    random = np.random.default_rng(seed)
    methods = compare(random, labels, evaluators)
    asked = ask(methods)

    def after(questions):
        verdicts = tuple(Judgement("clip", q.tag, q.start, q.end, random.random() < 0.5) for q in questions)
        return [replace(method, labels={"clip": replace(labels, verdicts=verdicts)}) for method in methods]

    for method in after(asked.questions[: asked.for_main_figures]):
        assert method.figures["suggestions_unjudged"] == 0
    finished = after(asked.questions)
    assert not ask(finished).questions
    for method in finished:
        assert not any(method.by_threshold[each]["suggestions_unjudged"] for each in method.thresholds)
    times = [(q.tag, time) for q in asked.questions for time in range(int(q.start), int(q.end))]
    assert len(times) == len(set(times))


def test_a_report_holds_the_first_questions_whose_pictures_it_has_room_for(evaluators):
    methods = compare(np.random.default_rng(0), SPANS, evaluators)
    every, some = ask(methods), ask(methods, most_pictures=2)
    assert len({question.jpeg for question in some.questions}) == 2
    assert some.questions == every.questions[: len(some.questions)]
    assert len(some.questions) < some.total == len(every.questions)
