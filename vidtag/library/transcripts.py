"""What is said and written in the indexed videos: stored line by line, with a full-text index."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from vidtag.core.result import VideoFacts
from vidtag.core.timed_text import Line, TextKind, TimedText, Transcript, Word
from vidtag.library.database import reading

LINES_RANKED = 5_000
_TRIGRAM = 3


def store(db: Database, video: str, transcripts: Sequence[Transcript]) -> None:
    for transcript in transcripts:
        text = transcript.text
        about = [
            video,
            transcript.source,
            transcript.kind,
            text.language,
            text.problem,
            json.dumps(text.scripts),
        ]
        db.execute("insert into transcripts values (?, ?, ?, ?, ?, ?)", about)
        rows = ((video, transcript.source, *_as_row(line)) for line in text.lines)
        db.conn.executemany("insert into lines values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def read(db: Database, video: str) -> list[Transcript]:
    if not _has_tables(db):
        return []
    transcripts = []
    sql = "select source, kind, language, problem, scripts from transcripts where video = ? order by rowid"
    for source, kind, language, problem, scripts in db.execute(sql, [video]).fetchall():
        rows = db.execute(
            'select start, "end", text, confidence, words, box from lines'
            " where video = ? and source = ? order by id",
            [video, source],
        )
        lines = tuple(_from_row(*row) for row in rows)
        text = TimedText(lines, language, problem, _as_tuple(scripts))
        transcripts.append(Transcript(source, kind, text))
    return transcripts


def load_transcripts(library: Path, video: VideoFacts) -> list[Transcript]:
    """Those that the library holds for a result's video, or none."""
    with reading(library) as db:
        row = db.execute("select id from videos where sha256 = ?", [video.sha256]).fetchone()
        return read(db, row[0]) if row else []


def videos_with_text(db: Database) -> set[str]:
    if not _has_tables(db):
        return set()
    sql = "select id from videos where exists (select 1 from lines where video = videos.id)"
    return {video for (video,) in db.execute(sql)}


def videos_read_in_full(db: Database, kind: TextKind) -> set[str]:
    """Those whose speech, or writing, is all in the library, even if there was none."""
    if not _has_tables(db):
        return set()
    sql = "select video from transcripts where kind = ? and problem is null"
    return {video for (video,) in db.execute(sql, [kind])}


def likeliest_videos(db: Database, words: str, among: Sequence[str]) -> list[str]:
    """The videos whose lines are most like the words, best first.

    Lines are ranked by the runs of three letters that they share with the words, so that other endings,
    another order and misspellings rank high too.
    """
    letters = _letters(words)
    if not (letters and _has_tables(db)):
        return []
    chosen = "video in (select value from json_each(?))"
    if len(letters) < _TRIGRAM:
        sql = f"select distinct video from lines where instr(letters, ?) and {chosen}"
        return [video for (video,) in db.execute(sql, [letters, json.dumps(among)])]
    trigrams = {letters[start : start + _TRIGRAM] for start in range(len(letters) - _TRIGRAM + 1)}
    query = " OR ".join(f'"{trigram}"' for trigram in sorted(trigrams))
    sql = (
        "select video from lines_index join lines on lines.id = lines_index.rowid"
        f" where lines_index match ? and {chosen} order by rank limit ?"
    )
    return list(
        dict.fromkeys(video for (video,) in db.execute(sql, [query, json.dumps(among), LINES_RANKED]))
    )


def _has_tables(db: Database) -> bool:
    """An older library lacks them for as long as it cannot be written."""
    return db.table("transcripts").exists()


def _letters(text: str) -> str:
    """The text's words as the matcher compares them, without spaces. It holds no quotation mark."""
    from vidtag.scoring.matching.words import split_words  # slow to import, and many libraries have no text

    return "".join(split_words(text))


def _as_row(line: Line) -> tuple[object, ...]:
    words = json.dumps([astuple(word) for word in line.words], ensure_ascii=False)
    return line.start, line.end, line.text, line.confidence, words, json.dumps(line.box), _letters(line.text)


def _from_row(start: float, end: float, text: str, confidence: float, words: str, box: str) -> Line:
    return Line(
        text, start, end, confidence, tuple(Word(*word) for word in json.loads(words)), _as_tuple(box)
    )


def _as_tuple(document: str) -> Any:
    """A JSON list as a tuple, and null as None."""
    value = json.loads(document)
    return None if value is None else tuple(value)
