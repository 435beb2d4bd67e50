"""Which photo source a run gets."""

import pytest

from vidtag import Settings, VidtagError
from vidtag.knowledge.photo_sources import build_photo_source
from vidtag.plugins.engine import Engine


def chosen(**settings):
    return build_photo_source(Engine(Settings(**settings))).plugin_info.name


@pytest.mark.parametrize(("key", "name"), [("", "openverse"), (" ", "openverse"), ("a key", "flickr")])
def test_the_first_available_service_is_the_default(monkeypatch, key, name):
    monkeypatch.setenv("FLICKR_API_KEY", key)
    assert chosen() == name
    assert chosen(photo_source="openverse") == "openverse"


def test_a_folder_goes_with_no_other_source(shapes):
    assert chosen(photos=shapes / "photos") == "folder"
    with pytest.raises(VidtagError, match="Both --photos"):
        chosen(photos=shapes / "photos", photo_source="openverse")
