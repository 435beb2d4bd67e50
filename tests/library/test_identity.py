"""Files that share a fingerprint, a path or a drive's absence."""

import json
import os
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

import clips
import vidtag
from vidtag import localize
from vidtag.support import hashing
from vidtag.support.files import fingerprint


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def spans(result, tag):
    return [(span.start, span.end) for found in result.tags if found.tag == tag for span in found.spans]


def saved_again(source, target):
    """Copies the packets into a file with new metadata."""
    scratch = target.with_name(f"scratch{target.suffix}")
    with av.open(source) as old, av.open(scratch, "w") as new:
        new.metadata["comment"] = "saved again"
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux(video=0):
            if packet.dts is not None:
                packet.stream = stream
                new.mux(packet)
    scratch.replace(target)


@pytest.fixture
def twins(tmp_path, picture_of):
    """Two files with one fingerprint and date. The master is red from 2 to 4 s, where the other is blue."""
    (folder := tmp_path / "twins").mkdir()
    paths = []
    for name, colour in (("master.avi", "red"), ("redacted.avi", "blue")):
        frames = [*[picture_of("green", 1)] * 4, *[picture_of(colour, 2)] * 4, *[picture_of("green", 3)] * 4]
        paths.append(path := clips.write_video(folder / name, frames, rate=2, codec="rawvideo"))
        os.truncate(path, 12_000_000)  # the samples are now too far apart to reach the difference
        os.utime(path, (1, 1))
    assert fingerprint(paths[0]) == fingerprint(paths[1])
    return paths


@pytest.mark.parametrize("together", [True, False])
def test_files_with_one_fingerprint_are_two_videos(together, empty, twins, ranges):
    for sources in [twins] if together else [twins[:1], twins[1:]]:
        assert set(statuses(empty.index(*sources))) == {"indexed"}
    assert [video.copies for video in empty.videos()] == [(), ()]
    assert ranges(empty.search("red")) == [("master.avi", 2, 4)]
    assert ranges(hits := empty.search("blue")) == [("redacted.avi", 2, 4)]
    assert empty.as_results(hits, "blue")[0].thumbnails[0] in empty.result(twins[1]).thumbnails
    assert statuses(empty.index(*twins)) == ["unchanged"] * 2


def test_they_share_no_analysis_correction_or_saved_result(empty, twins, settings, tmp_path, run):
    master, redacted = twins
    settings |= {"vocabulary": ["red"]}
    result = localize(master, **settings)
    assert spans(result, "red") == [(2, 4)]
    assert spans(localize(redacted, **settings), "red") == []
    empty.correct(redacted, "Rex", 0, 1)
    assert spans(localize(master, **settings), "Rex") == []
    empty.index(master, redacted)
    assert [spans(empty.result(path), "Rex") for path in twins] == [[], [(0, 1)]]
    vidtag.export(result, saved := tmp_path / "master.json")
    master.unlink()
    refusal = run("export", saved, "--video", redacted, "-o", tmp_path / "out.vtt", status=1)
    assert "not the video" in refusal.stderr


def test_an_edit_that_keeps_the_size_and_date_is_noticed(empty, twins):
    master, redacted = twins
    empty.index(master)
    shutil.copy2(redacted, master)
    assert statuses(empty.index(master)) == ["indexed"]
    assert empty.search("red") == []


def test_a_cached_video_is_not_hashed_again(twins, settings, monkeypatch):
    first = localize(twins[0], vocabulary=["red"], **settings)
    monkeypatch.delattr(hashing, "hashlib")
    assert localize(twins[0], vocabulary=["red"], **settings) == first


def test_another_recording_at_the_same_path_keeps_the_first(empty, tmp_path, picture_of, flags, run):
    (card := tmp_path / "card").mkdir()
    path = clips.write_shots(card / "00000.mp4", [picture_of("red", 1)])
    first = path.read_bytes()
    empty.index(card)
    empty.correct(path, "Rex", 0, 1)
    clips.write_shots(path, [picture_of("red", 2)])
    [outcome] = empty.index(card)
    assert "marked as missing" in outcome.problem
    assert [video.missing for video in empty.videos()] == [False, True]
    assert sorted(hit.missing for hit in empty.search("red", folders=card)) == [False, True]
    assert run("search", "red", *flags).stdout.count("00000.mp4 (missing)") == 1
    assert spans(empty.result(path), "Rex") == []

    path.write_bytes(first)  # the first card is back
    [outcome] = empty.index(card)
    assert (outcome.status, len(empty.videos())) == ("moved", 2)
    assert spans(empty.result(path), "Rex") == [(0, 1)]
    assert json.loads(run("index", "--prune", "--json").stdout) == [str(path)]
    assert [hit.missing for hit in empty.search("red")] == [False]
    assert spans(empty.result(path), "Rex") == [(0, 1)]


def panning(seconds):
    wide = clips.scene(5, (640, 96))
    return [wide[:, n : n + 160] for n in range(seconds * clips.RATE)]


EDITS = {
    "trimmed": lambda frames: frames[37:],
    "extended": lambda frames: frames + clips.still(clips.scene(9), 9),
    "rotated": lambda frames: [np.rot90(frame) for frame in frames],
    "darkened": lambda frames: [(0.7 * frame).astype(np.uint8) for frame in frames],
    "partly blacked out": lambda frames: frames[:50] + [clips.flat(0)] * 50 + frames[100:],
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_replaces_the_video(edit, empty, tmp_path):
    empty.index(path := clips.write_video(tmp_path / "a.mp4", panning(8)))
    clips.write_video(path, EDITS[edit](panning(8)))
    assert empty.index(path) == [vidtag.Outcome(str(path), "indexed")]
    assert [video.fingerprint for video in empty.videos()] == [fingerprint(path)]


def test_the_next_take_of_a_scene_is_no_edit(empty, tmp_path):
    empty.index(path := clips.write_video(tmp_path / "a.mp4", panning(8)[:90]))
    empty.index(clips.write_video(path, panning(8)[110:]))
    assert len(empty.videos()) == 2


def test_a_shared_title_card_does_not_make_an_edit(empty, tmp_path):
    empty.index(path := clips.write_shots(tmp_path / "export.mp4", [1, 2, 3]))
    empty.index(clips.write_shots(path, [1, 4]))
    assert len(empty.videos()) == 2


def visit():
    """A fixed camera's empty scene, which a patch then crosses."""
    frames = [frame.copy() for frame in clips.still(clips.scene(1), 12)]
    for step, frame in enumerate(frames[150:270]):
        frame[20:70, step : step + 40] = clips.scene(2)[:50, :40] // 3
    return frames


@pytest.mark.parametrize(("part", "videos"), [(slice(60, None), 1), (slice(140), 2)])
def test_a_fixed_cameras_empty_scene_does_not_make_an_edit(part, videos, empty, tmp_path):
    empty.index(path := clips.write_video(tmp_path / "a.mp4", visit()))
    empty.index(clips.write_video(path, visit()[part]))
    assert len(empty.videos()) == videos


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_unplugged_drive_is_not_forgotten(mount_point_stays, empty, videos, tmp_path):
    drive, laptop = videos / "home 2", tmp_path / "laptop"
    empty.index(drive)
    shutil.copytree(drive, laptop)
    drive.rename(tmp_path / "unplugged")
    if mount_point_stays:
        drive.mkdir()
    assert statuses(empty.index(laptop)) == ["moved"]
    assert [hit.missing for hit in empty.search("blue")] == [False]
    empty.remove(laptop)
    assert [(hit.source, hit.missing) for hit in empty.search("blue")] == [(str(drive / "c.mp4"), True)]


def test_a_renamed_folder_is_forgotten(library, videos):
    library.index((videos / "home").rename(videos / "away"))
    assert [video.copies for video in library.videos()] == [()] * 3


def test_pruning_takes_deleted_files_and_leaves_absent_drives(library, videos, run):
    (videos / "home/a.mp4").unlink()
    shutil.rmtree(videos / "home 2")
    assert library.prune(videos / "home 2") == []
    assert "--remove" in run("index", "--prune").stderr
    assert [Path(video.source).name for video in library.videos()] == ["c.mp4", "b.mp4"]


@pytest.mark.parametrize(
    "steps",
    [
        "index correct rename index save index",
        "correct rename index save index",
        "index correct rename save index",
        "index correct rename index remove save index",
        "correct rename index remove save index",
        "index correct copy save index",
        "index correct save index rename index save index",
    ],
)
def test_a_correction_follows_renames_and_saves(steps, empty, videos, settings):
    folder = videos / "home 2"
    path = folder / "c.mp4"
    actions = {
        "index": lambda: empty.index(folder),
        "correct": lambda: empty.correct(path, "Rex", 0.5, 1.5),
        "remove": lambda: empty.remove(folder),
        "copy": lambda: shutil.copy(path, folder / "backup.mp4"),
        "save": lambda: saved_again(path, path),
    }
    for step in steps.split():
        if step == "rename":
            path = path.rename(folder / "renamed.mp4")
        else:
            actions[step]()
    assert spans(empty.result(path), "Rex") == [(0.5, 1.5)]
    assert spans(localize(path, vocabulary=["red"], **settings), "Rex") == [(0.5, 1.5)]


def test_a_correction_that_an_edit_leaves_behind_is_reported(library, videos, picture_of, caplog):
    library.correct(path := videos / "home/a.mp4", "Rex", 0, 2)
    library.index(clips.write_shots(path, [picture_of("green", 1), picture_of("blue", 2)]))
    assert spans(library.result(path), "Rex") == []
    assert "1 correction" in caplog.text
