"""Made-up results for exporters, and trials for evaluators."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from vidtag.core.labels import Boundaries, Labels
from vidtag.core.result import Keyframe, Mention, Result, Shot, TagResult, VideoFacts
from vidtag.core.timed_text import Line, TextKind, TimedText, Transcript
from vidtag.core.trial import Trial
from vidtag.evaluation.trials import video_trial
from vidtag.inputs.photos import to_jpeg
from vidtag.scoring.verdicts import at_threshold
from vidtag.testing.shapes import RATE, SHAPES, SHOT_SECONDS, SIZE, picture

_SCORES = ((0.9, 0.1, 0.0), (0.2, 0.8, 0.6), (0.1, 0.1, 0.3), (0.0, 0.7, 0.1))


def result(tags: Sequence[str] = SHAPES, video: Path | None = None, seconds: float = SHOT_SECONDS) -> Result:
    """A result for the video that `write_video` makes, with up to four tags and some mistakes.

    The first tag is right, the second runs on too long, the third is missed, and the fourth is a wrong
    suggestion. The first is also said, and the third is said and written, so its verdict is `mentioned`.
    """
    shots = tuple(Shot(float(n * seconds), float((n + 1) * seconds)) for n in range(3))
    origins: list[Literal["video", "suggested"]] = ["video", "video", "video", "suggested"]
    mentions = [_mentions(number, tag, seconds) for number, tag in enumerate(tags)]
    scored = [
        TagResult(
            tag,
            origin,
            "not-seen",
            scores=dict(enumerate(scores)),
            mentions=own,
            checked=("seen", "said", "written"),
        )
        for tag, origin, scores, own in zip(tags, origins, _SCORES, mentions, strict=False)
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
        transcripts=_transcripts([mention for own in mentions for mention in own], seconds),
    )
    return at_threshold(unjudged, 0.5)


def _mentions(number: int, tag: str, seconds: float) -> tuple[Mention, ...]:
    start = number * seconds
    said = Mention("said", start + seconds / 4, start + seconds / 2, 0.95, f"here is {tag} now")
    written = Mention("written", start + seconds / 2, start + seconds, 0.99, tag, (0.1, 0.8, 0.9, 0.9))
    return {0: (said,), 2: (said, written)}.get(number, ())


def _transcripts(mentions: Sequence[Mention], seconds: float) -> list[Transcript]:
    """The mentions' words, and in the second shot a line of each kind that holds no tag."""
    transcripts = []
    for kind in get_args(TextKind):
        lines = [Line(m.text, m.start, m.end, box=m.region) for m in mentions if m.kind == kind]
        lines.append(Line(f"Nothing of note is {kind} here.", seconds, 2 * seconds))
        text = TimedText(tuple(sorted(lines, key=lambda line: line.start)), "en")
        transcripts.append(Transcript(f"made-up-{kind}", kind, text))
    return transcripts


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
