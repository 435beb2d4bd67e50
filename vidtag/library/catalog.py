"""The videos in the library: where each one is, and what was found in it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlite_utils import Database

from vidtag.analysis import Analysis
from vidtag.library import corrections, vectors
from vidtag.library.overrides import corrected
from vidtag.media import Video
from vidtag.reporting import printable
from vidtag.result import Result, VideoFacts


@dataclass(frozen=True)
class Location:
    """A place where a video was found, and how it looked from outside."""

    source: str
    """An absolute path, or a URL."""
    path: str
    size: int
    modified_ns: int
    tags: tuple[str, ...]

    @classmethod
    def of(cls, video: Video) -> Location:
        stat = video.path.stat()
        return cls(video.source, str(video.path.absolute()), stat.st_size, stat.st_mtime_ns, video.tags)

    def is_vacated(self) -> bool:
        """Whether a local file is no longer there as it was."""
        try:
            stat = Path(self.path).stat()
        except OSError:
            return self.source == self.path
        return self.source == self.path and stat.st_size != self.size


@dataclass(frozen=True)
class Entry:
    """All that indexing one video yields."""

    location: Location
    result: Result
    analysis: Analysis
    sha256: str
    recipe: str


@dataclass(frozen=True)
class IndexedVideo:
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


def canonical(source: str | os.PathLike[str]) -> str:
    """A source as the library spells it: a URL as it is, and a path in full."""
    source = os.fspath(source)
    if "://" in source and not os.path.lexists(source):
        return source
    path = Path(source).expanduser() if source.startswith(("~/", "~\\")) else Path(source)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return os.path.realpath(path)
    return str(Path(os.path.realpath(path.parent), path.name))  # a link's description lies beside the link


def store(db: Database, entry: Entry, copies: Sequence[Location] = ()) -> None:
    """Put the video in the library, in place of any earlier account of it."""
    result, facts, video = entry.result, entry.result.video, entry.analysis.fingerprint
    earlier = locations(db, video)
    db.execute("delete from videos where id = ?", [video])
    row = {name: getattr(facts, name) for name in ("duration", "frame_rate", "width", "height")}
    row |= {name: _printable(getattr(facts, name)) for name in ("title", "category", "url", "timecode")}
    row |= {"partial": result.partial, "lacking": json.dumps(result.lacking)}
    row |= {"id": video, "sha256": entry.sha256, "recipe": entry.recipe}
    db.execute(f"insert into videos ({', '.join(row)}) values ({', '.join('?' * len(row))})", [*row.values()])
    shots = ((video, number, shot.start, shot.end) for number, shot in enumerate(result.shots))
    db.conn.executemany("insert into shots values (?, ?, ?, ?)", shots)
    db.execute("insert into results values (?, ?)", [video, result.to_json()])
    vectors.store(db, entry.analysis)
    for location in [*(place for place in earlier if not place.is_vacated()), entry.location, *copies]:
        place(db, video, location)
    drop_homeless(db)
    corrections.inherit(db, entry.location.source, entry.analysis)
    for correction in corrections.read(db, video):
        corrections.keep_examples(db, entry.analysis, correction)
    tabulate(db, video, result)


def place(db: Database, video: str, location: Location) -> None:
    row = [
        location.source,
        video,
        location.path,
        location.size,
        location.modified_ns,
        json.dumps(location.tags),
    ]
    db.execute("insert or replace into locations values (?, ?, ?, ?, ?, ?)", row)


def move(db: Database, video: str, location: Location, title: str, category: str | None) -> None:
    """Note a new place for a known video, and forget the places that it has left."""
    for earlier in locations(db, video):
        if earlier.is_vacated():
            db.execute("delete from locations where source = ?", [earlier.source])
    if all(earlier.source == location.source for earlier in locations(db, video)):
        sql = "update videos set title = ?, category = ifnull(?, category) where id = ?"
        db.execute(sql, [printable(title), _printable(category), video])
    place(db, video, location)


def remove(db: Database, source: str) -> list[str]:
    """Forget the place, or every place under a folder, and return them."""
    removed = [found for found, _ in under(db, source)]
    db.conn.executemany("delete from locations where source = ?", ([found] for found in removed))
    drop_homeless(db)
    return removed


def drop_homeless(db: Database) -> None:
    db.execute("delete from videos where id not in (select video from locations)")


def tabulate(db: Database, video: str, result: Result | None = None) -> None:
    """Rewrite the video's rows in `tags` and `spans` from its result and its corrections."""
    if result := result or _uncorrected(db, video):
        tags = corrected(result, corrections.read(db, video)).tags
        for table in ("tags", "spans"):
            db.execute(f"delete from {table} where video = ?", [video])
        db.conn.executemany(
            "insert into tags values (?, ?, ?, ?, ?, ?)",
            (
                (video, printable(t.tag), t.origin, t.verdict, *map(_printable, (t.core, t.reason)))
                for t in tags
            ),
        )
        db.conn.executemany(
            "insert into spans values (?, ?, ?, ?, ?, ?)",
            ((video, printable(t.tag), s.start, s.end, s.score, s.corrected) for t in tags for s in t.spans),
        )


def under(db: Database, source: str) -> list[tuple[str, str]]:
    """The source and video of the place itself, or of each place under a folder."""
    source = source.encode(errors="replace").decode()
    folder = source.rstrip(os.sep) + os.sep
    sql = "select source, video from locations where source = ? or substr(source, 1, ?) = ? order by source"
    return db.execute(sql, [source, len(folder), folder]).fetchall()


def locations(db: Database, video: str) -> list[Location]:
    sql = "select source, path, size, modified_ns, tags from locations where video = ? order by source"
    rows = db.execute(sql, [video])
    return [
        Location(source, path, size, ns, tuple(json.loads(tags))) for source, path, size, ns, tags in rows
    ]


def facts(db: Database, video: str, folders: Sequence[str] = ()) -> VideoFacts:
    """The video's facts. Of its places, one in the `folders` comes first, then one that can be reached."""
    columns = "title, category, duration, url, frame_rate, width, height, timecode"
    row = next(db.query(f"select {columns} from videos where id = ?", [video]))
    best = min(
        locations(db, video), key=lambda at: (not at.source.startswith(tuple(folders)), at.is_vacated())
    )
    return VideoFacts(source=best.source, path=best.path, fingerprint=video, **row)


def result(db: Database, video: str) -> Result | None:
    if not (stored := _uncorrected(db, video)):
        return None
    thumbnails = vectors.thumbnails(db, video, range(len(stored.keyframes)))
    return corrected(
        replace(stored, video=facts(db, video), thumbnails=thumbnails), corrections.read(db, video)
    )


def listing(db: Database) -> list[IndexedVideo]:
    videos = []
    for video, title, category, duration, complete, count in db.execute(
        "select id, title, category, duration, not partial and lacking = '[]',"
        " (select count(*) from keyframes where video = id) from videos"
    ):
        first, *others = (location.source for location in locations(db, video))
        videos.append(
            IndexedVideo(first, title, category, duration, count, bool(complete), tuple(others), video)
        )
    return sorted(videos, key=lambda video: video.source)


def _uncorrected(db: Database, video: str) -> Result | None:
    row = db.execute("select json from results where video = ?", [video]).fetchone()
    return Result.from_json(row[0], "A stored result") if row else None


def _printable(text: str | None) -> str | None:
    return text and printable(text)
