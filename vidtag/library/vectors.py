"""Keyframes and their vectors in the library: stored as bytes, scanned whole, and read back in part."""

import json
from collections.abc import Collection as Among
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlite_utils import Database

from vidtag.core.analysis import Analysis, Timeline
from vidtag.core.arrays import Floats, directions, unit
from vidtag.core.collection import Block
from vidtag.core.geometry import Box
from vidtag.core.result import Keyframe

_FLOAT = np.dtype("<f4")
_ROWS_AT_ONCE = 256  # as float32, they stay in the processor's cache
_AMONG = "in (select value from json_each(?))"


def searchable(analysis: Analysis) -> list[Block]:
    """The blocks that the library keeps: those that directions alone describe."""
    return list(
        {block.model: block for block in analysis.blocks.values() if block.metric == "cosine"}.values()
    )


def note_model(db: Database, block: Block) -> None:
    db.execute(
        "insert into models values (?, ?, ?)"
        " on conflict (id) do update set boxes = excluded.boxes where excluded.boxes != '[]'",
        [block.model, block.vectors.shape[1], json.dumps(block.boxes)],
    )


def store(db: Database, analysis: Analysis) -> None:
    video, insert = analysis.fingerprint, db.conn.executemany
    store_keyframes(db, video, analysis.timeline.keyframes)
    for block in searchable(analysis):
        rows = directions(block.vectors)
        lengths = np.maximum(np.linalg.norm(rows.astype(np.float32), axis=1), 1).astype(_FLOAT)
        note_model(db, block)
        db.execute("insert into vectors values (?, ?, ?, ?)", [video, block.model, lengths.data, rows.data])
        if block.regions is not None:
            regions = ((video, block.model, n, row.tobytes()) for n, row in enumerate(block.regions))
            insert("insert into regions values (?, ?, ?, ?)", regions)
    insert(
        "insert into thumbnails values (?, ?, ?)", ((video, *row) for row in enumerate(analysis.thumbnails))
    )


def store_keyframes(db: Database, video: str, timeline: Sequence[Keyframe]) -> None:
    rows = ((video, n, k.time, k.start, k.end, k.shot) for n, k in enumerate(timeline))
    db.conn.executemany("insert or replace into keyframes values (?, ?, ?, ?, ?, ?)", rows)


def scan(db: Database, model: str, queries: Floats, videos: Among[str]) -> dict[str, Floats]:
    """By video, each keyframe's cosine with each of the unit `queries`: keyframes x queries."""
    cosines = {}
    columns = np.ascontiguousarray(queries.T, np.float32)
    for video, lengths, blob in db.execute(
        f"select video, lengths, directions from vectors where model = ? and video {_AMONG} order by video",
        [model, json.dumps(list(videos))],
    ):
        rows = np.frombuffer(blob, np.int8).reshape(-1, len(columns))
        parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
        products = np.concatenate([part.astype(np.float32) @ columns for part in parts])
        cosines[video] = products / np.frombuffer(lengths, _FLOAT)[:, None]
    return cosines


def keyframes(db: Database, video: str) -> tuple[Keyframe, ...]:
    rows = db.execute(
        'select time, start, "end", shot from keyframes where video = ? order by number', [video]
    )
    return tuple(Keyframe(*row) for row in rows)


def thumbnails(db: Database, video: str, numbers: Sequence[int]) -> list[bytes]:
    sql = f"select jpeg from thumbnails where video = ? and keyframe {_AMONG} order by keyframe"
    return [jpeg for (jpeg,) in db.execute(sql, [video, json.dumps(list(numbers))])]


def block(db: Database, video: str, model: str, numbers: Sequence[int]) -> Block:
    """The vectors and regions of the keyframes with these ascending `numbers`."""
    blob, dimensions, boxes = db.execute(
        "select directions, dimensions, boxes from vectors join models on model = id"
        " where video = ? and model = ?",
        [video, model],
    ).fetchone()
    whole = Block(unit(np.frombuffer(blob, np.int8).reshape(-1, dimensions)[list(numbers)]), model=model)
    where = f"video = ? and model = ? and keyframe {_AMONG}"
    sql = f"select directions from regions where {where} order by keyframe"
    stored = b"".join(part for (part,) in db.execute(sql, [video, model, json.dumps(list(numbers))]))
    if not stored:
        return whole
    regions = np.frombuffer(stored, np.int8).reshape(len(numbers), -1, dimensions)
    return replace(whole, regions=regions, boxes=boxes_in(boxes, regions.shape[1]))


def boxes_in(text: str, count: int) -> tuple[Box, ...]:
    """The first of a model's boxes. It may have gained more since the regions were stored."""
    return tuple(map(tuple, json.loads(text)[:count]))


def analysis(db: Database, video: str) -> Analysis:
    """An indexed video's keyframes, with a block for each model, named after it. Its file is not needed."""
    sql = "select duration, width, height, sha256 from videos where id = ?"
    duration, width, height, sha256 = db.execute(sql, [video]).fetchone()
    timeline = Timeline(duration, (), keyframes(db, video), width=width, height=height)
    models = [model for (model,) in db.execute("select model from vectors where video = ?", [video])]
    blocks = {model: block(db, video, model, range(len(timeline.keyframes))) for model in models}
    return Analysis(video, timeline, blocks, (), sha256)
