"""Adding videos to the library, one whole video at a time."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from vidtag.core.corrections import CorrectionSet
from vidtag.core.profile import Profile
from vidtag.library import catalog, locations, upgrading, versions
from vidtag.library.catalog import VideoRecord
from vidtag.library.correction_set import read_corrections
from vidtag.library.database import reading, writing
from vidtag.library.edit_detection import Thumbnails
from vidtag.library.ids import video_id
from vidtag.library.locations import Location
from vidtag.library.planning import Job, Outcome, Plan, Snapshot, failure
from vidtag.library.recipes import recipe_of
from vidtag.library.throttling import Throttles
from vidtag.pipeline import Pipeline, Tags
from vidtag.plugins.settings import Settings
from vidtag.support import cache
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log, progress
from vidtag.support.text import clock, counted

Answers = Generator[tuple[Job, VideoRecord | Outcome], None, None]


@dataclass(frozen=True)
class IndexRequest:
    """What is the same for every video of a run."""

    settings: Settings
    tags: Tags
    corrections: CorrectionSet
    recipe: str
    profiles: Sequence[Profile]
    """The client's, as a worker may not share its data folder."""


def index(
    library: Path, settings: Settings, sources: Iterable[str], tags: Tags, scheduler: str | None
) -> list[Outcome]:
    pipeline = Pipeline(settings)
    recipe = recipe_of(pipeline, tags)
    plan = Plan(library, pipeline, recipe, sources, tags)
    _record_moves(library, plan)
    outcomes = [_reported(outcome) for outcome in plan.outcomes]
    if jobs := plan.jobs:
        with writing(library) as db:  # one that cannot be written is refused before any decoding
            # A video's own corrections are laid over its result later, so that one can be taken back.
            examples = read_corrections(db).examples if settings.corrections else ()
        request = IndexRequest(
            settings, tags, CorrectionSet(examples=examples), recipe, plan.profiles.in_use()
        )
        if scheduler:
            from vidtag.library.cluster import on_cluster

            answers = on_cluster(scheduler, request, jobs, plan.throttles)
        else:
            answers = (
                (job, postponed(job, plan.throttles) or index_video(pipeline, request, job)) for job in jobs
            )
        outcomes += _store_all(library, plan, jobs, answers)
    _report_throttles(plan.throttles, outcomes)
    return _with_displacements(library, plan.before, outcomes)


def index_video(pipeline: Pipeline, request: IndexRequest, job: Job) -> VideoRecord | Outcome:
    """The work for one video, here or on a worker. It never opens the library."""
    try:
        video = replace(pipeline.fetch(job.source, request.tags), source=job.source)
        location = Location.of(video)
        result, analysis = pipeline.run(video, corrections=request.corrections)
        if location.size != video.path.stat().st_size:
            raise VidtagError(f"{job.source} changed while it was read. Index it again once it is complete.")
        return VideoRecord(location, replace(result, thumbnails=(), transcripts=()), analysis, job.recipe)
    except Exception as error:  # noqa: BLE001 - whatever is wrong with one video, the rest go on
        return failure(job.source, error)
    finally:
        cache.trim()


def postponed(job: Job, throttles: Throttles) -> Outcome | None:
    """The outcome of a job that must not be started, as its site is limiting requests."""
    return Outcome(job.source, "postponed", throttles[job.site]) if job.site in throttles else None


def _record_moves(library: Path, plan: Plan) -> None:
    if not plan.moves:
        return
    earlier: dict[str, list[str]] = {}
    for move in plan.moves:
        known, _ = plan.before.places.get(move.location.source, (None, None))
        if known and known.id != move.id:
            with reading(library) as db:
                thumbnails = Thumbnails.stored(db, move.id)
            edited_from = versions.earlier_versions(library, [known.id], thumbnails, move.location)
            earlier[move.location.source] = edited_from
    with writing(library) as db:  # all at once, as two files may have swapped names
        for move in plan.moves:
            catalog.move(db, move.id, move.location, move.video.title, move.video.category)
        displaced = locations.displaced(db)
        for move in plan.moves:
            if replaced := [old for old in earlier.get(move.location.source, ()) if old in displaced]:
                versions.take_over(db, move.id, move.location.source, replaced, plan.profiles)


def _store_all(library: Path, plan: Plan, jobs: Sequence[Job], answers: Answers) -> list[Outcome]:
    # The time left is reckoned from bytes. A download's are not yet known.
    usual = fmean([job.size for job in jobs if job.size] or [1])
    total, done, started = sum(job.size or usual for job in jobs), 0.0, time.monotonic()
    outcomes: list[Outcome] = []
    with closing(answers), progress("Indexing", total) as advance:
        for number, (job, answer) in enumerate(answers, 1):
            if isinstance(answer, Outcome) and answer.status == "postponed":
                plan.throttles.setdefault(job.site or job.source, str(answer.problem))
            outcomes += map(_reported, _stored(library, plan, job, answer))
            advance(job.size or usual)
            done += job.size or usual
            left = (time.monotonic() - started) * (total - done) / done
            if isinstance(answer, VideoRecord):
                more = f", about {clock(left, 0)} left" if number < len(jobs) else ""
                log.info("Indexed %s (%d of %d%s)", job.source, number, len(jobs), more)
    return outcomes


def _stored(library: Path, plan: Plan, job: Job, answer: VideoRecord | Outcome) -> Iterator[Outcome]:
    if isinstance(answer, Outcome):
        yield from (
            replace(answer, source=source) for source in [job.source, *(c.source for c in job.copies)]
        )
        return
    _store(library, plan, answer, job.copies)
    problem = None
    if answer.result.partial or answer.result.lacking:
        cause = answer.analysis.timeline.damage or f"It had to do without {', '.join(answer.result.lacking)}."
        problem = f"{cause} The next run will try it again."
    yield Outcome(job.source, "indexed", problem)
    yield from (Outcome(copy.source, "moved") for copy in job.copies)


def _store(library: Path, plan: Plan, entry: VideoRecord, copies: Sequence[Location]) -> None:
    """Store the video in one transaction, in place of the videos that it is an edit of."""
    analysis, timeline = entry.analysis, entry.analysis.timeline
    before = plan.before
    places = [entry.location, *copies]
    candidates = {at: before.others_at(at.source, analysis.sha256) for at in places}
    if entry.location.is_local and analysis.fingerprint not in before.by_fingerprint:
        with reading(library) as db:
            lost = versions.lost_with_corrections(db, timeline.duration - timeline.picture_start)
        candidates[entry.location] += [old for old in lost if old not in candidates[entry.location]]
    # Comparing may decode, so it is done before the library is locked.
    thumbnails = Thumbnails.of(analysis)
    earlier = {at: versions.earlier_versions(library, candidates[at], thumbnails, at) for at in places}
    file = upgrading.OpenedFile(analysis.fingerprint, timeline.picture_start, lambda: analysis.sha256)
    with writing(library) as db:
        upgrading.upgrade(db, file)
        catalog.store(db, entry, copies)
        video = video_id(db, analysis.fingerprint, analysis.sha256)
        for location in places:
            versions.take_over(db, video, location.source, earlier[location], plan.profiles)


def _reported(outcome: Outcome) -> Outcome:
    if outcome.problem and outcome.status != "postponed":
        named = outcome.source in outcome.problem
        log.warning("%s", outcome.problem if named else f"{outcome.source}: {outcome.problem}")
    return outcome


def _report_throttles(throttles: Throttles, outcomes: Sequence[Outcome]) -> None:
    if left := sum(outcome.status == "postponed" for outcome in outcomes):
        answers = " ".join(dict.fromkeys(throttles.values()))
        log.warning(
            f"{answers} Left {counted(left, 'video')} for later: run the same command again to resume."
        )


def _with_displacements(library: Path, before: Snapshot, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Say which files took another recording's path. That is known only now, as it may have just moved."""
    with reading(library) as db:
        paths = {path for video, path in locations.displaced(db).items() if video not in before.displaced}
    noted = []
    for outcome in outcomes:
        if outcome.source in paths:
            notice = (
                f"{outcome.source} is a different recording from the one indexed there before. "
                "That one stays searchable, marked as missing, until `vidtag index --prune`."
            )
            log.warning("%s", notice)
            noted.append(replace(outcome, problem=" ".join(filter(None, [outcome.problem, notice]))))
        else:
            noted.append(outcome)
    return noted
