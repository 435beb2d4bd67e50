"""The main job: from a video and its tags to a result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from threadpoolctl import threadpool_limits

from vidtag.core.analysis import Analysis
from vidtag.core.collection import Collection
from vidtag.core.corrections import CorrectionSet
from vidtag.core.media import Video
from vidtag.core.result import Result, VideoFacts
from vidtag.core.tags import Tag, require_short, split_tags, tag_key, visual_queries
from vidtag.inputs.vocabulary import checked_words, everyday_words, read_vocabulary, specific_words
from vidtag.knowledge import Knowledge, KnowledgeProviders, unknown_queries
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.scorer import Scorer
from vidtag.scoring.sections.finder import find_sections
from vidtag.scoring.suggesting.picture_fit import picture_fit
from vidtag.scoring.suggesting.suggester import Suggester
from vidtag.support import cache, limits
from vidtag.video.analyse import analyse, with_learned_blocks
from vidtag.video.transcribe import Transcription, transcribing

Source = str | PathLike[str]
Tags = str | Sequence[str] | None

PHOTO_TAGS_PROPOSED = 150


class Pipeline:
    """Runs any number of videos through one set of plugins, so that the models load once."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.engine = Engine(settings or Settings())
        # Everything is built here, so that a wrong choice is refused before any decoding.
        self.refiner = self.engine.refiner()
        if self.refiner.whole_collection:
            raise self.refiner.cannot_score_new_items()
        self.engine.check_video_plugins()
        self.providers = KnowledgeProviders(self.engine, needs_photos="photos" in self.refiner.needs)
        self.vocabulary = self._read_vocabulary()
        self._is_vocabulary_closed = self.engine.settings.vocabulary is not None
        cache.trim()

    def fetch(self, source: Source, tags: Tags = None) -> Video:
        """The video, on disk, with `tags` in place of its own if they are given."""
        given = None if tags is None else _checked(split_tags(tags) if isinstance(tags, str) else tags)
        video: Video = self.engine.source_for(fspath(source)).fetch(fspath(source))
        return replace(video, tags=_checked(video.tags) if given is None else given)

    def run(
        self, video: Video, reference: Collection | None = None, corrections: CorrectionSet | None = None
    ) -> tuple[Result, Analysis]:
        """The result, and the analysis that it rests on. A `reference` stands in for the photos."""
        corrections = corrections or CorrectionSet()
        own = self.engine.filter_tags([Tag(text) for text in video.tags], video)
        scorer = Scorer(self.engine, self.refiner, corrections)
        if reference is None:
            unknown = unknown_queries(own, video) if scorer.teaching.takes_photos else []
            with self.providers.start(video, visual_queries(own), unknown) as lookup:
                analysis, transcription = self.analyse(video)
                knowledge = lookup.finish()
        else:
            analysis, transcription = self.analyse(video)
            knowledge = Knowledge(reference)
        analysis = with_learned_blocks(analysis, self.engine.extractors)

        own = scorer.teaching.admit(own)
        proposed = self._suggestions(video, own, knowledge, list(scorer.teaching.taught.values()))
        suggester = self.suggester(video, analysis, proposed)
        facts, tags = _facts(video, analysis), own + [tag for tag in proposed if tag.reason is None]
        result = scorer.result(
            facts, analysis, tags, knowledge.collection, knowledge.examples, suggester.extended
        )
        pictures = next(iter(analysis.blocks.values())).vectors
        result = replace(result, sections=find_sections(result, suggester.content, pictures, suggester.judge))
        lacking = (*transcription.lacking, *knowledge.lacking)
        notices = (*transcription.notices, *knowledge.notices, *corrections.notices)
        result = replace(result, lacking=lacking, notices=(*notices, *result.notices))
        return self._with_provenance(result, analysis, knowledge), analysis

    def analyse(self, video: Video) -> tuple[Analysis, Transcription]:
        """Watch, hear and read the video, all at once. The transcription says what could not be done."""
        # The stages fill the cores themselves. BLAS's own threads would only spin beside them.
        with threadpool_limits(1, "blas"), transcribing(self.engine, video) as text_sources:
            analysis = analyse(self.engine, video.path, text_sources.decode)
            transcription = text_sources.finish()
        return replace(analysis, transcripts=tuple(transcription.transcripts)), transcription

    def suggester(self, video: Video, analysis: Analysis, proposed: list[Tag]) -> Suggester:
        """What adds the video's speech and writing to the `proposed` tags."""
        is_closed = self._is_vocabulary_closed
        # The built-in vocabulary has a word for everything, so to be in it says nothing of this video.
        listed = [tag.text for tag in proposed if is_closed or tag.source != "vocabulary"]
        content = VideoContent(analysis.transcripts, _facts(video, analysis), listed)
        reader = next((each for each in self.engine.extractors if each.reads_text), None)
        fit = None
        if reader and not is_closed:
            fit = partial(picture_fit, reader.embed_texts, analysis.blocks[reader.name].vectors)
        judge = partial(self.engine.filter_tags, video=video)
        return Suggester(content, proposed, judge, is_closed, fit)

    def _with_provenance(self, result: Result, analysis: Analysis, knowledge: Knowledge) -> Result:
        """The result with its pictures, text and photos, any damage to the file, and how it was made."""
        voters = {photo for tag in result.tags for span in tag.spans for photo in span.photos}
        damage = analysis.timeline.damage
        return replace(
            result,
            photos=tuple(photo for photo in knowledge.photos if photo.id in voters),
            partial=damage is not None,
            notices=(*filter(None, [damage]), *result.notices),
            settings={**self.engine.record(), **result.settings},
            thumbnails=analysis.thumbnails,
            transcripts=analysis.transcripts,
        )

    def _suggestions(
        self, video: Video, own: list[Tag], knowledge: Knowledge, taught: list[str]
    ) -> list[Tag]:
        """The tags that may be suggested: the vocabulary and, unless it is closed, others' tags."""
        proposed = list(self.vocabulary)
        if not self._is_vocabulary_closed:
            corrected = [Tag(text, "suggested", source="correction") for text in taught]
            others = [*knowledge.tags, *_shared_tags(knowledge.collection)]
            proposed = [*corrected, *proposed, *self.engine.filter_tags(others, video)]
        taken = {tag_key(text) for tag in own for text in (tag.text, tag.query)}
        suggestions = []
        for tag in proposed:
            if not tag.is_dropped and tag_key(tag.query) not in taken:
                taken.add(tag_key(tag.query))
                suggestions.append(replace(tag, text=tag.query, core=None))
        return suggestions

    def _read_vocabulary(self) -> list[Tag]:
        words = self.engine.settings.vocabulary
        if words is None:
            words = [*everyday_words(), *specific_words()] if "text" in self.refiner.needs else []
        elif isinstance(words, str | PathLike):
            words = read_vocabulary(Path(words))
        else:
            words = checked_words(words, "the vocabulary")
        return [Tag(word, "suggested", source="vocabulary") for word in words]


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
