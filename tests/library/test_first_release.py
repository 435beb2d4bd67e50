"""What the first release stored. It wrote the files in first_release/ from the sample, kept under /videos."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import av
import pytest

from vidtag import Library, Result, localize
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash

STORED = Path(__file__).with_name("first_release")
WORDS = ["galaxy", "pagoda"]


def spans(result, tag):
    return [(span.start, span.end) for span in result[tag].spans]


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "library.db").write_bytes(gzip.decompress((STORED / "library.db.gz").read_bytes()))
    return Library(path, vocabulary=WORDS)


def test_its_library_opens_whole(old, sample, sql, ranges):
    tables = (
        "shots",
        "keyframes",
        "thumbnails",
        "vectors",
        "regions",
        "results",
        "tags",
        "spans",
        "examples",
    )
    before = [sql(old, f"select * from {table}") for table in tables]
    [video] = old.videos()
    assert (video.source, video.duration, video.fingerprint) == (
        "/videos/sample.mp4",
        24,
        fingerprint(sample),
    )
    assert [sql(old, f"select * from {table}") for table in tables] == before
    assert ranges(old.search("rocket")) == [("sample.mp4", 12, 16)]
    assert [(c.tag, c.start, c.end) for c in old.corrections()] == [("Felix", 0.5, 3.5)]
    assert spans(localize(sample, library=old.path, vocabulary=WORDS), "Felix") == [(0.5, 3.5)]
    old.index(sample)
    assert len(old.videos()) == 1
    assert spans(old.result(sample), "Felix") == [(0.5, 3.5)]


def test_its_library_gains_text_at_the_next_index(old, sample, tmp_path, caplog, subtitle):
    path = Path(shutil.copy(sample, tmp_path))
    subtitle(path, "Gagarin flew in the spring.", *(f"Here is picture number {n}." for n in range(11)))
    assert old.search("Gagarin") == []
    assert "the speech in 1 of 1 video and the on-screen text in 1 of 1 video" in caplog.text
    caplog.clear()
    assert [outcome.status for outcome in old.index(path)] == ["indexed"]
    assert [(hit.kind, hit.start) for hit in old.search("Gagarin")] == [("said", 0)]
    assert "lacks" not in caplog.text
    assert [correction.kind for correction in old.corrections()] == ["seen"]


def test_its_saved_result_opens_whole(sample, tmp_path, run):
    shutil.copy(sample, tmp_path)
    result = Result.load(saved := shutil.copy(STORED / "result.json", tmp_path))
    assert spans(result, "rocket") == [(12, 16)]
    before, after = json.loads(Path(saved).read_text()), json.loads(result.to_json())
    assert all(after[name] == before[name] for name in ("shots", "keyframes"))
    for name in ("tags", "near_misses"):
        for was, now in zip(before[name], after[name], strict=True):
            checked = [] if was["verdict"] == "filtered" else ["seen"]
            assert now == was | {
                "mentions": [],
                "possible_mentions": [],
                "checked": checked,
                "general": False,
                "usefulness": None,
                "corrections": [],
                "uncorrected_scores": None,
            }
    run("export", saved, "-o", page := tmp_path / "page.html")
    assert "data:image/" in page.read_text("utf-8")


@pytest.fixture
def late(old, sample, tmp_path):
    """The sample with its picture 2 s after its sound, in the old library as the first release saw it."""
    with av.open(sample) as source, av.open(path := tmp_path / "late.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        sound = target.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame("fltp", "mono", 8000)
        silence.planes[0].update(bytes(silence.planes[0].buffer_size))
        silence.sample_rate, silence.pts = 8000, 0
        target.mux([*sound.encode(silence), *sound.encode()])
        for packet in source.demux(video=0):
            if packet.dts is not None:
                delay = round(2 / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + delay, packet.dts + delay, stream
                target.mux(packet)
    with closing(sqlite3.connect(old.path)) as db, db:
        was, now = fingerprint(sample), fingerprint(path)
        db.execute("update videos set id = ?, sha256 = ?", [now, content_hash(path)])
        for (table,) in db.execute("select name from sqlite_master where type = 'table'").fetchall():
            if "video" in [column[1] for column in db.execute(f"pragma table_info({table})")]:
                db.execute(f"update {table} set video = ?", [now])
        db.execute("update results set json = replace(json, ?, ?)", [was, now])
        db.execute("update locations set source = ?1, path = ?1, size = ?2", [str(path), path.stat().st_size])
        db.execute("update corrections set source = ?", [str(path)])
    return path


ROUTES = {
    "index": lambda library, path: library.index(path, tags="rocket"),
    "localize": lambda library, path: localize(path, library=library.path, vocabulary=WORDS),
    "correct": lambda library, path: library.correct(path, "launch", 15, 16),
    "search": lambda library, path: library.search("rocket"),
    "result": lambda library, path: library.result(path),
}


@pytest.mark.parametrize("route", ROUTES)
def test_times_move_to_the_players_clock_once(route, old, late, sql):
    [(example, *_), *_] = sql(old, "select time from examples order by time")
    for _ in range(2):
        ROUTES[route](old, late)
        assert sql(old, "select start, end from corrections where tag = 'Felix'") == [(2.5, 5.5)]
        assert sql(old, "select start, end from spans where tag in ('Felix', 'rocket') order by 1") == [
            (2.5, 5.5),
            (14, 18),
        ]
        assert sql(old, "select duration, picture_start from videos") == [(26, 2)]
        assert sql(old, "select min(start), max(end) from keyframes") == [(2, 26)]
        assert (14, 18) in sql(old, "select start, end from shots")
        assert sql(old, "select min(time) from examples") == [(pytest.approx(example + 2),)]
    assert spans(old.result(late), "rocket") == [(14, 18)]
    assert route != "correct" or spans(old.result(late), "launch") == [(15, 16)]


@pytest.mark.parametrize("migrated", [False, True])
def test_a_read_only_library_answers_on_the_players_clock(migrated, old, late, monkeypatch, ranges, caplog):
    if migrated:
        old.videos()
    before, connect = old.path.read_bytes(), sqlite3.connect

    def read_only(target, **options):  # permissions would not stop a superuser
        if target == str(old.path):
            return connect(f"{old.path.as_uri()}?mode=ro", uri=True, **options)
        return connect(target, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    hits = old.search("rocket")
    assert ranges(hits) == [("late.mp4", 14, 18)]
    assert old.search("rocket", only="said") == []
    assert "the speech in 1 of 1 video" in caplog.text
    assert list(old.result(late).transcripts) == []
    [exported] = old.as_results(hits, "rocket")
    assert [14 <= keyframe.time < 18 for keyframe in exported.keyframes] == [True]
    assert len(exported.thumbnails) == 1
    assert spans(old.result(late), "Felix") == [(2.5, 5.5)]
    result = localize(late, library=old.path, vocabulary=WORDS)
    assert (spans(result, "Felix"), result.notices) == ([(2.5, 5.5)], ())
    assert old.path.read_bytes() == before


def test_an_old_correction_follows_a_file_that_was_saved_again(old, late):
    late.write_bytes(late.read_bytes() + bytes(8))
    old.index(late)
    assert len(old.videos()) == 1
    assert spans(old.result(late), "Felix") == [(2.5, 5.5)]
