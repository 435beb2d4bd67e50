import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import clips
from vidtag import Library

PLUGIN = Path(__file__).with_name("colours.py")
CONFIG = """
[methods.colours]
features = ["colours"]
refiner = "alike"
filters = ["rules"]
expanders = []
"""
RGB = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0)}
FOOTAGE = {
    "home/a.mp4": (["red", "green", "blue"], {"tags": ["red", "yellow", "2019"], "categories": ["Pets"]}),
    "home/b.mp4": (["green", "yellow"], {"tags": ["green"], "categories": ["Travel"]}),
    "home 2/c.mp4": (["blue", "red"], {"tags": ["blue"], "categories": ["Travel"]}),
}


def tinted(colour, seed):
    return (0.3 * clips.scene(seed) + 0.7 * np.array(RGB[colour])).astype(np.uint8)


@pytest.fixture(scope="session")
def picture_of():
    return tinted


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for number, (name, (colours, info)) in enumerate(FOOTAGE.items()):
        (path := folder / name).parent.mkdir(exist_ok=True)
        clips.write_shots(path, [tinted(colour, 10 * number + n) for n, colour in enumerate(colours)])
        path.with_suffix(".info.json").write_text(json.dumps(info))
    return folder


@pytest.fixture
def videos(originals, tmp_path):
    """A folder of three videos whose shots last two seconds and have one colour each."""
    return shutil.copytree(originals, tmp_path / "videos")


@pytest.fixture
def subtitle():
    """Writes an SRT file beside a video, with each line lasting two seconds, and returns its path."""

    def write(video, *lines, ending=".srt"):
        cues = (
            f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{line}\n"
            for n, line in enumerate(lines)
        )
        (path := video.with_suffix(ending)).write_text("\n".join(cues), "utf-8")
        return path

    return write


@pytest.fixture
def settings(tmp_path):
    (config := tmp_path / "config.toml").write_text(CONFIG)
    return {"method": "colours", "config": config, "plugins": [PLUGIN]}


@pytest.fixture
def flags(settings):
    return ["--method", "colours", "--config", str(settings["config"]), "--plugin", str(PLUGIN)]


@pytest.fixture
def empty(settings):
    return Library(vocabulary=list(RGB), **settings)


@pytest.fixture
def library(empty, videos):
    assert [outcome.status for outcome in empty.index(videos)] == ["indexed"] * 3
    return empty


@pytest.fixture
def sql():
    def query(library, statement):
        with closing(sqlite3.connect(library.path)) as connection, connection:
            return connection.execute(statement).fetchall()

    return query


@pytest.fixture
def contents(sql):
    """Every table of a sound library, without what depends on the clock or the order of arrival."""

    def read(library):
        assert sql(library, "pragma integrity_check") == [("ok",)]
        assert sql(library, "pragma foreign_key_check") == []
        # This fails unless the full-text index holds exactly the lines, so its own tables need no comparing.
        sql(library, "insert into lines_index(lines_index, rank) values ('integrity-check', 1)")
        tables = {}
        listing = "select name from sqlite_master where type = 'table' and name not glob 'lines_index*'"
        for (table,) in sql(library, listing):
            names = [row[1] for row in sql(library, f"pragma table_info({table})")]
            kept = [name for name in names if not name.endswith("_at") and (table, name) != ("lines", "id")]
            columns = ", ".join(f'"{name}"' for name in kept)
            tables[table] = sorted(sql(library, f"select {columns} from {table}"), key=repr)
        return tables

    return read


@pytest.fixture
def ranges():
    return lambda hits: sorted(
        (Path(hit.source).name, round(hit.start, 1), round(hit.end, 1)) for hit in hits
    )
