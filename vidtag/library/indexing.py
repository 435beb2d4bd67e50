"""Adding videos to the library, one whole video at a time."""

import json
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from vidtag import cache
from vidtag.errors import VidtagError
from vidtag.library import catalog
from vidtag.library.catalog import Entry, Location
from vidtag.library.database import reading, writing
from vidtag.library.lessons import Lessons
from vidtag.library.planning import Job, Outcome, Plan, failure, whole_hash
from vidtag.pipeline import Localizer, Tags
from vidtag.reporting import log, progress
from vidtag.settings import Settings
from vidtag.tags import split_tags
from vidtag.terminal.text import clock

Answers = Generator[tuple[Job, Entry | Outcome], None, None]


@dataclass(frozen=True)
class Order:
    """What is the same for every video of a run."""

    settings: Settings
    tags: Tags
    lessons: Lessons
    recipe: str


def index(
    library: Path, settings: Settings, sources: Iterable[str], tags: Tags, scheduler: str | None
) -> list[Outcome]:
    with reading(library) as db:
        # A video's own corrections are laid over its result later, so that one can be taken back.
        lessons = replace(Lessons.read(db), corrections=()) if settings.corrections else Lessons()
    localizer = Localizer(settings)
    order = Order(settings, tags, lessons, recipe_of(localizer, tags))
    plan = Plan(library, localizer, order.recipe, sources, tags)
    outcomes = [_reported(outcome) for outcome in plan.outcomes]
    if not plan.jobs:
        return outcomes
    with writing(library):  # one that cannot be written is refused before any decoding
        pass
    if scheduler:
        from vidtag.library.cluster import on_cluster

        answers = on_cluster(scheduler, order, plan.jobs)
    else:
        answers = ((job, index_video(localizer, order, job.source)) for job in plan.jobs)
    return outcomes + _store_all(library, plan.jobs, answers)


def index_video(localizer: Localizer, order: Order, source: str) -> Entry | Outcome:
    """The work for one video, here or on a worker. It never opens the library."""
    try:
        video = replace(localizer.fetch(source, order.tags), source=source)
        location = Location.of(video)
        result, analysis = localizer.run(video, lessons=order.lessons)
        digest = whole_hash(video.path)
        if location.size != video.path.stat().st_size:
            raise VidtagError(f"{source} changed while it was read. Index it again once it is complete.")
        return Entry(location, replace(result, thumbnails=()), analysis, digest, order.recipe)
    except Exception as error:  # noqa: BLE001 - whatever is wrong with one video, the rest go on
        return failure(source, error)
    finally:
        cache.trim()


def recipe_of(localizer: Localizer, tags: Tags) -> str:
    """Changes with every choice that could change a result, but not with vidtag's version."""
    engine = localizer.engine
    choices = {name: value for name, value in engine.record().items() if name not in ("versions", "method")}
    models = [extractor.model for extractor in engine.extractors if not extractor.learns]
    settings = engine.settings
    words = None if settings.vocabulary is None else [tag.text for tag in localizer.vocabulary]
    photos = settings.photos and catalog.canonical(settings.photos)
    given = None if tags is None else split_tags(tags) if isinstance(tags, str) else list(tags)
    return cache.cache_key(
        json.dumps([choices, models, words, photos, settings.online, given], sort_keys=True)
    )


def _store_all(library: Path, jobs: Sequence[Job], answers: Answers) -> list[Outcome]:
    # The time left is reckoned from bytes. A download's are not yet known.
    usual = fmean([job.size for job in jobs if job.size] or [1])
    total, done, started = sum(job.size or usual for job in jobs), 0.0, time.monotonic()
    outcomes: list[Outcome] = []
    with closing(answers), progress("Indexing", total) as advance:
        for number, (job, answer) in enumerate(answers, 1):
            outcomes += map(_reported, _stored(library, job, answer))
            advance(job.size or usual)
            done += job.size or usual
            left = (time.monotonic() - started) * (total - done) / done
            if isinstance(answer, Entry):
                more = f", about {clock(left, 0)} left" if number < len(jobs) else ""
                log.info("Indexed %s (%d of %d%s)", job.source, number, len(jobs), more)
    return outcomes


def _stored(library: Path, job: Job, answer: Entry | Outcome) -> Iterator[Outcome]:
    if isinstance(answer, Outcome):
        yield from (
            replace(answer, source=source) for source in [job.source, *(c.source for c in job.copies)]
        )
        return
    with writing(library) as db:
        catalog.store(db, answer, job.copies)
    problem = None
    if answer.result.partial or answer.result.lacking:
        cause = answer.analysis.timeline.damage or f"No answer came from {', '.join(answer.result.lacking)}."
        problem = f"{cause} The next run will try it again."
    yield Outcome(job.source, "indexed", problem)
    yield from (Outcome(copy.source, "moved") for copy in job.copies)


def _reported(outcome: Outcome) -> Outcome:
    if outcome.problem:
        named = outcome.source in outcome.problem
        log.warning("%s", outcome.problem if named else f"{outcome.source}: {outcome.problem}")
    return outcome
