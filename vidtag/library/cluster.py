"""Indexing on a Dask cluster. Workers return each video's record, and only the client writes the library."""

# mypy: allow-untyped-calls

import logging
import uuid
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any

from vidtag.library.catalog import VideoRecord
from vidtag.library.indexing import Answers, IndexRequest, index_video, postponed
from vidtag.library.planning import Job, Outcome
from vidtag.library.recipes import recipe_of
from vidtag.library.throttling import Throttles
from vidtag.pipeline import Pipeline
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError, one_line
from vidtag.support.progress import log

try:
    from distributed import Client, Future, KilledWorker, as_completed
except ImportError as error:
    raise VidtagError(
        '--scheduler needs Dask. Install vidtag with its extra: pip install ".[dask]"'
    ) from error

_QUEUED_PER_THREAD = 2
_worker_lock = Lock()  # a video keeps all of a worker's cores busy
_pipelines: dict[str, Pipeline] = {}


def on_cluster(address: str, request: IndexRequest, jobs: Sequence[Job], throttles: Throttles) -> Answers:
    """Run the jobs, and yield each with its answer as it finishes. Dask retries a lost worker's job."""
    logging.getLogger("distributed.client").addFilter(_has_no_traceback)
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise VidtagError(
            f"Cannot reach a Dask scheduler at {address} ({one_line(error)}). Check that it is running."
        ) from error
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join %s.", address)
        try:
            request = replace(request, settings=_with_full_paths(request.settings))
            yield from _dispatch(client, request, jobs, throttles)
        except VidtagError:
            raise
        except Exception as error:
            raise VidtagError(
                f"The cluster at {address} failed ({one_line(error)}). Check that the scheduler is running "
                "and that each worker has this version of vidtag, then run again."
            ) from error


def _dispatch(client: Client, request: IndexRequest, jobs: Sequence[Job], throttles: Throttles) -> Answers:
    """Submit the jobs a few at a time, and yield each with its answer."""
    finished = as_completed(loop=client.loop)
    running: dict[Future[VideoRecord | Outcome], Job] = {}
    waiting: dict[str | None, deque[Job]] = {}  # by site
    for job in jobs:
        waiting.setdefault(job.site, deque()).append(job)
    while any(waiting.values()) or running:
        # Only a few are sent ahead, or the answers would pile up in the workers' memory.
        queue_limit = _QUEUED_PER_THREAD * max(1, sum(client.nthreads().values()))
        for site, queue in waiting.items():
            while queue and (outcome := postponed(queue[0], throttles)):
                yield queue.popleft(), outcome
            while queue and len(running) < queue_limit:
                # One video at a time from a site, so that nothing more is sent to it once it throttles.
                if site and any(other.site == site for other in running.values()):
                    break
                job = queue.popleft()
                future = client.submit(_index_on_worker, request, job, key=f"vidtag-{uuid.uuid4().hex}")
                running[future] = job
                finished.add(future)
        if not running:
            return
        future = next(finished)
        job = running.pop(future)
        try:
            answer = future.result()
        except KilledWorker:
            answer = Outcome(job.source, "failed", "Each worker that tried it died. Give them more memory.")
        future.release()
        yield job, answer


def _index_on_worker(request: IndexRequest, job: Job) -> VideoRecord | Outcome:
    """Index one video. The worker keeps its model loaded from one video to the next."""
    with _worker_lock:
        key = f"{request.recipe} {request.settings!r}"
        if key not in _pipelines:
            pipeline = Pipeline(request.settings)
            for profile in request.profiles:
                pipeline.engine.profiles.use(profile)
            if recipe_of(pipeline, request.tags) != request.recipe:
                raise VidtagError("A worker has other settings. Give each the same vidtag and config file.")
            _pipelines.clear()
            _pipelines[key] = pipeline
        return index_video(_pipelines[key], request, job)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """A log filter. Dask logs a traceback for a lost scheduler, which vidtag reports in one line."""
    return not record.exc_info


def _with_full_paths(settings: Settings) -> Settings:
    """The settings with absolute paths, as a worker has its own current folder."""
    paths: dict[str, Any] = {}
    for name in ("config", "vocabulary", "photos"):
        value = getattr(settings, name)
        if isinstance(value, str | Path):
            paths[name] = Path(value).absolute()
    return replace(settings, plugins=[Path(path).absolute() for path in settings.plugins], **paths)
