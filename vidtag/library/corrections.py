"""Reads and writes the `corrections` table, and the example keyframes stored with each correction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.arrays import directions
from vidtag.core.clock import shifted
from vidtag.core.collection import Block
from vidtag.core.corrections import Correction
from vidtag.core.result import Keyframe
from vidtag.core.tags import tag_key
from vidtag.library import vectors
from vidtag.scoring.spans import keyframes_within

EXAMPLES_PER_CORRECTION = 8
_COLUMNS = 'id, video, source, tag, start, "end", present, sha256, picture_start, kind'


def read(db: Database, video: str | None = None) -> list[Correction]:
    """All the corrections, or one video's, oldest first."""
    where, arguments = ("where video = ?", [video]) if video else ("", [])
    rows = db.execute(f"select {_COLUMNS} from corrections {where} order by id", arguments)
    return [
        Correction(id, video, source, tag, start, end, bool(present), sha256, picture_start, kind)
        for id, video, source, tag, start, end, present, sha256, picture_start, kind in rows
    ]


def add(db: Database, analysis: Analysis, correction: Correction) -> Correction:
    """Store the correction under a new id, replacing any identical one."""
    same_range = db.execute(
        'select id, tag from corrections where video = :video and start = :start and "end" = :end'
        " and present = :present and kind = :kind",
        vars(correction),
    ).fetchall()
    forget(db, [number for number, tag in same_range if tag_key(tag) == tag_key(correction.tag)])
    values = "null, :video, :source, :tag, :start, :end, :present, :sha256, :picture_start, :kind"
    cursor = db.execute(f"insert into corrections ({_COLUMNS}) values ({values})", vars(correction))
    stored = replace(correction, id=cursor.lastrowid or 0)
    keep_examples(db, analysis, stored)
    return stored


def forget(db: Database, ids: Iterable[int]) -> None:
    """Delete the corrections with these ids."""
    db.conn.executemany("delete from corrections where id = ?", ([number] for number in ids))


def update(db: Database, correction: Correction) -> None:
    """Rewrite a stored correction. If its clock has changed, its examples move with it."""
    (old_start,) = db.execute(
        "select picture_start from corrections where id = ?", [correction.id]
    ).fetchone()
    db.execute(
        'update corrections set video = :video, source = :source, start = :start, "end" = :end,'
        " sha256 = :sha256, picture_start = :picture_start where id = :id",
        vars(correction),
    )
    if delay := (correction.picture_start or 0) - (old_start or 0):
        # The time is part of the key, so rows that were updated one by one could collide.
        sql = "select model, time, shot, directions from examples where correction = ?"
        examples = db.execute(sql, [correction.id]).fetchall()
        db.execute("delete from examples where correction = ?", [correction.id])
        db.conn.executemany(
            "insert into examples values (?, ?, ?, ?, ?)",
            ((correction.id, model, shifted(time, delay), *rest) for model, time, *rest in examples),
        )


def example_rows(keyframes: Sequence[Keyframe], start: float, end: float) -> list[int]:
    """The rows of up to `EXAMPLES_PER_CORRECTION` keyframes, spread evenly over the range."""
    rows = keyframes_within(keyframes, start, end)
    spread = np.linspace(0, len(rows) - 1, min(len(rows), EXAMPLES_PER_CORRECTION))
    return [rows[round(position)] for position in spread]


def keep_examples(db: Database, analysis: Analysis, correction: Correction) -> None:
    """Copy the correction's examples from the analysis. Those of other models stay as they are."""
    if correction.kind != "seen":
        return
    keyframes = analysis.timeline.keyframes
    for block in vectors.searchable(analysis):
        vectors.note_model(db, block)
        db.execute("delete from examples where correction = ? and model = ?", [correction.id, block.model])
        for row in example_rows(keyframes, correction.start, correction.end):
            views = directions(block.vectors[row]).tobytes()
            views += b"" if block.regions is None else block.regions[row].tobytes()
            example = [correction.id, block.model, keyframes[row].time, keyframes[row].shot, views]
            db.execute("insert or ignore into examples values (?, ?, ?, ?, ?)", example)
    for block in vectors.searchable(analysis)[:1]:
        likeness = _likeness_to_rest(block, keyframes, correction)
        db.execute("update corrections set likeness_to_rest = ? where id = ?", [likeness, correction.id])


def _likeness_to_rest(block: Block, keyframes: Sequence[Keyframe], correction: Correction) -> float | None:
    """The median cosine of the correction's examples with the keyframes outside its range."""
    examples = block.vectors[example_rows(keyframes, correction.start, correction.end)]
    rest = np.delete(block.vectors, keyframes_within(keyframes, correction.start, correction.end), axis=0)
    return float(np.median(examples @ rest.T)) if len(rest) else None
