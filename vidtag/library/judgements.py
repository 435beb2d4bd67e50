"""Checks a user's judgements, finds the video that each one names, and stores them as corrections."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.corrections import Correction
from vidtag.core.labels import Judgement
from vidtag.core.result import require_evidence
from vidtag.core.tags import require_short
from vidtag.library import catalog, corrections, transcripts, vectors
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
from vidtag.video.transcribe import cached_transcripts


def store_judgements(
    library: Path, engine: Engine, judgements: Sequence[Judgement], folder: Path | None = None
) -> list[Correction]:
    """Store all the judgements, or none. A video that is not found is also looked for in `folder`."""
    for judgement in judgements:
        _validate(judgement)
    with reading(library) as db:
        indexed = dict(db.execute("select source, video from locations order by source").fetchall())
        hashes = dict(
            db.execute("select source, sha256 from locations join videos on videos.id = video").fetchall()
        )
    sources = {
        (name, sha256): _source_with_hash(name, sha256, hashes, folder)
        or _resolve_source(name, indexed, folder)
        for name, sha256 in dict.fromkeys((judgement.video, judgement.sha256) for judgement in judgements)
    }
    videos = {
        source: _identify(library, engine, source, indexed) for source in dict.fromkeys(sources.values())
    }
    if not judgements:
        return []
    with writing(library) as db:
        stored = []
        for judgement in judgements:
            source = sources[judgement.video, judgement.sha256]
            stored.append(_store(db, judgement, source, videos[source]))
        for video in {correction.video for correction in stored}:
            catalog.tabulate(db, video)
    return stored


def _validate(judgement: Judgement) -> None:
    require_short([judgement.tag])
    require_evidence(judgement.kind)
    if not printable(judgement.tag).strip():
        raise VidtagError("The tag is empty. Name what is, or is not, in the video.")
    if not (math.isfinite(judgement.start) and 0 <= judgement.start < judgement.end):
        raise VidtagError(
            f"{judgement.start:g} to {judgement.end:g} is not a time range. Give the start, then the end."
        )


def _source_with_hash(
    name: str, sha256: str | None, indexed: dict[str, str | None], folder: Path | None
) -> str | None:
    """The file with this hash: at `name`, in `folder` or in the library. `indexed` maps sources to hashes.

    None means that there is nothing to check. A site may send other bytes each time, so an address passes.
    """
    if not sha256 or not Path(canonical(name)).is_absolute():
        return None
    file_name = PureWindowsPath(name).name
    guesses = [Path(name), folder / name, folder / file_name] if folder else [Path(name)]
    candidates = [canonical(guess) for guess in guesses]
    candidates += [other for other in indexed if indexed[other] == sha256 or Path(other).name == file_name]
    others = []
    for source in dict.fromkeys(candidates):
        found = content_hash(Path(source)) if _is_file(Path(source)) else indexed.get(source)
        if found == sha256:
            return source
        if found:
            others.append(source)
    if others:
        raise VidtagError(
            f"{others[0]} is not the file that was marked: its SHA-256 differs. Put the right one's path "
            "under 'video', or empty the column 'sha256' if this is the same video, saved again."
        )
    return None


def _resolve_source(name: str, indexed: dict[str, str], folder: Path | None) -> str:
    """The URL or absolute path that `name` refers to. `indexed` maps the library's sources to video ids."""
    source = canonical(name)
    if not Path(source).is_absolute():
        return source
    file_name = PureWindowsPath(name).name  # a page may have been saved on another system
    guesses = [Path(source)]
    if folder and source not in indexed:
        guesses += [folder / name, folder / file_name]
    for guess in guesses:
        if _is_file(guess):
            return canonical(guess)
    if source not in indexed and (folder or file_name == name):
        same_name = [other for other in indexed if Path(other).name == file_name]
        if len({indexed[other] for other in same_name}) > 1:
            raise VidtagError(
                f"Several indexed videos are named {file_name}. Give a full path, such as {same_name[0]}."
            )
        if same_name:
            return same_name[0]
    return source


def _identify(library: Path, engine: Engine, source: str, indexed: dict[str, str]) -> str | Analysis:
    """The id of the indexed video that `source` holds or, if it is not indexed, its analysis."""
    if source in indexed and not _is_file(Path(source)):
        with reading(library) as db:
            elsewhere = catalog.facts(db, indexed[source]).path  # a download, or a copy
        upgrade_for_file(library, Path(str(elsewhere)))
        return indexed[source]
    path = Path(source) if _is_file(Path(source)) else engine.source_for(source).fetch(source).path
    upgrade_for_file(library, path)
    identity = (fingerprint(path), content_hash(path))
    with reading(library) as db:
        video = video_id(db, *identity)
        if db.execute("select 1 from videos where id = ?", [video]).fetchone():
            return video
    return analyse(engine, path)


def _store(db: Database, judgement: Judgement, source: str, video: str | Analysis) -> Correction:
    sha256: str | None
    picture_start: float | None
    if isinstance(video, Analysis):
        analysis = replace(video, fingerprint=video_id(db, video.fingerprint, video.sha256))
        sha256, picture_start = video.sha256, video.timeline.picture_start
    else:
        analysis, facts = vectors.analysis(db, video), catalog.facts(db, video)
        sha256, picture_start = facts.sha256, facts.picture_start
    duration = analysis.timeline.duration
    if judgement.kind == "said":  # the sound may outlast the picture
        texts = transcripts.read(db, analysis.fingerprint) or cached_transcripts(analysis.sha256)
        duration = max([duration, *(line.end for each in texts for line in each.text.lines)])
    if judgement.start >= duration:
        raise VidtagError(f"{source} ends at {duration:g} s, before {judgement.start:g} s. Check the times.")
    correction = Correction(
        id=0,
        video=analysis.fingerprint,
        source=printable(source),
        tag=" ".join(printable(judgement.tag).split()),
        start=float(judgement.start),
        end=min(judgement.end, duration),
        present=judgement.right,
        sha256=sha256,
        picture_start=picture_start,
        kind=judgement.kind,
    )
    return corrections.add(db, analysis, correction)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises for a name that is too long
