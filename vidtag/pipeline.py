"""The main job: from a video and its tags to a result."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from vidtag import cache, limits
from vidtag.analysis import Analysis, analyse
from vidtag.collection import Collection, Scores
from vidtag.engine import Engine
from vidtag.knowledge import Gatherer, Knowledge
from vidtag.library.lessons import Lessons
from vidtag.media import Video
from vidtag.result import Result, VideoFacts, require_on_scale
from vidtag.settings import Settings
from vidtag.spans import with_tags
from vidtag.tags import Origin, Tag, distinct, require_short, split_tags, tag_key
from vidtag.verdicts import Judge
from vidtag.vocabulary import checked_words, everyday_words, read_vocabulary

Source = str | PathLike[str]
Tags = str | Sequence[str] | None

PHOTO_TAGS_PROPOSED = 150


def localize(source: Source, tags: Tags = None, **settings: Any) -> Result:
    """Find when each tag is on screen in a video file or a video on the web.

    With no `tags`, the video's own are used. The keyword arguments are the fields of `Settings`.
    """
    return Localizer(Settings(**settings)).localize(source, tags)


class Localizer:
    """Localizes any number of videos with one set of plugins, so that the model loads once."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.engine = Engine(settings or Settings())
        # Everything is built here, so that a wrong choice is refused before any decoding.
        self.refiner = self.engine.refiner()
        if self.refiner.whole_collection:
            raise self.refiner.cannot_score_new_items()
        self.engine.check_video_plugins()
        self.gatherer = Gatherer(self.engine, needs_photos="photos" in self.refiner.needs)
        self.vocabulary = self._read_vocabulary()
        cache.trim()

    def localize(self, source: Source, tags: Tags = None) -> Result:
        return self.run(self.fetch(source, tags))[0]

    def fetch(self, source: Source, tags: Tags = None) -> Video:
        """The video, on disk, with `tags` in place of its own if they are given."""
        given = None if tags is None else _checked(split_tags(tags) if isinstance(tags, str) else tags)
        video: Video = self.engine.source_for(fspath(source)).fetch(fspath(source))
        return replace(video, tags=_checked(video.tags) if given is None else given)

    def run(
        self, video: Video, reference: Collection | None = None, lessons: Lessons | None = None
    ) -> tuple[Result, Analysis]:
        """The result, and the analysis that it rests on. A `reference` stands in for the photos."""
        lessons = lessons or Lessons.load(self.engine.settings, video.path)
        tags = self.engine.filter_tags([Tag(text) for text in video.tags], video)
        if reference is None:
            with self.gatherer.start(video, _queries(tags)) as gathering:
                analysis = analyse(self.engine, video.path)
                knowledge = gathering.finish()
        else:
            analysis, knowledge = analyse(self.engine, video.path), Knowledge(reference, (), (), (), ())
        analysis = analysis.completed(self.engine.extractors)
        lessons = lessons.for_video(analysis).transferable(self.engine)
        return lessons.apply(self._judge(video, lessons.admit(tags), analysis, knowledge, lessons)), analysis

    def _judge(
        self, video: Video, own: list[Tag], analysis: Analysis, knowledge: Knowledge, lessons: Lessons
    ) -> Result:
        tags = own + self._suggestions(video, own, knowledge, lessons)
        candidates = self.engine.candidates(distinct(_queries(tags)))
        candidates = replace(candidates, broad=self.engine.settings.vocabulary is None)
        keyframes = analysis.collection(_queries(own))
        refiner = lessons.teach(self.engine, self.refiner, own)
        scores = refiner.fit(knowledge.collection).score(keyframes, candidates)
        thresholds = self._thresholds(scores)
        timeline = analysis.timeline
        judge = Judge(timeline.keyframes, keyframes, knowledge.collection, candidates, scores, thresholds)
        results = judge.results(tags)
        voters = {photo for tag in results for span in tag.spans for photo in span.photos}
        neighbourhood = {} if scores.neighbours is None else {"neighbours": scores.neighbours.shape[1]}
        result = Result(
            video=_facts(video, analysis),
            shots=timeline.shots,
            tags=(),
            keyframes=timeline.keyframes,
            scale=scores.scale,
            threshold=thresholds["video"],
            suggestion_threshold=thresholds["suggested"],
            photos=tuple(photo for photo in knowledge.photos if photo.id in voters),
            partial=timeline.damage is not None,
            lacking=knowledge.lacking,
            notices=(*filter(None, [timeline.damage]), *knowledge.notices),
            settings=self.engine.record() | neighbourhood,
            thumbnails=analysis.thumbnails,
        )
        return with_tags(result, results)

    def _suggestions(self, video: Video, own: list[Tag], knowledge: Knowledge, lessons: Lessons) -> list[Tag]:
        """The tags that may be suggested: the vocabulary and, unless it is closed, what others say."""
        proposed = list(self.vocabulary)
        if self.engine.settings.vocabulary is None:
            others = [*knowledge.tags, *_shared_tags(knowledge.collection)]
            proposed = [*lessons.suggestions(), *proposed, *self.engine.filter_tags(others, video)]
        taken = {tag_key(text) for tag in own for text in (tag.text, tag.query)}
        suggestions = []
        for tag in proposed:
            if tag.reason is None and tag_key(tag.query) not in taken:
                taken.add(tag_key(tag.query))
                suggestions.append(replace(tag, text=tag.query, core=None))
        return suggestions

    def _read_vocabulary(self) -> list[Tag]:
        words = self.engine.settings.vocabulary
        if words is None:
            words = everyday_words() if "text" in self.refiner.needs else []
        elif isinstance(words, str | PathLike):
            words = read_vocabulary(Path(words))
        else:
            words = checked_words(words, "the vocabulary")
        return [Tag(word, "suggested", source="vocabulary") for word in words]

    def _thresholds(self, scores: Scores) -> dict[Origin, float]:
        chosen = self.engine.choices
        require_on_scale(scores.scale, chosen.threshold, chosen.suggestion_threshold)
        own = (chosen.threshold, scores.threshold)
        suggested = (chosen.suggestion_threshold, chosen.threshold, scores.suggestion_threshold)
        return {
            "video": next(value for value in own if value is not None),
            "suggested": next(value for value in suggested if value is not None),
        }


def _queries(tags: Sequence[Tag]) -> list[str]:
    return [tag.query for tag in tags if tag.reason is None]


def _checked(tags: Sequence[str]) -> tuple[str, ...]:
    limits.require_at_most(limits.TAGS, len(tags), "Number of tags", "Use --vocabulary for a long list.")
    require_short(tags)
    return tuple(tag.strip() for tag in tags if tag.strip())


def _shared_tags(photos: Collection) -> list[Tag]:
    """The tags that several photos carry, commonest first. A tag used once is one person's word."""
    spelling = {tag_key(tag): tag for tags in reversed(photos.tags) for tag in tags}
    common = photos.tag_counts().most_common(PHOTO_TAGS_PROPOSED)
    return [Tag(spelling[key], "suggested", source="photos") for key, count in common if count > 1]


def _facts(video: Video, analysis: Analysis) -> VideoFacts:
    timeline = analysis.timeline
    return VideoFacts(
        source=video.source,
        title=video.title,
        category=video.category,
        duration=timeline.duration,
        path=str(video.path.absolute()),
        url=video.url,
        fingerprint=analysis.fingerprint,
        frame_rate=timeline.frame_rate,
        width=timeline.width,
        height=timeline.height,
        timecode=timeline.timecode,
        picture_start=timeline.picture_start,
        sha256=analysis.sha256,
    )
