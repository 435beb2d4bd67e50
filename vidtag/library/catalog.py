"""The videos in the library, and what was found in each."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.clock import on_players_clock
from vidtag.core.result import Result, VideoFacts
from vidtag.library import corrections, locations, transcripts, vectors
from vidtag.library.ids import video_id
from vidtag.library.locations import Location
from vidtag.scoring.corrections import corrected
from vidtag.support.files import fingerprint_of
from vidtag.support.text import printable


@dataclass(frozen=True)
class VideoRecord:
    """All that indexing one video yields."""

    location: Location
    result: Result
    analysis: Analysis
    recipe: str


@dataclass(frozen=True)
class IndexedVideo:
    """A video in the library, as `vidtag index --list` shows it."""

    source: str
    title: str
    category: str | None
    duration: float
    keyframes: int
    complete: bool
    """False if the file broke or a service was missed, so that the next run will redo it."""
    copies: tuple[str, ...]
    """The other places where it was found."""
    fingerprint: str
    missing: bool = False
    """Whether its file is at none of these places now."""


def store(db: Database, entry: VideoRecord, copies: Sequence[Location] = ()) -> None:
    """Put the video in the library, in place of any earlier analysis of the same file."""
    result, facts = entry.result, entry.result.video
    video = video_id(db, entry.analysis.fingerprint, entry.analysis.sha256)
    analysis = replace(entry.analysis, fingerprint=video)
    earlier = locations.read(db, video)
    db.execute("delete from videos where id = ?", [video])
    numbers = ("duration", "frame_rate", "width", "height", "picture_start")
    row = {name: getattr(facts, name) for name in numbers}
    row |= {name: _printable(getattr(facts, name)) for name in ("title", "category", "url", "timecode")}
    row |= {"partial": result.partial, "lacking": json.dumps(result.lacking)}
    row |= {"id": video, "sha256": analysis.sha256, "recipe": entry.recipe}
    db.execute(f"insert into videos ({', '.join(row)}) values ({', '.join('?' * len(row))})", [*row.values()])
    store_result(db, video, result)
    vectors.store(db, analysis)
    transcripts.store(db, video, analysis.transcripts)
    for location in earlier:
        locations.write(db, video, location)
    for location in [entry.location, *copies]:
        locations.add(db, video, location)
    for correction in corrections.read(db, video):
        corrections.keep_examples(db, analysis, correction)
    tabulate(db, video, result)


def store_result(db: Database, video: str, result: Result) -> None:
    """Write the video's rows in `results` and `shots`."""
    shots = ((video, number, shot.start, shot.end) for number, shot in enumerate(result.shots))
    db.conn.executemany("insert or replace into shots values (?, ?, ?, ?)", shots)
    db.execute("insert or replace into results values (?, ?)", [video, result.to_json()])


def move(db: Database, video: str, location: Location, title: str, category: str | None) -> None:
    """Note a new place for a known video. If that is its only place, it takes the title found there."""
    locations.add(db, video, location)
    if len(locations.read(db, video)) == 1:
        sql = "update videos set title = ?, category = ifnull(?, category) where id = ?"
        db.execute(sql, [printable(title), _printable(category), video])


def tabulate(db: Database, video: str, result: Result | None = None) -> None:
    """Rewrite the video's rows in `tags`, `spans` and `mentions` from its result and its corrections."""
    if not (result := result or uncorrected(db, video)):
        return
    for table in ("tags", "spans", "mentions"):
        db.execute(f"delete from {table} where video = ?", [video])
    for tag in corrected(result, corrections.read(db, video)).tags:
        name = printable(tag.tag)
        about = [video, name, tag.origin, tag.verdict, _printable(tag.core), _printable(tag.reason)]
        db.execute("insert into tags values (?, ?, ?, ?, ?, ?)", about)
        spans = ((video, name, s.start, s.end, s.score, s.corrected) for s in tag.spans)
        db.conn.executemany("insert into spans values (?, ?, ?, ?, ?, ?)", spans)
        mentions = ((video, name, m.kind, m.start, m.end, m.score, m.text, m.corrected) for m in tag.mentions)
        db.conn.executemany("insert into mentions values (?, ?, ?, ?, ?, ?, ?, ?)", mentions)


def facts(db: Database, video: str, folders: Sequence[str] = ()) -> VideoFacts:
    """The video's facts. Of its places, one in the `folders` comes first, then one that can be reached."""
    columns = "title, category, duration, url, frame_rate, width, height, timecode, picture_start, sha256"
    row = next(db.query(f"select {columns}, displaced_from from videos where id = ?", [video]))
    source = path = row.pop("displaced_from")
    if places := locations.read(db, video):
        best = min(places, key=lambda at: (not at.source.startswith(tuple(folders)), at.is_missing()))
        source, path = best.source, best.path
    return VideoFacts(source=source, path=path, fingerprint=fingerprint_of(video), **row)


def is_missing(db: Database, video: str, source: str) -> bool:
    """Whether the video's file cannot be found at `source` now."""
    return all(at.source != source or at.is_missing() for at in locations.read(db, video))


def result(db: Database, video: str, picture_start: float | None = None) -> Result | None:
    """The stored result under its corrections, and on the player's clock if `picture_start` is given."""
    if not (stored := uncorrected(db, video)):
        return None
    thumbnails = vectors.thumbnails(db, video, range(len(stored.keyframes)))
    stored = replace(
        stored, video=facts(db, video), thumbnails=thumbnails, transcripts=transcripts.read(db, video)
    )
    if picture_start is not None:
        stored = on_players_clock(stored, picture_start)
    return corrected(stored, corrections.read(db, video))


def listing(db: Database) -> list[IndexedVideo]:
    videos = []
    for video, title, category, duration, complete, displaced_from, count in db.execute(
        "select id, title, category, duration, not partial and lacking = '[]', displaced_from,"
        " (select count(*) from keyframes where video = id) from videos"
    ):
        places = locations.read(db, video)
        first, *others = [location.source for location in places] or [displaced_from]
        missing = all(location.is_missing() for location in places)
        state = (bool(complete), tuple(others), fingerprint_of(video), missing)
        videos.append(IndexedVideo(first, title, category, duration, count, *state))
    return sorted(videos, key=lambda video: (video.source, video.missing))


def uncorrected(db: Database, video: str) -> Result | None:
    """The result as it was stored."""
    row = db.execute("select json from results where video = ?", [video]).fetchone()
    return Result.from_json(row[0], "A stored result") if row else None


def _printable(text: str | None) -> str | None:
    return text and printable(text)
