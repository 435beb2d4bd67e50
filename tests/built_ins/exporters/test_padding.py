import av
import pytest

from clips import scene, still, write_video
from results import made_up

CUTS = [0, 0.4, 2, 3, 3.6, 4, 5.8, 6]
KOALA = [1, 0, 1, 0, 1, 0, 1]
"""With 0.4 s more, the first and last reach the ends of the video, and the middle two meet."""


@pytest.fixture
def saved(tmp_path):
    video = write_video(tmp_path / "v.mp4", still(scene(1), 6))
    path = tmp_path / "result.json"
    path.write_text(made_up(CUTS, {"koala": KOALA}, path=str(video), frame_rate=25).to_json())
    return path


def frame_count(path):
    with av.open(str(path)) as file:
        return sum(1 for _ in file.decode(video=0))


def test_padded_clips_stay_in_the_video_and_join_where_they_meet(run, saved, tmp_path):
    run("export", saved, "--pad", 0.4, "-o", f"clips:{tmp_path / 'clips'}")
    clips = {path.name: frame_count(path) for path in (tmp_path / "clips").iterdir()}
    assert clips == {"koala_v_0m00.0s.mp4": 20, "koala_v_0m01.6s.mp4": 70, "koala_v_0m05.4s.mp4": 15}


def test_a_padded_timeline_is_cut_and_its_markers_keep_their_times(run, saved, tmp_path):
    otio = pytest.importorskip("opentimelineio")
    run("export", saved, "--pad", 0.4, "-o", tmp_path / "x.otio")
    clips = otio.adapters.read_from_file(str(tmp_path / "x.otio")).video_tracks()[0].find_clips()
    ranges = [(clip.source_range.start_time.value, clip.source_range.duration.value) for clip in clips]
    assert ranges == [(0, 20), (40, 70), (135, 15)]
    assert [marker.marked_range.start_time.value for marker in clips[1].markers] == [50, 90]


@pytest.mark.parametrize(
    ("seconds", "name", "words"), [(1, "x.csv", "is for clips"), ("nan", "x.mp4", "pad must be")]
)
def test_padding_that_cannot_be_used_is_refused(seconds, name, words, run, saved, tmp_path):
    assert words in run("export", saved, "--pad", seconds, "-o", tmp_path / name, status=1).output
    assert not (tmp_path / name).exists()
