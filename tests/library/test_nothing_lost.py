import json
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import dask
import pytest

from vidtag import Library, Profile, VidtagError, localize
from vidtag.plugins.profiles import fitted_path

DIES_WHILE_WRITING = """
import os
from vidtag.library import catalog
store, calls = catalog.store, []
def dying(db, *arguments):
    db.execute("pragma cache_size = 1")  # so that the half-written video reaches the file
    store(db, *arguments)
    calls.append(1)
    if len(calls) == 2:
        os.kill(os.getpid(), 9)
catalog.store = dying
"""
DISK_FILLS = """
from vidtag.library import catalog
store = catalog.store
def cramped(db, entry, copies):
    if db.execute("select count(*) from videos").fetchone()[0]:
        db.execute("pragma max_page_count = 1")  # no more than it has
        entry.analysis.thumbnails[-1] += bytes(100_000)  # too much for the room within its pages
    store(db, entry, copies)
catalog.store = cramped
"""


def start(arguments, prelude=""):
    program = f"{prelude}\nfrom vidtag.commands import main\nmain()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def indexing(videos, flags, tmp_path):
    (words := tmp_path / "words.txt").write_text("red\ngreen\nblue\nyellow")
    return ["index", videos, "--vocabulary", words, *flags]


@pytest.mark.parametrize("fault", [DIES_WHILE_WRITING, DISK_FILLS], ids=["kill", "full disk"])
def test_a_fault_leaves_whole_videos_and_a_rerun_completes(
    fault, empty, videos, indexing, settings, contents, run
):
    undisturbed = Library(videos / "undisturbed.db", vocabulary=empty.settings.vocabulary, **settings)
    for library in (empty, undisturbed):
        library.correct(videos / "home/a.mp4", "Rex", 0, 2)
    undisturbed.index(videos)
    process = start(indexing, fault)
    errors = process.communicate()[1]
    assert process.returncode
    assert "Traceback" not in errors
    assert fault is DIES_WHILE_WRITING or "Free some space" in errors
    whole, left = contents(undisturbed), contents(empty)
    kept = {row[0] for row in left["videos"]}
    assert 0 < len(kept) < 3
    for table in ("shots", "keyframes", "thumbnails", "vectors", "regions", "results", "tags", "spans"):
        assert left[table] == [row for row in whole[table] if row[0] in kept]
    assert left["corrections"] == whole["corrections"]
    run(*indexing)
    assert contents(empty) == whole


def test_two_first_runs_and_searches_at_once(empty, videos, indexing, settings, contents, ranges):
    runs = [start(indexing), start(indexing)]
    while any(process.poll() is None for process in runs):
        assert set(ranges(empty.search("red"))) <= {("a.mp4", 0, 2), ("c.mp4", 2, 4)}
        time.sleep(0.05)
    assert [(process.communicate()[1].count("Error"), process.returncode) for process in runs] == [(0, 0)] * 2
    alone = Library(videos / "alone.db", vocabulary=empty.settings.vocabulary, **settings)
    alone.index(videos)
    assert contents(empty) == contents(alone)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("insert into _sqlite_migrations values (99, 'vidtag', 'from_the_future', '')", "newer vidtag"),
        ("pragma application_id = 0", "another program's"),
    ],
)
def test_a_library_that_is_not_ours_is_refused_untouched(change, message, library, videos, flags, sql, run):
    sql(library, change)
    before, video = library.path.read_bytes(), videos / "home/a.mp4"
    for arguments in (
        ["index", videos],
        ["index", "--remove", videos],
        ["search", "red"],
        ["correct", video, "red"],
    ):
        assert message in run(*arguments, *flags, status=1).stderr
    [notice] = json.loads(run("localize", video, "--json", *flags).stdout)["notices"]
    assert "corrections could not be read" in notice
    assert message in notice
    assert library.path.read_bytes() == before


@pytest.mark.parametrize("damage", ["overwritten", "cut short", "bad value", "a folder"])
def test_localize_finishes_with_a_damaged_library(damage, library, videos, settings, sql):
    library.correct(video := videos / "home/a.mp4", "red", present=False)
    if damage == "bad value":
        sql(library, "update examples set directions = x'00'")
    elif damage == "a folder":
        library.path.unlink()
        library.path.mkdir()
    else:
        library.path.write_bytes(library.path.read_bytes()[:20_000] if damage == "cut short" else b"x" * 999)
    result = localize(video, vocabulary=["red"], **settings)
    assert [(span.start, span.end) for span in result["red"].spans] == [(0, 2)]
    [notice] = result.notices
    assert "corrections could not be read" in notice
    assert str(library.path) in notice


def test_a_file_that_is_no_database_is_refused_untouched(videos):
    before = (path := videos / "home/a.mp4").read_bytes()
    with pytest.raises(VidtagError, match="not a database"):
        Library(path).videos()
    assert path.read_bytes() == before


def test_a_library_in_the_first_format_still_works(empty, ranges):
    empty.path.parent.mkdir()
    with closing(sqlite3.connect(empty.path)) as connection:
        connection.executescript(Path(__file__).with_name("first_format.sql").read_text("utf-8"))
    assert [(video.title, video.duration) for video in empty.videos()] == [("b", 4)]
    assert ranges(empty.search("yellow")) == [("b", 2, 4)]
    assert ranges(empty.search("Rex")) == [("b", 0, 2)]
    empty.correct("clip://b", "red", 3, 4)
    assert [(span.start, span.end) for span in empty.result("clip://b")["red"].spans] == [(3, 4)]


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, on loopback. Yields the address and the workers by process id."""
    with ExitStack() as stack:

        def dask(*arguments):
            private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *map(str, arguments), *private]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json")
        text = wait_for(
            lambda: file.exists() and file.read_text().rstrip().endswith("}") and file.read_text()
        )
        address = json.loads(text)["address"]
        workers = [
            dask("worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
            for _ in "12"
        ]
        yield address, {worker.pid: worker for worker in workers}


def test_a_cluster_that_loses_a_worker_builds_the_same_library(
    cluster, videos, settings, tmp_path, contents, monkeypatch, subtitle
):
    address, workers = cluster
    subtitle(videos / "home/a.mp4", "Today we meet Dijkstra.", "His door is yellow.")
    subtitle(videos / "home/b.mp4", "我们喜欢篮球。")
    (trap := tmp_path / "trap").touch()
    settings |= {"vocabulary": ["red", "green"], "options": {"colours": {"trap": trap}}, "fresh": True}
    # The workers have a data folder of their own, so they know this profile only from the client.
    monkeypatch.setenv("VIDTAG_HOME", str(tmp_path / "client"))
    fitted_path("colours").parent.mkdir(parents=True)
    Profile("colours", synonym_cosine=-0.5).write(fitted_path("colours"))
    remote, local = (Library(tmp_path / name, **settings) for name in ("remote.db", "local.db"))
    pool = ThreadPoolExecutor(1)
    outcomes = pool.submit(remote.index, videos, scheduler=address)
    pool.shutdown(wait=False)
    caught = wait_for(
        lambda: next(tmp_path.glob("*.caught"), None) or (outcomes.done() and outcomes.result())
    )
    workers[int(caught.stem)].kill()
    assert [outcome.status for outcome in outcomes.result(120)] == ["indexed"] * 3
    local.index(videos)
    assert contents(remote) == contents(local)
    assert [hit.text for hit in remote.search("Dijkstra")] == ["Today we meet Dijkstra. His door is yellow"]
    assert {
        outcome.status for outcome in Library(remote.path, **settings | {"fresh": False}).index(videos)
    } == {"unchanged"}


def test_a_cluster_stops_asking_a_site_that_throttles(cluster, videos, settings):
    folder = videos / "home"
    (folder / "throttled").touch()
    library = Library(vocabulary=["red"], options={"playlists": {"folder": folder}}, **settings)
    sources = [*(f"https://site.test/{n}" for n in range(9)), videos / "home 2"]
    outcomes = library.index(*sources, scheduler=cluster[0])
    assert sorted(outcome.status for outcome in outcomes) == ["indexed"] + ["postponed"] * 9
    assert (folder / "throttled").read_text().split() == ["https://site.test/0"]


def test_a_missing_scheduler_is_one_line(empty, videos):
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(VidtagError, match="Cannot reach a Dask scheduler"):
            empty.index(videos, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
