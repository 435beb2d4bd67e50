import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clips
from vidtag import VidtagError
from vidtag_plugins.sources.file import LocalFile
from vidtag_plugins.sources.info import video_from_info


def write_clip(path, **metadata):
    options = {"movflags": "use_metadata_tags"} if path.suffix == ".mov" else None
    return clips.write_video(
        path, [clips.flat((200, 0, 0))] * 2, metadata=metadata, container_options=options
    )


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "my.clip.mp4", keywords="koala; gum tree", title="Embedded")


def fetch(clip, sidecar):
    clip.with_suffix(".info.json").write_bytes(
        sidecar if type(sidecar) is bytes else json.dumps(sidecar).encode()
    )
    return LocalFile().fetch(str(clip))


def described(**info):
    return video_from_info(info, "clip.mp4", Path("clip.mp4"), public=False)


def test_claims_all_but_web_addresses():
    assert all(map(LocalFile().claims, ["clip.mp4", r"C:\clips\a.mp4", "concat:a|b", "http.mp4"]))
    assert not any(map(LocalFile().claims, ["https://example.org/v", "HTTP://example.org/v"]))


def test_the_sidecar_describes_the_video_but_does_not_make_it_public(clip):
    info = {
        "title": "Été",
        "tags": ["cheval, brun", " 馬 "],
        "categories": ["Pets & Animals"],
        "language": "fr",
    }
    video = fetch(clip, {**info, "uploader": "Haras", "webpage_url": "https://example.org/v"})
    assert (video.title, video.tags, video.category) == ("Été", ("cheval, brun", "馬"), "Pets & Animals")
    assert (video.language, video.channel, video.url) == ("fr", "Haras", "https://example.org/v")
    assert not video.public


@pytest.mark.parametrize(
    ("name", "key"), [("a.mp4", "keywords"), ("a.mkv", "KEYWORDS"), ("a.mov", "com.apple.quicktime.keywords")]
)
def test_the_containers_keywords_serve_without_a_sidecar(tmp_path, name, key):
    video = LocalFile().fetch(str(write_clip(tmp_path / name, **{key: "koala, gum tree"})))
    assert (video.title, video.tags) == ("a", ("koala", "gum tree"))


def test_the_container_supplies_what_the_sidecar_lacks(clip):
    video = fetch(clip, {"title": "Beside", "tags": None})
    assert (video.title, video.tags) == ("Beside", ("koala", "gum tree"))


def test_a_playlists_tags_are_not_the_videos(clip, caplog):
    assert fetch(clip, {"_type": "playlist", "tags": ["channel"]}).tags == ("koala", "gum tree")
    assert "playlist" in caplog.text


def test_a_sidecar_saved_on_windows(clip):
    assert fetch(clip, '\ufeff{\r\n"Tags": "café, dog"\r\n}'.encode()).tags == ("café", "dog")


@pytest.mark.parametrize(
    "sidecar", [b"", b'{"tags": ["a"', b'["a"]', b"[" * 100_000, "{}".encode("utf-16")], ids=len
)
def test_a_broken_sidecar_is_named(clip, sidecar):
    with pytest.raises(VidtagError, match=r"my\.clip\.info\.json is not"):
        fetch(clip, sidecar)


def test_hashtags_serve_only_when_there_are_no_tags():
    info = {"title": "Day #12 #koala!", "description": "#हाथी#Koala https://example.org/#top #wild_horses."}
    assert described(**info).tags == ("koala", "हाथी", "wild_horses")
    assert described(**info, tags=["dog"]).tags == ("dog",)


def test_only_a_web_address_becomes_the_url():
    assert described(webpage_url="javascript:alert(1)").url is None


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text() | st.just("\ud83d"), st.lists, max_leaves=4
)
FIELDS = st.sampled_from(["title", "tags", "description", "categories", "language", "channel", "webpage_url"])


@given(st.dictionaries(FIELDS, JSON))
def test_any_metadata_gives_text(info):
    video = described(**info)
    assert all(tag.encode() for tag in video.tags)
    assert isinstance(video.title, str)


def test_what_is_not_a_file_is_refused(tmp_path):
    for source, cause in [
        (tmp_path / "gone.mp4", "Cannot open"),
        (tmp_path, "is a folder"),
        ("", "is empty"),
    ]:
        with pytest.raises(VidtagError, match=cause):
            LocalFile().fetch(str(source))


def test_a_folders_members(tmp_path):
    with pytest.raises(VidtagError, match="no videos"):
        LocalFile().members(str(tmp_path))
    for name in ["b.MOV", "a/c.mkv", "b.info.json", "._b.MOV", ".trash/d.mp4", "e.mp4/notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    videos = [str(tmp_path / "a" / "c.mkv"), str(tmp_path / "b.MOV")]
    assert LocalFile().members(str(tmp_path)) == videos
    assert LocalFile().members(videos[0]) == videos[:1]


def test_the_sample_is_small_and_tagged(sample):
    assert sample.stat().st_size < 1_500_000
    assert "rocket" in LocalFile().fetch(str(sample)).tags
