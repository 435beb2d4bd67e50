"""Corrections in the library, and the examples that each one leaves for the scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sqlite_utils import Database

from vidtag.analysis import Analysis
from vidtag.arrays import directions, unit
from vidtag.library import vectors
from vidtag.library.overrides import Correction, keyframes_within
from vidtag.result import Keyframe
from vidtag.tags import tag_key

EXAMPLES_PER_CORRECTION = 8
_SAME_PICTURE = 0.97
_COLUMNS = 'id, video, source, tag, start, "end", present'


def read(db: Database, video: str | None = None) -> list[Correction]:
    """All the corrections, or one video's, oldest first."""
    where, arguments = ("where video = ?", [video]) if video else ("", [])
    rows = db.execute(f"select {_COLUMNS} from corrections {where} order by id", arguments)
    return [
        Correction(id, video, source, tag, start, end, bool(on))
        for id, video, source, tag, start, end, on in rows
    ]


def add(db: Database, analysis: Analysis, correction: Correction) -> Correction:
    """Store the correction under a new id, in place of any that says just the same."""
    alike = db.execute(
        'select id, tag from corrections where video = ? and start = ? and "end" = ? and present = ?',
        [correction.video, correction.start, correction.end, correction.present],
    ).fetchall()
    forget(db, [number for number, tag in alike if tag_key(tag) == tag_key(correction.tag)])
    cursor = db.execute(
        f"insert into corrections ({_COLUMNS}) values (null, :video, :source, :tag, :start, :end, :present)",
        vars(correction),
    )
    stored = replace(correction, id=cursor.lastrowid or 0)
    keep_examples(db, analysis, stored)
    return stored


def forget(db: Database, ids: Iterable[int]) -> None:
    db.conn.executemany("delete from corrections where id = ?", ([number] for number in ids))


def inherit(db: Database, source: str, analysis: Analysis) -> None:
    """Give a video the corrections of the file that it replaced, where it shows the same at the same times.

    Editing a file's metadata, or downloading it again, changes its fingerprint and nothing on screen.
    """
    blocks = {block.model: block.vectors for block in vectors.searchable(analysis)}
    cosines: dict[int, list[float]] = {}
    for number, model, time, views in db.execute(
        "select id, model, time, directions from corrections join examples on correction = id"
        " where source = ? and video not in (select id from videos)",
        [source],
    ):
        if model in blocks:
            [row, *_] = keyframes_within(analysis.timeline.keyframes, time, time + 1e-3)
            whole = unit(np.frombuffer(views, np.int8, count=blocks[model].shape[1]))
            cosines.setdefault(number, []).append(blocks[model][row] @ whole)
    same = [(analysis.fingerprint, number) for number, own in cosines.items() if min(own) > _SAME_PICTURE]
    db.conn.executemany("update corrections set video = ? where id = ?", same)


def example_rows(keyframes: Sequence[Keyframe], start: float, end: float) -> list[int]:
    """A few keyframes from across the range."""
    rows = keyframes_within(keyframes, start, end)
    spread = np.linspace(0, len(rows) - 1, min(len(rows), EXAMPLES_PER_CORRECTION))
    return [rows[round(place)] for place in spread]


def keep_examples(db: Database, analysis: Analysis, correction: Correction) -> None:
    """Copy the correction's examples from the analysis. Those of other models stay as they are."""
    keyframes = analysis.timeline.keyframes
    for block in vectors.searchable(analysis):
        vectors.note_model(db, block)
        db.execute("delete from examples where correction = ? and model = ?", [correction.id, block.model])
        for row in example_rows(keyframes, correction.start, correction.end):
            views = directions(block.vectors[row]).tobytes()
            views += b"" if block.regions is None else block.regions[row].tobytes()
            example = [correction.id, block.model, keyframes[row].time, keyframes[row].shot, views]
            db.execute("insert or ignore into examples values (?, ?, ?, ?, ?)", example)
