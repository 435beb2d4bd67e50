"""From a user's verdicts to stored corrections: finding each video, and checking each range."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.corrections import Correction
from vidtag.core.labels import Judgement
from vidtag.core.tags import require_short
from vidtag.library import catalog, corrections, vectors
from vidtag.library.database import reading, writing
from vidtag.library.ids import video_id
from vidtag.library.locations import canonical
from vidtag.library.upgrading import upgrade_for_file
from vidtag.plugins.engine import Engine
from vidtag.support.errors import VidtagError
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash
from vidtag.support.text import printable
from vidtag.video.analyse import analyse


def record(
    library: Path, engine: Engine, verdicts: Sequence[Judgement], near: Path | None = None
) -> list[Correction]:
    """Store all the verdicts, or none. A video that is named loosely is also looked for `near`."""
    for verdict in verdicts:
        _check(verdict)
    with reading(library) as db:
        places = dict(db.execute("select source, video from locations order by source").fetchall())
    found = {name: _find(name, places, near) for name in dict.fromkeys(v.video for v in verdicts)}
    videos = {source: _identify(library, engine, source, places) for source in dict.fromkeys(found.values())}
    if not verdicts:
        return []
    with writing(library) as db:
        stored = [
            _add(db, verdict, found[verdict.video], videos[found[verdict.video]]) for verdict in verdicts
        ]
        for video in {correction.video for correction in stored}:
            catalog.tabulate(db, video)
    return stored


def _check(verdict: Judgement) -> None:
    require_short([verdict.tag])
    if not printable(verdict.tag).strip():
        raise VidtagError("The tag is empty. Name what is, or is not, on screen.")
    if not (math.isfinite(verdict.start) and 0 <= verdict.start < verdict.end):
        raise VidtagError(
            f"{verdict.start:g} to {verdict.end:g} is not a time range. Give the start, then the end."
        )


def _find(name: str, places: dict[str, str], near: Path | None) -> str:
    """The source that is meant."""
    source = canonical(name)
    if not Path(source).is_absolute():
        return source
    bare = PureWindowsPath(name).name  # a page may have been saved on another system
    for guess in [Path(source), *([near / name, near / bare] if near and source not in places else [])]:
        if _is_file(guess):
            return canonical(guess)
    if source not in places and (near or bare == name):
        namesakes = [place for place in places if Path(place).name == bare]
        if len({places[place] for place in namesakes}) > 1:
            raise VidtagError(
                f"Several indexed videos are named {bare}. Give a full path, such as {namesakes[0]}."
            )
        source = namesakes[0] if namesakes else source
    return source


def _identify(library: Path, engine: Engine, source: str, places: dict[str, str]) -> str | Analysis:
    """The id of the indexed video that `source` holds or, if it is not indexed, its analysis."""
    if source in places and not _is_file(Path(source)):
        with reading(library) as db:
            elsewhere = catalog.facts(db, places[source]).path  # a download, or a copy
        upgrade_for_file(library, Path(str(elsewhere)))
        return places[source]
    path = Path(source) if _is_file(Path(source)) else engine.source_for(source).fetch(source).path
    upgrade_for_file(library, path)
    identity = (fingerprint(path), content_hash(path))
    with reading(library) as db:
        video = video_id(db, *identity)
        if db.execute("select 1 from videos where id = ?", [video]).fetchone():
            return video
    return analyse(engine, path)


def _add(db: Database, verdict: Judgement, source: str, video: str | Analysis) -> Correction:
    sha256: str | None
    picture_start: float | None
    if isinstance(video, Analysis):
        analysis = replace(video, fingerprint=video_id(db, video.fingerprint, video.sha256))
        sha256, picture_start = video.sha256, video.timeline.picture_start
    else:
        analysis, facts = vectors.analysis(db, video), catalog.facts(db, video)
        sha256, picture_start = facts.sha256, facts.picture_start
    duration = analysis.timeline.duration
    if verdict.start >= duration:
        raise VidtagError(f"{source} ends at {duration:g} s, before {verdict.start:g} s. Check the times.")
    correction = Correction(
        id=0,
        video=analysis.fingerprint,
        source=printable(source),
        tag=" ".join(printable(verdict.tag).split()),
        start=float(verdict.start),
        end=min(verdict.end, duration),
        present=verdict.right,
        sha256=sha256,
        picture_start=picture_start,
    )
    return corrections.add(db, analysis, correction)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises for a name that is too long
