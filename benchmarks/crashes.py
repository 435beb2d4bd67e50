"""Kill `vidtag index` at random moments, and check that the library loses nothing.

    python benchmarks/crashes.py FOLDER [--kills 20]

Every other kill waits for a write to begin, as few random moments would fall within one.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from vidtag import Library, home

TABLES = ("shots", "keyframes", "thumbnails", "results", "tags", "spans", "vectors", "regions")


def contents(library: Library) -> dict[str, list]:
    """Each video's rows in every table."""
    with closing(sqlite3.connect(library.path)) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        assert not db.execute("pragma foreign_key_check").fetchall()
        return {
            video: [
                sorted(db.execute(f"select * from {t} where video = ?", [video]), key=repr) for t in TABLES
            ]
            for (video,) in db.execute("select id from videos").fetchall()
        }


def start(library: Library, folder: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "vidtag", "index", folder, "--library", library.path]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def journal_date(library: Library) -> int | None:
    """A write begins by making or changing the journal. An earlier kill may have left an unused one."""
    with suppress(FileNotFoundError):
        return Path(f"{library.path}-journal").stat().st_mtime_ns
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    chance, folder = random.Random(0), arguments.folder
    with tempfile.TemporaryDirectory() as scratch:
        # A cache of its own that keeps nothing, so that every run decodes.
        os.environ.update(VIDTAG_MODELS=str(home("models")), VIDTAG_HOME=scratch, VIDTAG_CACHE_GB="0")
        calm, library = (Library(Path(scratch, name)) for name in ("calm.db", "killed.db"))
        first, *_ = calm.engine.source_for(str(folder)).list_members(str(folder))
        for each in (calm, library):
            each.correct(first, "Rex", 0, 1)
        started = time.monotonic()
        assert start(calm, folder).wait() == 0
        seconds, whole, corrections = time.monotonic() - started, contents(calm), library.corrections()
        kills = within_writes = 0
        while kills < arguments.kills:
            idle, process = (None, journal_date(library)), start(library, folder)
            time.sleep(chance.uniform(0, seconds / 2))
            while kills % 2 and process.poll() is None and journal_date(library) in idle:
                time.sleep(0.0005)
            time.sleep(chance.uniform(0, 0.004))
            process.kill()
            if process.wait() == 0:  # it had finished
                library.remove(folder)
                continue
            kills, within_writes = kills + 1, within_writes + (journal_date(library) not in idle)
            assert all(rows == whole[video] for video, rows in contents(library).items())
            assert library.corrections() == corrections
        assert start(library, folder).wait() == 0
        assert contents(library) == whole
        print(
            f"{kills} kills, {within_writes} within a write: nothing lost, and a rerun completed the library."
        )


if __name__ == "__main__":
    main()
