"""From a user's verdicts to stored corrections: finding each video, and checking each range."""

import math
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from vidtag.analysis import Analysis, analyse
from vidtag.engine import Engine
from vidtag.errors import VidtagError
from vidtag.evaluation.verdicts import Verdict
from vidtag.files import fingerprint
from vidtag.library import catalog, corrections, vectors
from vidtag.library.database import reading, writing
from vidtag.library.overrides import Correction
from vidtag.reporting import printable
from vidtag.settings import Settings
from vidtag.tags import require_short


def record(
    library: Path, settings: Settings, verdicts: Sequence[Verdict], near: Path | None = None
) -> list[Correction]:
    """Store all the verdicts, or none. A video that is named loosely is also looked for `near`."""
    for verdict in verdicts:
        _check(verdict)
    finder = _Finder(library, settings, near)
    videos = {name: finder.find(name) for name in dict.fromkeys(verdict.video for verdict in verdicts)}
    drafts = [(videos[verdict.video][1], _draft(verdict, *videos[verdict.video])) for verdict in verdicts]
    if not drafts:
        return []
    with writing(library) as db:
        stored = [corrections.add(db, analysis, draft) for analysis, draft in drafts]
        for video in {correction.video for correction in stored}:
            catalog.tabulate(db, video)
    return stored


def _check(verdict: Verdict) -> None:
    require_short([verdict.tag])
    if not verdict.tag.strip():
        raise VidtagError("The tag is empty. Name what is, or is not, on screen.")
    if not (math.isfinite(verdict.start) and 0 <= verdict.start < verdict.end):
        raise VidtagError(
            f"{verdict.start:g} to {verdict.end:g} is not a time range. Give the start, then the end."
        )


def _draft(verdict: Verdict, source: str, analysis: Analysis) -> Correction:
    duration = analysis.timeline.duration
    if verdict.start >= duration:
        raise VidtagError(f"{source} ends at {duration:g} s, before {verdict.start:g} s. Check the times.")
    tag, end = " ".join(printable(verdict.tag).split()), min(verdict.end, duration)
    return Correction(0, analysis.fingerprint, printable(source), tag, verdict.start, end, verdict.right)


class _Finder:
    """Finds a video's keyframes: in the library if it is there, and otherwise by analysing it."""

    def __init__(self, library: Path, settings: Settings, near: Path | None) -> None:
        self.library, self.settings, self.near = library, settings, near

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.settings)

    def find(self, name: str) -> tuple[str, Analysis]:
        bare = PureWindowsPath(name).name  # a page may have been saved on another system
        guesses = [name, *([self.near / name, self.near / bare] if self.near and "://" not in name else [])]
        file = next(filter(os.path.isfile, map(catalog.canonical, guesses)), None)
        source = file or catalog.canonical(name)
        with reading(self.library) as db:
            if file:
                video: str | None = fingerprint(Path(file))
            else:
                places = dict(db.execute("select source, video from locations order by source").fetchall())
                source = source if source in places or "://" in name else _namesake(bare, places) or source
                video = places.get(source)
            if video and (analysis := vectors.analysis_of(db, video)):
                return source, analysis
        return source, analyse(self.engine, self.engine.source_for(source).fetch(source).path)


def _namesake(name: str, places: dict[str, str]) -> str | None:
    fitting = [source for source in places if Path(source).name == name]
    if len({places[source] for source in fitting}) > 1:
        raise VidtagError(
            f"Several indexed videos are named {name}. Give the full path, such as {fitting[0]}."
        )
    return fitting[0] if fitting else None
