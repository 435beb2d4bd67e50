"""Finds the earlier versions of an edited file, and moves their corrections to the new version."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from vidtag.core.arrays import unit
from vidtag.core.corrections import Correction
from vidtag.library import catalog, corrections, locations, vectors
from vidtag.library.database import reading
from vidtag.library.edit_detection import Thumbnails, is_edit
from vidtag.library.locations import Location
from vidtag.plugins.profiles import Profiles
from vidtag.scoring.spans import keyframes_within
from vidtag.support.progress import log
from vidtag.support.text import counted

_SAME_LENGTH_SECONDS = 0.2


def earlier_versions(
    library: Path, candidates: Iterable[str], thumbnails: Thumbnails, location: Location
) -> list[str]:
    """Those of the `candidates` that the file at `location` is an edit of. It may decode parts of it."""
    if not location.is_local:  # an address always means the same video
        return list(candidates)
    with reading(library) as db:
        stored = {video: Thumbnails.stored(db, video) for video in candidates}
    return [video for video, old in stored.items() if is_edit(old, thumbnails, Path(location.path))]


def lost_with_corrections(db: Database, picture_seconds: float) -> list[str]:
    """The corrected videos of this length whose files are missing: one may be renamed and saved again."""
    rows = db.execute(
        "select id from videos where abs(duration - ifnull(picture_start, 0) - ?) <= ?"
        " and id in (select video from corrections)",
        [picture_seconds, _SAME_LENGTH_SECONDS],
    ).fetchall()
    return [
        video for (video,) in rows if all(location.is_missing() for location in locations.read(db, video))
    ]


def take_over(db: Database, video: str, source: str, earlier: Sequence[str], profiles: Profiles) -> None:
    """Give the video the corrections that still fit it, and drop the `earlier` versions that it displaced.

    The corrections are those of the earlier versions, and those made at `source` on a file never indexed.
    """
    earlier = [old_video for old_video in earlier if old_video != video]
    lengths = dict(db.execute("select id, duration - ifnull(picture_start, 0) from videos"))
    displaced = locations.displaced(db)
    replaced = [old_video for old_video in earlier if displaced.get(old_video) == source]
    facts = catalog.facts(db, video)
    not_transferred = 0
    for old in corrections.read(db):
        was_indexed = old.video in lengths
        if old.video not in earlier and (old.source != source or was_indexed):
            continue
        still_applies = _shows_examples(db, old, video, facts.picture_start or 0, profiles)
        if still_applies is None:
            still_applies = abs(lengths.get(old.video, np.inf) - lengths[video]) <= _SAME_LENGTH_SECONDS
        if not still_applies:
            if old.video in replaced:
                not_transferred += 1
            continue
        new = replace(old.on_clock(facts.picture_start), video=video, source=source, sha256=facts.sha256)
        if was_indexed and old.video not in replaced:  # the other file keeps its own
            corrections.add(db, vectors.analysis(db, video), new)
        else:
            corrections.update(db, new)
            corrections.keep_examples(db, vectors.analysis(db, video), new)
        catalog.tabulate(db, video)
    db.conn.executemany("delete from videos where id = ?", ([old_video] for old_video in replaced))
    if not_transferred:
        log.warning(
            f"{source} was edited, and no longer shows the pictures of "
            f"{counted(not_transferred, 'correction')} at the same times. "
            "See `vidtag correct --list`, and correct it again."
        )


def _shows_examples(
    db: Database, correction: Correction, video: str, picture_start: float, profiles: Profiles
) -> bool | None:
    """Whether the video has the correction's examples at their times. None if no model knows both."""
    keyframes = vectors.keyframes(db, video)
    delay = picture_start - (correction.picture_start or 0)
    matches = []
    for model, time, views in db.execute(
        "select model, time, directions from examples"
        " where correction = ? and model in (select model from vectors where video = ?)",
        [correction.id, video],
    ).fetchall():
        if time + delay > keyframes[-1].end:
            return False
        [row, *_] = keyframes_within(keyframes, time + delay, time + delay + 1e-3)
        [vector] = vectors.block(db, video, model, [row]).vectors
        cosine = vector @ unit(np.frombuffer(views, np.int8, count=len(vector)))
        matches.append(cosine > profiles[model].same_picture_cosine)
    return all(matches) if matches else None
