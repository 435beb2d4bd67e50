"""Neighbouring shots grouped into scenes, each named by its most distinctive tags."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from vidtag import Result, Span, TagResult, merge_spans
from vidtag_plugins.exporters.common import KINDS, kind_of, one_line

Doubles = NDArray[np.float64]

MOST_SCENES = 30
MOST_BOUNDARIES = 1_000
"""Of a long video, only the strongest changes may start a scene, which bounds time and memory."""
LEAST_GAIN = 0.01
"""The least share of the variance in what is shown that one more scene must explain."""
OWN_TAG_WEIGHT = 1.5
TAGS_IN_A_NAME = 3
TOPIC_SECONDS = 20.0
"""How long a tag is taken to be the topic after it is said."""


@dataclass(frozen=True)
class Scene:
    """A named run of shots."""

    start: float
    end: float
    name: str


def find_scenes(
    result: Result,
    shortest: float,
    fewest: int = 1,
    whole_seconds: bool = False,
    kinds: Collection[str] = KINDS,
) -> list[Scene]:
    """Scenes that tile the video. There are fewer than `fewest` only if no cuts allow that many."""
    topics = (replace(tag, spans=_times_as_topic(tag, kinds)) for tag in result.tags)
    tags = [tag for tag in topics if tag.spans]
    starts = {0.0} | {shot.start for shot in result.shots} | {keyframe.start for keyframe in result.keyframes}
    # A slide or a subject can change without a cut.
    starts |= {max(0, mention.start) for tag in tags for mention in tag.mentions if mention.kind in kinds}
    end = result.video.duration
    if whole_seconds:  # rounded up, so that a jump lands in the new scene
        starts, end = {math.ceil(start - 0.1) for start in starts}, math.floor(end)
    times = np.array([*sorted(start for start in starts if start < end), end], dtype=float)
    shown = np.array([_seconds_shown(tag, times) for tag in tags]).reshape(len(tags), len(times)).T
    times, shown = _strongest_changes(times, shown)
    # The penalty is higher in a short video, where any shot is a large share.
    scene_penalty = max(LEAST_GAIN, shortest / (end or 1) / 2)
    edges = _best_edges(_gains(times, shown, shortest), scene_penalty, fewest)
    video_shares = shown[-1] / (end or 1)
    scenes = []
    for first, last in pairwise(edges):
        scene_shares = (shown[last] - shown[first]) / (times[last] - times[first])
        scenes.append(Scene(times[first], times[last], _scene_name(tags, scene_shares, video_shares)))
    merged = list(_merge_same_names(scenes))
    return list(_numbered(merged if len(merged) >= fewest else scenes))


def _times_as_topic(tag: TagResult, kinds: Collection[str]) -> tuple[Span, ...]:
    """When the tag is on screen, as a thing or in writing, or has just been said."""
    spans = (
        Span(place.start, place.end + TOPIC_SECONDS * (kind_of(place) == "said"), place.score)
        for place in tag.places
        if kind_of(place) in kinds
    )
    return tuple(merge_spans(spans))


def _seconds_shown(tag: TagResult, times: Doubles) -> Doubles:
    """How long the tag has been on screen by each of the times."""
    edges = np.array([(span.start, span.end) for span in tag.spans])
    totals = np.cumsum(np.diff(edges, axis=1, prepend=edges[:, :1]))
    return np.interp(times, edges.ravel(), totals)


def _strongest_changes(times: Doubles, shown: Doubles) -> tuple[Doubles, Doubles]:
    """Keep the first and last times, and the `MOST_BOUNDARIES` at which the tags change most."""
    shares = np.diff(shown, axis=0) / np.diff(times)[:, None]
    change = np.abs(np.diff(shares, axis=0)).sum(axis=1)
    inner = 1 + np.argsort(-change, kind="stable")[:MOST_BOUNDARIES]
    kept = np.unique([0, *inner, len(times) - 1])
    return times[kept], shown[kept]


def _gains(times: Doubles, shown: Doubles, shortest: float) -> Doubles:
    """For a scene between each two times, the share of the variance in what is shown that it explains."""
    centred = shown - np.outer(times / (times[-1] or 1), shown[-1])
    squares = (centred**2).sum(axis=1)
    lengths = times[None, :] - times[:, None]
    gains = (squares[:, None] + squares[None, :] - 2 * centred @ centred.T) / np.maximum(lengths, 1e-9)
    shares = gains / max(np.trace(gains, offset=1), 1e-3)
    return np.where(lengths >= min(shortest, times[-1]), shares, -np.inf)


def _best_edges(gains: Doubles, scene_penalty: float, fewest: int) -> list[int]:
    """The best division for each number of scenes, by dynamic programming, and then the best of those."""
    best, previous, totals = gains[0], [np.zeros(len(gains), int)], [gains[0, -1]]
    while len(totals) < MOST_SCENES:
        extended = best[:, None] + gains
        best = extended.max(axis=0)
        if best[-1] == -np.inf or len(gains) == 1:
            break
        previous.append(extended.argmax(axis=0))
        totals.append(best[-1])
    counts = range(min(fewest, len(totals)), len(totals) + 1)
    count = max(counts, key=lambda count: totals[count - 1] - scene_penalty * count)
    edges = [len(gains) - 1]
    for starts in reversed(previous[:count]):
        edges.append(int(starts[edges[-1]]))
    return sorted(set(edges))


def _scene_name(tags: Sequence[TagResult], scene_shares: Doubles, video_shares: Doubles) -> str:
    """Name a scene by the tags that fill much of it and little of the whole video, as tf-idf does."""
    weights = np.array([OWN_TAG_WEIGHT if tag.origin == "video" else 1 for tag in tags])
    rarity = np.log(1.25 / np.maximum(video_shares, 0.05))
    relevance = (weights * scene_shares * rarity * (scene_shares > 0.15)).round(3)
    names: list[str] = []
    for column in np.argsort(-relevance, kind="stable")[:TAGS_IN_A_NAME]:
        name = one_line(tags[column].tag)
        repeats = set(name.casefold().split()) <= set(" ".join(names).casefold().split())
        if relevance[column] > relevance.max() / 2 and not repeats:
            names.append(name)
    return ", ".join(names)


def _merge_same_names(scenes: Sequence[Scene]) -> Iterator[Scene]:
    for _, run in groupby(scenes, key=lambda scene: scene.name):
        same_name = list(run)
        yield replace(same_name[0], end=same_name[-1].end)


def _numbered(scenes: Sequence[Scene]) -> Iterator[Scene]:
    """Capitalise the names, and number the scenes that have no name or the same as their neighbour."""
    for name, run in groupby(enumerate(scenes, 1), key=lambda pair: pair[1].name):
        for part, (number, scene) in enumerate(run, 1):
            title = name[:1].upper() + name[1:] + (f" ({part})" if part > 1 else "")
            yield replace(scene, name=title if name else f"Scene {number}")
