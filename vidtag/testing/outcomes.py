"""Made-up results for exporters, and trials for evaluators."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from vidtag.core.labels import Boundaries, Labels
from vidtag.core.result import Keyframe, Result, Shot, TagResult, VideoFacts
from vidtag.core.trial import Trial
from vidtag.evaluation.trials import video_trial
from vidtag.inputs.photos import to_jpeg
from vidtag.scoring.verdicts import at_threshold
from vidtag.testing.shapes import RATE, SHAPES, SHOT_SECONDS, SIZE, picture

_SCORES = ((0.9, 0.1, 0.0), (0.2, 0.8, 0.6), (0.1, 0.1, 0.3), (0.0, 0.7, 0.1))


def result(tags: Sequence[str] = SHAPES, video: Path | None = None, seconds: float = SHOT_SECONDS) -> Result:
    """A result for the video that `write_video` makes, with up to four tags and some mistakes.

    The first tag is right, the second runs on too long, the third is missed, and the fourth is a wrong
    suggestion.
    """
    shots = tuple(Shot(float(n * seconds), float((n + 1) * seconds)) for n in range(3))
    origins: list[Literal["video", "suggested"]] = ["video", "video", "video", "suggested"]
    scored = [
        TagResult(tag, origin, "not-seen", scores=dict(enumerate(scores)))
        for tag, origin, scores in zip(tags, origins, _SCORES, strict=False)
    ]
    path = str(video.absolute()) if video else None
    unjudged = Result(
        VideoFacts(
            "shapes.mp4",
            "Shapes",
            None,
            shots[-1].end,
            path,
            None,
            None,
            float(RATE),
            *SIZE,
            picture_start=0.0,
        ),
        shots,
        (*scored, TagResult("2019", "video", "filtered", reason="a date")),
        tuple(Keyframe((shot.start + shot.end) / 2, shot.start, shot.end, n) for n, shot in enumerate(shots)),
        thumbnails=[to_jpeg(picture(shape), max(SIZE)) for shape in SHAPES[:3]],
    )
    return at_threshold(unjudged, 0.5)


def trials(subject: Literal["video", "photos"] = "video", found: bool = True) -> list[Trial]:
    """`result` beside its labels, or twelve photos' scores beside theirs. Unless `found`, nothing was."""
    if subject == "video":
        shots = result().shots
        labels = Labels(
            tags=(*SHAPES[:3], "2019"),
            spans={shape: ((shot.start, shot.end),) for shape, shot in zip(SHAPES, shots, strict=False)},
            nonvisual=("2019",),
            boundaries=Boundaries(RATE, tuple(round(shot.start * RATE) for shot in shots[1:])),
        )
        return [video_trial("shapes.mp4", labels, result(SHAPES if found else ()))]
    truth = np.tile(np.eye(len(SHAPES), dtype=bool), (3, 1))
    noise = np.random.default_rng(0).random(truth.shape)
    scores = 0.3 * truth + 0.7 * noise if found else np.full(truth.shape, -np.inf)
    return [Trial("photos", SHAPES, scores, truth, np.ones_like(truth), scores > 0.5, truth & (noise > 0.3))]
