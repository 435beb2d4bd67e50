"""From a user's verdicts to stored corrections: finding each video, and checking each range."""

import math
import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from sqlite_utils import Database

from vidtag.analysis import Analysis, analyse
from vidtag.engine import Engine
from vidtag.errors import VidtagError
from vidtag.evaluation.verdicts import Verdict
from vidtag.files import fingerprint
from vidtag.library import catalog, corrections, vectors
from vidtag.library.database import reading, writing
from vidtag.library.overrides import Correction
from vidtag.reporting import printable
from vidtag.tags import require_short


def record(
    library: Path, engine: Engine, verdicts: Sequence[Verdict], near: Path | None = None
) -> list[Correction]:
    """Store all the verdicts, or none. A video that is named loosely is also looked for `near`."""
    for verdict in verdicts:
        _check(verdict)
    with reading(library) as db:
        places = dict(db.execute("select source, video from locations order by source").fetchall())
    found = {name: _find(name, places, near) for name in dict.fromkeys(v.video for v in verdicts)}
    indexed = set(places.values())
    others = {
        source: analyse(engine, engine.source_for(source).fetch(source).path)
        for source, video in found.values()
        if video not in indexed
    }
    if not verdicts:
        return []
    with writing(library) as db:
        stored = []
        for verdict in verdicts:
            source, video = found[verdict.video]
            analysis = others.get(source) or _excerpt(db, str(video), verdict)
            stored.append(corrections.add(db, analysis, _draft(verdict, source, analysis)))
        for video in {correction.video for correction in stored}:
            catalog.tabulate(db, video)
    return stored


def _check(verdict: Verdict) -> None:
    require_short([verdict.tag])
    if not printable(verdict.tag).strip():
        raise VidtagError("The tag is empty. Name what is, or is not, on screen.")
    if not (math.isfinite(verdict.start) and 0 <= verdict.start < verdict.end):
        raise VidtagError(
            f"{verdict.start:g} to {verdict.end:g} is not a time range. Give the start, then the end."
        )


def _find(name: str, places: dict[str, str], near: Path | None) -> tuple[str, str | None]:
    """The source that is meant and, if it is a file at hand or is indexed, its fingerprint."""
    source = catalog.canonical(name)
    if not Path(source).is_absolute():
        return source, places.get(source)
    bare = PureWindowsPath(name).name  # a page may have been saved on another system
    for guess in [Path(source), *([near / name, near / bare] if near and source not in places else [])]:
        if os.path.isfile(guess):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            return catalog.canonical(guess), fingerprint(guess)
    if source not in places and (near or bare == name):
        namesakes = [place for place in places if Path(place).name == bare]
        if len({places[place] for place in namesakes}) > 1:
            raise VidtagError(
                f"Several indexed videos are named {bare}. Give a full path, such as {namesakes[0]}."
            )
        source = namesakes[0] if namesakes else source
    return source, places.get(source)


def _excerpt(db: Database, video: str, verdict: Verdict) -> Analysis:
    keyframes = vectors.keyframes(db, video)
    return vectors.excerpt(
        db, video, keyframes, corrections.example_rows(keyframes, verdict.start, verdict.end)
    )


def _draft(verdict: Verdict, source: str, analysis: Analysis) -> Correction:
    duration = analysis.timeline.duration
    if verdict.start >= duration:
        raise VidtagError(f"{source} ends at {duration:g} s, before {verdict.start:g} s. Check the times.")
    tag, end = " ".join(printable(verdict.tag).split()), min(verdict.end, duration)
    return Correction(
        0, analysis.fingerprint, printable(source), tag, float(verdict.start), end, verdict.right
    )
