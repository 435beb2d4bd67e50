"""Opening the library. Every use of it is one transaction, so nobody ever sees half a video.

It keeps SQLite's rollback journal, not WAL: the library stays one file that is safe to copy, and can be
searched on a full disk, a read-only one or a network share.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from vidtag.library.schema import ALTERED_TABLES, APPLICATION_ID, OPTIONAL_MIGRATIONS, migrations
from vidtag.support.errors import VidtagError

WAIT_SECONDS = 120
_PAGE_BYTES = 16_384
_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some space and run again; all that was stored is safe",
    sqlite3.SQLITE_IOERR: "Check the drive and its free space, and run again",
    sqlite3.SQLITE_BUSY: "Close the other program that has it open, and run again",
    sqlite3.SQLITE_CORRUPT: "Restore a backup, or move it aside and index again",
    sqlite3.SQLITE_NOTADB: "Name a vidtag library with --library",
}


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """A steady view of the library. One that does not exist reads as empty, and is not created."""
    with _opened(path, str(path) if path.exists() else ":memory:", must_write=False) as db, db.atomic():
        yield db


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """Everything that the block writes is stored, or nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _opened(path, str(path), must_write=True) as db, _locked(db):
        yield db


@contextmanager
def _opened(path: Path, target: str, *, must_write: bool) -> Iterator[Database]:
    try:
        with closing(sqlite3.connect(target, timeout=WAIT_SECONDS)) as connection:
            db = Database(connection, execute_plugins=False)
            _bring_up_to_date(db, path, must_write)
            db.execute("pragma foreign_keys = on")
            yield db
    except sqlite3.DatabaseError as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "Check the path and permissions")
        raise VidtagError(f"Cannot use the library {path}: {error}. {remedy}.") from error


@contextmanager
def _locked(db: Database) -> Iterator[None]:
    # Two transactions that read before they write would deadlock; this way the second one waits.
    db.execute("begin immediate")
    with db.conn:
        yield


def _bring_up_to_date(db: Database, path: Path, must_write: bool) -> None:
    with db.atomic():
        if db.table_names() and db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
            raise VidtagError(f"{path} is another program's database. Name a vidtag library with --library.")
        if {migration.name for migration in migrations.applied(db)} - _known_migrations():
            raise VidtagError(f"The library {path} is from a newer vidtag. Upgrade vidtag to use it.")
        if not migrations.pending(db):
            return
        is_new = not db.table("videos").exists()
    try:
        db.execute(f"pragma page_size = {_PAGE_BYTES}")
        db.execute("pragma auto_vacuum = full")  # removing videos gives their space back
        with _locked(db):
            migrations.apply(db)
    except sqlite3.OperationalError:
        if must_write or is_new:
            raise
        _migrate_in_memory(db)


def _migrate_in_memory(db: Database) -> None:
    """Make an older library that cannot be written readable: temporary tables hide those of the same name."""
    db.execute("pragma temp_store = memory")
    for table in ALTERED_TABLES:
        db.execute(f"create temp table {table} as select * from main.{table}")
    db.execute("create index temp.videos_by_id on videos(id)")
    db.execute("create index temp.locations_by_video on locations(video)")
    for migration in migrations.pending(db):
        if migration.name not in OPTIONAL_MIGRATIONS:
            migration.fn(db)


def _known_migrations() -> set[str]:
    with Database(memory=True, execute_plugins=False) as blank:
        return {migration.name for migration in migrations.pending(blank)}
