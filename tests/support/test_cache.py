import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vidtag import Cache, cache_key
from vidtag.support import cache


def test_values_are_kept_by_kind_until_they_expire():
    Cache("a").put("kept", b"1")
    Cache("a").put("expired", b"2", seconds=-1)
    assert Cache("a").get_many(["kept", "expired", "absent"]) == {"kept": b"1"}
    assert Cache("b").get("kept") is None


def test_a_corrupt_cache_is_a_miss_and_then_heals(vidtag_home):
    store = Cache("a")
    store.put("key", b"1")
    store.save_arrays("key", {"x": np.arange(1000)})
    (vidtag_home / "cache" / "cache.db").write_bytes(b"not a database" * 500)
    os.truncate(*store.folder.iterdir(), 300)
    assert store.get("key") is None
    assert store.load_arrays("key") is None
    store.put("key", b"2")
    assert store.get("key") == b"2"


def test_a_value_that_changed_on_disk_is_a_miss(vidtag_home):
    Cache("a").put_many({"hit": b"precious", "spared": b"1"})
    database = vidtag_home / "cache" / "cache.db"
    database.write_bytes(database.read_bytes().replace(b"precious", b"previous"))
    assert Cache("a").get_many(["hit", "spared"]) == {"spared": b"1"}


def test_a_home_that_cannot_be_written_only_loses_the_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VIDTAG_HOME", str(tmp_path / "file" / "home"))
    Cache("a").put("key", b"1")
    Cache("a").save_arrays("key", {"x": np.arange(3)})
    assert Cache("a").get("key") is None


def test_first_uses_at_once_all_keep_their_values():
    keys = [str(n) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: Cache("a").put(key, key.encode()), keys))
    assert Cache("a").get_many(keys) == {key: key.encode() for key in keys}


def test_trimming_drops_the_least_recently_used(monkeypatch):
    store = Cache("a")
    for age, key in enumerate(["new", "middle", "old"]):
        store.save_arrays(cache_key(key), {"x": np.zeros(100_000, np.uint8)})
        os.utime(store.folder / f"{cache_key(key)}.npz", (0, 1_000_000 - age))
    store.put("row", b"1")
    monkeypatch.setenv("VIDTAG_CACHE_GB", "0.00025")
    cache.trim()
    assert {path.stem for path in store.folder.iterdir()} == {cache_key("new"), cache_key("middle")}
    assert store.get("row") == b"1"


def test_the_command_shows_and_clears_only_the_cache(run, vidtag_home):
    Cache("a").put("key", b"12345")
    (vidtag_home / "data").mkdir()
    assert json.loads(run("cache", "--json").stdout)["bytes"] == {"a": 5}
    assert json.loads(run("cache", "--clear", "--json").stdout)["bytes"] == {}
    assert (vidtag_home / "data").exists()


def test_a_folder_that_was_already_called_cache_loses_nothing(run, vidtag_home, monkeypatch):
    theirs = vidtag_home / "cache" / "videos" / "wedding.mp4"
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(b"the only copy")
    Cache("videos").save_arrays("key", {"x": np.arange(3)})
    monkeypatch.setenv("VIDTAG_CACHE_GB", "0")
    cache.trim()
    run("cache", "--clear")
    assert list(theirs.parent.iterdir()) == [theirs]
