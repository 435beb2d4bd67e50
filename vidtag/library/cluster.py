"""Indexing on a Dask cluster. Workers return each video's entry, and only the client writes the library."""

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
_one_at_a_time = Lock()  # a video keeps all of a worker's cores busy
_pipelines: dict[str, Pipeline] = {}


def on_cluster(address: str, request: IndexRequest, jobs: Sequence[Job], throttles: Throttles) -> Answers:
    """Each job with its answer, as they finish. Dask gives a lost worker's job to another."""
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
    finished = as_completed(loop=client.loop)
    running: dict[Future[VideoRecord | Outcome], Job] = {}
    waiting: dict[str | None, deque[Job]] = {}  # by site
    for job in jobs:
        waiting.setdefault(job.site, deque()).append(job)
    while any(waiting.values()) or running:
        # Only a few are sent ahead, or the answers would pile up in the workers' memory.
        room = _QUEUED_PER_THREAD * max(1, sum(client.nthreads().values()))
        for site, queue in waiting.items():
            while queue and (outcome := postponed(queue[0], throttles)):
                yield queue.popleft(), outcome
            # A site is asked for one video at a time, so that nothing more is sent to it once it throttles.
            while queue and len(running) < room and not (site and site in {j.site for j in running.values()}):
                job = queue.popleft()
                future = client.submit(_work, request, job, key=f"vidtag-{uuid.uuid4().hex}")
                running[future] = job
                finished.add(future)
        if not running:
            return
        job = running.pop(future := next(finished))
        try:
            answer = future.result()
        except KilledWorker:
            answer = Outcome(job.source, "failed", "Each worker that tried it died. Give them more memory.")
        future.release()
        yield job, answer


def _work(request: IndexRequest, job: Job) -> VideoRecord | Outcome:
    """Runs on a worker, which keeps its model loaded from one video to the next."""
    with _one_at_a_time:
        key = f"{request.recipe} {request.settings!r}"
        if key not in _pipelines:
            pipeline = Pipeline(request.settings)
            if recipe_of(pipeline, request.tags) != request.recipe:
                raise VidtagError("A worker has other settings. Give each the same vidtag and config file.")
            _pipelines.clear()
            _pipelines[key] = pipeline
        return index_video(_pipelines[key], request, job)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs one for a lost scheduler, which is then raised and explained."""
    return not record.exc_info


def _with_full_paths(settings: Settings) -> Settings:
    """A worker has its own current folder."""
    named = {name: getattr(settings, name) for name in ("config", "vocabulary", "photos")}
    paths: dict[str, Any] = {n: Path(p).absolute() for n, p in named.items() if isinstance(p, str | Path)}
    return replace(settings, plugins=[Path(path).absolute() for path in settings.plugins], **paths)
