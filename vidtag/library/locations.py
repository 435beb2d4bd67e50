"""The `locations` table: the paths and URLs of each indexed video, and which of them are missing."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from vidtag.core.media import Video

_COLUMNS = "source, path, size, modified_ns, tags, changed_ns, inode"


@dataclass(frozen=True)
class Location:
    """A path or URL at which a video was found. Equal locations hold the same, unchanged file."""

    source: str
    """An absolute path, or a URL."""
    path: str
    size: int
    modified_ns: int
    tags: tuple[str, ...]
    changed_ns: int | None = None
    """The file's change time, which moves even if an edit keeps the modification date."""
    inode: str | None = field(default=None, compare=False)
    """The device and inode numbers, as "device:inode". They may differ each time a drive is mounted."""

    @classmethod
    def of(cls, video: Video) -> Location:
        stat, path = video.path.stat(), str(video.path.absolute())
        inode = f"{stat.st_dev}:{stat.st_ino}"
        return cls(video.source, path, stat.st_size, stat.st_mtime_ns, video.tags, stat.st_ctime_ns, inode)

    @property
    def is_local(self) -> bool:
        return self.source == self.path

    def is_missing(self) -> bool:
        """Whether a local file cannot be found as it was: it is deleted, replaced or on an absent drive."""
        try:
            return self.is_local and Path(self.path).stat().st_size != self.size
        except OSError:
            return self.is_local

    def is_deleted(self) -> bool:
        """Whether a local file is gone from a folder that is still there, so no absent drive explains it."""
        folder = Path(self.path).parent
        if not self.is_local or os.path.lexists(self.path):
            return False
        try:
            # An empty folder on another device is the mount point of a drive that is not plugged in.
            return any(folder.iterdir()) or (self.inode or "").startswith(f"{folder.stat().st_dev}:")
        except OSError:
            return False

    def has_moved_to(self, other: Location) -> bool:
        """Whether the file has left this place, given that its video is now found at `other`."""
        if not self.is_missing():
            return False
        if (self.inode, self.modified_ns) == (other.inode, other.modified_ns):  # renamed, or its folder was
            return True
        try:
            return any(Path(self.path).parent.iterdir())
        except OSError:  # its drive may be unplugged
            return False


def canonical(source: str | os.PathLike[str]) -> str:
    """The form in which the library stores a source: a URL as it is, and a path made absolute."""
    source = os.fspath(source)
    if "://" in source and not os.path.lexists(source):
        return source
    path = Path(source).expanduser() if source.startswith(("~/", "~\\")) else Path(source)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return os.path.realpath(path)
    return str(Path(os.path.realpath(path.parent), path.name))  # a link's description lies beside the link


def read(db: Database, video: str) -> list[Location]:
    """The video's locations. It has none if another recording replaced it at its last one."""
    rows = db.execute(f"select {_COLUMNS} from locations where video = ? order by source", [video])
    return [
        Location(source, path, size, modified_ns, tuple(json.loads(tags)), changed_ns, inode)
        for source, path, size, modified_ns, tags, changed_ns, inode in rows
    ]


def under(db: Database, source: str) -> list[tuple[str, str]]:
    """The source and id of each video at `source`, or in that folder. Displaced videos come first."""
    source = source.encode(errors="replace").decode()
    folder = source.rstrip(os.sep) + os.sep
    places = (
        "select source, video, 1 as current from locations"
        " union all select displaced_from, id, 0 from videos where displaced_from is not null"
    )
    where = "source = ? or substr(source, 1, ?) = ?"
    sql = f"select source, video from ({places}) where {where} order by current, source"
    return db.execute(sql, [source, len(folder), folder]).fetchall()


def displaced(db: Database) -> dict[str, str]:
    """By id, the last path of each video whose file was overwritten by another recording."""
    return dict(db.execute("select id, displaced_from from videos where displaced_from is not null"))


def add(db: Database, video: str, location: Location) -> None:
    """Store that the video is at `location`, and delete the locations that it has moved from.

    Another video that was there, and nowhere else, stays in the library as displaced.
    """
    source = location.source
    for earlier in read(db, video):
        if earlier.source != source and earlier.has_moved_to(location):
            db.execute("delete from locations where source = ?", [earlier.source])
            sql = "update corrections set source = ? where video = ? and source = ?"
            db.execute(sql, [source, video, earlier.source])
    previous_video = db.execute("select video from locations where source = ?", [source]).fetchone()
    write(db, video, location)
    if previous_video and not read(db, previous_video[0]):
        db.execute("update videos set displaced_from = ? where id = ?", [source, previous_video[0]])
    db.execute("update videos set displaced_from = null where id = ?", [video])


def write(db: Database, video: str, location: Location) -> None:
    """Store one row of `locations`, and change nothing else."""
    row = vars(location) | {"video": video, "tags": json.dumps(location.tags)}
    values = ", ".join(f":{name}" for name in row)
    db.execute(f"insert or replace into locations ({', '.join(row)}) values ({values})", row)


def remove(db: Database, places: list[tuple[str, str]]) -> list[str]:
    """Delete these (source, video) pairs, and the videos left with no location. Returns the sources."""
    for source, video in places:
        db.execute("delete from locations where source = ? and video = ?", [source, video])
        if not read(db, video):
            db.execute("delete from videos where id = ?", [video])
            # From now on, only the path links the corrections to the file if it is saved again.
            db.execute("update corrections set source = ? where video = ?", [source, video])
    return list(dict.fromkeys(source for source, _ in places))


def find_missing(db: Database) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The sources and ids of the deleted or displaced videos, and of those whose folder is absent."""
    gone = [(source, video) for video, source in displaced(db).items()]
    unreachable = []
    for (video,) in db.execute("select id from videos").fetchall():
        for location in read(db, video):
            if location.is_deleted():
                gone.append((location.source, video))
            elif location.is_local and not os.path.lexists(location.path):
                unreachable.append((location.source, video))
    return sorted(gone), sorted(unreachable)
