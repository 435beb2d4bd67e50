"""The real services. Run `pytest -m live` before a release, with FLICKR_API_KEY set if you have a key."""

import os
from pathlib import Path

import pytest

from vidtag import Settings, Video, load_image, localize, tag_key
from vidtag.plugins.engine import Engine

pytestmark = pytest.mark.live

FLICKR_KEY = os.environ.get("FLICKR_API_KEY")  # read now, as the suite hides it from tests
ZOO = "https://www.youtube.com/watch?v=jNQXAC9IVRw"
VIDEO = Video("live", Path("live.mp4"))


def build(kind, name):
    return Engine(Settings()).build(kind, name)


@pytest.mark.parametrize("name", ["openverse", "flickr"])
def test_a_photo_source_gives_small_tagged_photos_with_credit(name, monkeypatch):
    if name == "flickr":
        monkeypatch.setenv("FLICKR_API_KEY", FLICKR_KEY or pytest.skip("FLICKR_API_KEY is not set"))
    source = build("photo-source", name)
    photos = source.search("red panda", 15)
    assert len(photos) >= 10
    assert all(photo.owner and photo.licence and photo.page for photo in photos)
    assert any("redpanda" in map(tag_key, photo.tags) for photo in photos)
    assert max(load_image(source.load(photos[0])).shape) <= 500


@pytest.mark.parametrize(
    ("tag", "sources"),
    [("koalas", {"Koala"}), ("wADDEN sEA", {"Wadden Sea"}), ("mercury", set()), ("qzxv jkqw", set())],
)
def test_wikipedia_follows_redirects_and_skips_disambiguation(tag, sources):
    found = build("expander", "wikipedia").expand([tag], VIDEO)
    assert {tag.source.removeprefix("wikipedia: ") for tag in found} == sources


def test_related_videos_share_tags():
    assert list(build("expander", "related").expand(["minecraft", "survival"], VIDEO))


def test_a_youtube_video_goes_through_the_whole_pipeline():
    result = localize(ZOO, "elephant")
    assert result.video.title == "Me at the zoo"
    assert result.tags[0].verdict == "seen"
    assert not result.lacking, result.notices
