"""Upgrades the rows that the first release wrote, when their video's file is next opened.

Their times count from the first frame, not on the player's clock, and their corrections name a file only by
its fingerprint. A migration cannot fix either, as it needs the file. A null `picture_start` marks such a row.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlite_utils import Database

from vidtag.core.clock import on_players_clock, shifted_keyframes
from vidtag.core.corrections import Correction
from vidtag.library import catalog, corrections, locations, vectors
from vidtag.library.database import reading, writing
from vidtag.library.ids import video_id
from vidtag.support.errors import VidtagError
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash
from vidtag.support.progress import log
from vidtag.video.identity import picture_start


@dataclass(frozen=True)
class OpenedFile:
    """The facts about a video file that are needed to upgrade its old rows."""

    fingerprint: str
    picture_start: float
    sha256: Callable[[], str]
    """Called only if it is needed, as it reads the whole file."""


def outdated(db: Database) -> set[str]:
    """The fingerprints that have an old video or an old correction."""
    sql = "select id from videos where picture_start is null"
    sql += " union select video from corrections where picture_start is null"
    return {video for (video,) in db.execute(sql)}


def upgrade_for_file(library: Path, path: Path, expected: str | None = None) -> OpenedFile | None:
    """Upgrade the file's old rows, and return what they lacked. None if it has none, or cannot be read.

    A caller that has already read an old row gives its fingerprint as `expected`. A library that cannot be
    written stays as it is, so callers also apply the answer to what they read.
    """
    with reading(library) as db:
        fingerprints = {expected} if expected else outdated(db)
    if not fingerprints:
        return None
    file_fingerprint = _fingerprint_if_readable(path)
    if file_fingerprint is None or file_fingerprint not in fingerprints:
        return None
    try:
        file = OpenedFile(file_fingerprint, picture_start(path), partial(content_hash, path))
    except VidtagError:
        return None
    try:
        with writing(library) as db:
            upgrade(db, file)
    except VidtagError as error:
        log.debug("The library keeps its old times: %s", error)
    return file


def upgrade(db: Database, file: OpenedFile) -> None:
    """Move the file's old rows to the player's clock. Rows that are on it already are left alone."""
    video = file.fingerprint
    if video not in outdated(db):
        return
    upgraded = upgraded_corrections(db, file)
    for correction in upgraded:
        corrections.update(db, replace(correction, video=video_id(db, video, str(correction.sha256))))
    stored = catalog.uncorrected(db, video)
    if stored and stored.video.picture_start is None:
        (sha256,) = db.execute("select sha256 from videos where id = ?", [video]).fetchone()
        result = on_players_clock(stored, file.picture_start)
        catalog.store_result(db, video, replace(result, video=replace(result.video, sha256=sha256)))
        keyframes = shifted_keyframes(vectors.keyframes(db, video), file.picture_start)
        vectors.store_keyframes(db, video, keyframes)
        sql = "update videos set picture_start = ?, duration = ? where id = ?"
        db.execute(sql, [file.picture_start, result.video.duration, video])
    catalog.tabulate(db, video)


def upgraded_corrections(db: Database, file: OpenedFile) -> list[Correction]:
    """The fingerprint's old corrections, on the player's clock and with the hash of the file they are for."""
    return [
        replace(correction.on_clock(file.picture_start), sha256=_corrected_file_hash(db, correction, file))
        for correction in corrections.read(db, file.fingerprint)
        if correction.picture_start is None
    ]


def _corrected_file_hash(db: Database, correction: Correction, file: OpenedFile) -> str:
    """The hash of the file that the correction was made for.

    Several files may share the fingerprint. The one still at the corrected path, if any, is meant.
    """
    if correction.sha256:
        return correction.sha256
    indexed = db.execute("select sha256 from videos where id = ?", [correction.video]).fetchone()
    sources = [location.source for location in locations.read(db, correction.video)]
    source = Path(correction.source)
    if sources != [correction.source] and _fingerprint_if_readable(source) == correction.video:
        return content_hash(source)
    return str(indexed[0]) if indexed else file.sha256()


def _fingerprint_if_readable(path: Path) -> str | None:
    try:
        return fingerprint(path) if path.is_file() else None
    except OSError:
        return None
