"""Everything that vidtag could compute or fetch again, kept within a size limit.

The cache is never the reason that a run fails: what cannot be read is a miss, and what cannot be
written is not kept.
"""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database, Migrations

from vidtag.support.errors import VidtagError
from vidtag.support.files import atomic_path, home
from vidtag.support.progress import log

DEFAULT_LIMIT_GB = 5.0
_KEYS_PER_QUERY = 500
_RECENT_SECONDS = 3600
# Only such files are ever deleted, as VIDTAG_HOME may be a folder that already had a "cache".
_OWN_FILE = re.compile(r"\.?[0-9a-f]{32}\..+")

migrations = Migrations("cache")


@migrations()
def create_entries(db: Database) -> None:
    # The value follows the size and the dates, so that trimming reads those without reading it.
    columns = {"kind": str, "key": str, "size": int, "used": float, "expires": float, "value": bytes}
    # SQLite notices damage to its own structure, but not to a value: hence the checksum.
    db.table("entries").create({**columns, "checksum": int}, pk=("kind", "key"), if_not_exists=True)


def cache_key(*parts: object) -> str:
    """A short hash of the values' `repr`, which must identify them fully."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Cache:
    """The cache for one kind of data: small values in SQLite, large ones as files. Threads may share it."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, key: str, value: bytes, seconds: float | None = None) -> None:
        """Keep `value`, for at most `seconds` if given."""
        self.put_many({key: value}, seconds)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted, now = list(keys), time.time()
        found: dict[str, bytes] = {}
        with _ignoring_errors(), _database() as db:
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                chunk = wanted[start : start + _KEYS_PER_QUERY]
                where = f"kind = ? and key in ({','.join('?' * len(chunk))}) and ifnull(expires > ?, 1)"
                arguments = [self.kind, *chunk, now]
                query = f"select key, cast(value as blob), checksum, used from entries where {where}"
                rows = db.execute(query, arguments).fetchall()
                found |= {key: value for key, value, check, _ in rows if check == crc32(value or b"")}
                if any(used < now - _RECENT_SECONDS for *_, used in rows):
                    db.execute(f"update entries set used = ? where {where}", [now, *arguments])
        return found

    def put_many(self, values: Mapping[str, bytes], seconds: float | None = None) -> None:
        now = time.time()
        expires = None if seconds is None else now + seconds
        rows = [(self.kind, key, len(data), now, expires, data, crc32(data)) for key, data in values.items()]
        with _ignoring_errors(), _database() as db, db.atomic():
            db.conn.executemany("insert or replace into entries values (?, ?, ?, ?, ?, ?, ?)", rows)

    @property
    def folder(self) -> Path:
        """For large files, each named by a `cache_key` and an ending. The oldest are trimmed first."""
        return home("cache") / self.kind

    def load_arrays(self, key: str) -> dict[str, NDArray[Any]] | None:
        path = self._arrays_path(key)
        with suppress(Exception), path.open("rb") as file:  # damage raises a dozen kinds of error
            arrays = dict(np.load(file, allow_pickle=False))
            with suppress(OSError):
                os.utime(path)
            return arrays
        return None

    def save_arrays(self, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        with _ignoring_errors():
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(self._arrays_path(key)) as scratch:
                np.savez(scratch, allow_pickle=False, **arrays)

    def _arrays_path(self, key: str) -> Path:
        name = f"{key}.npz"
        return self.folder / (name if _OWN_FILE.fullmatch(name) else f"{cache_key(key)}.npz")


def size_limit() -> int:
    """The cache's limit in bytes."""
    text = os.environ.get("VIDTAG_CACHE_GB", str(DEFAULT_LIMIT_GB))
    try:
        return int(float(text) * 1e9)
    except (ValueError, OverflowError) as error:
        raise VidtagError(f"VIDTAG_CACHE_GB is {text!r}. Set it to a number, such as 5.") from error


def usage() -> dict[str, int]:
    """The bytes in use, for each kind of data."""
    sizes: dict[str, int] = {}
    with _ignoring_errors(), _database() as db:
        sizes |= dict(db.execute("select kind, sum(size) from entries group by kind").fetchall())
        for path, stat in _files():
            sizes[path.parent.name] = sizes.get(path.parent.name, 0) + stat.st_size
    return sizes


def trim() -> None:
    """Drop what has expired, then the least recently used items until the rest fits the limit."""
    bytes_left = size_limit()
    with _ignoring_errors(), _database() as db, db.atomic():
        db.execute("delete from entries where expires <= ?", [time.time()])
        files: list[tuple[float, int, Any]] = [(stat.st_mtime, stat.st_size, path) for path, stat in _files()]
        if sum(size for _, size, _ in files) + _database_path().stat().st_size <= bytes_left:
            return
        entries = db.execute("select used, size, rowid from entries").fetchall()
        newest_first = sorted(files + entries, key=lambda item: -item[0])
        for _, size, path_or_row in newest_first:
            bytes_left -= size
            if bytes_left < 0 and isinstance(path_or_row, Path):
                path_or_row.unlink(missing_ok=True)
            elif bytes_left < 0:
                db.execute("delete from entries where rowid = ?", [path_or_row])


def clear() -> None:
    for path in [*(path for path, _ in _files()), _database_path()]:
        path.unlink(missing_ok=True)


def _files() -> list[tuple[Path, os.stat_result]]:
    return [(path, path.stat()) for path in home("cache").glob("*/*") if _OWN_FILE.fullmatch(path.name)]


def _database_path() -> Path:
    return home("cache") / "cache.db"


@contextmanager
def _database() -> Iterator[Database]:
    home("cache").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(_database_path(), timeout=30)) as connection:
        db = Database(connection, execute_plugins=False)
        if migrations.pending(db):
            from filelock import FileLock

            with FileLock(home("cache") / "cache.lock"):  # two first runs may start at once
                db.execute("pragma auto_vacuum = full")
                migrations.apply(db)
        yield db


@contextmanager
def _ignoring_errors() -> Iterator[None]:
    """Log a disk or database error and go on. A corrupt database is deleted."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
        log.debug("The cache is not usable: %s", error)
        code = getattr(error, "sqlite_errorcode", None)
        if isinstance(error, UnicodeDecodeError) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                _database_path().unlink()
