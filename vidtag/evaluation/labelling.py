"""Pairing a video's keyframes and tags with its labels, for a refiner to be calibrated on."""

from dataclasses import replace

import numpy as np

from vidtag.core.labelled_video import LabelledVideo, TagGroup
from vidtag.core.labels import Labels
from vidtag.core.media import Video
from vidtag.core.tags import Tag, tag_key, visual_queries
from vidtag.evaluation.trials import ground_truth
from vidtag.pipeline import Pipeline
from vidtag.scoring.close_ups import with_close_ups
from vidtag.video.analyse import analyse, with_learned_blocks


def labelled_video(pipeline: Pipeline, video: Video, labels: Labels) -> LabelledVideo:
    """The labels of the video's own tags and of the user's vocabulary, and the verdicts on other words."""
    engine = pipeline.engine
    own = [tag for tag in engine.filter_tags([Tag(text) for text in video.tags], video) if not tag.reason]
    taken = set(map(tag_key, video.tags))
    vocabulary = [] if engine.settings.vocabulary is None else pipeline.vocabulary
    listed = [word for word in vocabulary if tag_key(word.text) not in taken]
    with pipeline.providers.start(video, visual_queries(own)) as lookup:
        analysis = analyse(engine, video.path)
        photos = lookup.finish().collection
    analysis = with_learned_blocks(analysis, engine.extractors)

    # A verdict is on a suggestion that somebody checked, so each gets a candidate of its own.
    verdicts = labels.verdicts
    tags = own + listed
    moments, truth, judged = ground_truth(
        replace(labels, verdicts=()), analysis.timeline.duration, [tag.text for tag in tags]
    )
    moment_numbers, columns = np.nonzero(judged)
    times = np.concatenate([moments[moment_numbers], [(v.start + v.end) / 2 for v in verdicts]])
    starts = [keyframe.start for keyframe in analysis.timeline.keyframes]
    sizes: dict[TagGroup, int] = {"own": len(own), "listed": len(listed), "broad": len(verdicts)}
    candidates = engine.candidates([tag.query for tag in tags] + [verdict.tag for verdict in verdicts])
    return LabelledVideo(
        keyframes=analysis.collection(),
        candidates=with_close_ups(candidates, analysis, engine),
        groups=[group for group, size in sizes.items() for _ in range(size)],
        photos=photos,
        rows=(np.searchsorted(starts, times, "right") - 1).clip(0),
        columns=np.concatenate([columns, len(tags) + np.arange(len(verdicts))]),
        visible=np.concatenate([truth[judged], np.array([verdict.right for verdict in verdicts], bool)]),
    )
