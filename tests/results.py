"""Made-up results, for testing what shows and exports them."""

import random
from itertools import pairwise

from vidtag import Keyframe, Result, Shot, TagResult, VideoFacts, at_threshold

AWKWARD = (
    "=1+1",
    '</script><img src=x onerror="document.title=1">',
    "a --> b",
    "line\nbreak\r\n\r\n2",
    "../up/and\\down",
    'it\'s "quoted", [bold]&amp;; #1 {\\an8}',
    "\x1b[31mred\x00",
    "野生の馬 🐎",
)


def made_up(cuts, own, suggested=(), filtered=(), **facts):
    """A result with a keyframe for each shot. `own` and `suggested` give each tag's score in each shot."""
    shots = tuple(Shot(start, end) for start, end in pairwise(cuts))
    keyframes = tuple(Keyframe((s.start + s.end) / 2, s.start, s.end, n) for n, s in enumerate(shots))
    tags = [
        TagResult(tag, origin, "not-seen", scores=dict(enumerate(scores)))
        for origin, scored in (("video", own), ("suggested", suggested))
        for tag, scores in dict(scored).items()
    ]
    tags += [TagResult(tag, "video", "filtered", reason=reason) for tag, reason in dict(filtered).items()]
    video = {"source": "wild.mp4", "title": "Wildlife", "category": None, "duration": cuts[-1]}
    video |= {"frame_rate": 25.0, "width": 320, "height": 180}
    return at_threshold(Result(VideoFacts(**video | facts), shots, tuple(tags), keyframes), 0.5)


def wildlife(seconds_a_shot=12.0, **facts):
    return made_up(
        [seconds_a_shot * n for n in range(6)],
        own={
            "wild horses": [0.97, 0.9, 0.1, 0.0, 0.6],
            "koala": [0.0, 0.0, 0.93, 0.3, 0.0],
            "polar bear": [0.0, 0.1, 0.0, 0.2, 0.0],
        },
        suggested={"beach": [0.9, 0.8, 0, 0, 0], "tree": [0, 0, 0.7, 0.8, 0], "sand": [0.4, 0, 0, 0, 0]},
        filtered={"2019": "a date", "Some Channel": "cannot be judged"},
        **facts,
    )


def awkward(**facts):
    own = {tag: [0.9 * (shot == n) for shot in range(len(AWKWARD))] for n, tag in enumerate(AWKWARD)}
    return made_up([12.0 * n for n in range(len(AWKWARD) + 1)], own, title=" ".join(AWKWARD), **facts)


def crowded(shots, tags, suggestions, seed=0):
    """Each shot shows a few of the tags, at random."""
    chance = random.Random(seed)

    def scored(name, count, share):
        return {
            f"{name} {n}": [
                round(chance.uniform(0.3, 1), 4) * (chance.random() < share) for _ in range(shots)
            ]
            for n in range(count)
        }

    cuts = [3.5 * n for n in range(shots + 1)]
    return made_up(
        cuts, scored("tag", tags, 0.2), scored("suggestion", suggestions, 5 / max(suggestions, 10))
    )
