import socket
import time

import pytest
from PIL import Image

import clips
from stand_in_youtube import YouTube
from stand_ins import KEY, Page, StandIns
from vidtag import Settings, Video
from vidtag.engine import Engine
from vidtag.knowledge import Gatherer
from vidtag.services import pace, patience, service

SUBJECTS = {"koala": 1, "wild horses": 2, "marsupial": 3, "eucalyptus": 4}
"""The scene that each tag's photos show."""
PHOTOS_EACH = 6
KOALA = """{{Infobox|range=[[Australia]]}}
The '''koala''' is a [[marsupial]] that eats [[leaf|leaves]].<ref>[[Nature]]</ref> In [[1798]]
== Diet ==
[[Poison]]"""


@pytest.fixture(autouse=True)
def loopback_only(request, monkeypatch):
    """A test that looks up any other host fails, before it has sent anything."""
    look_up, strangers = socket.getaddrinfo, []

    def guarded(host, *rest, **keywords):
        if host != "127.0.0.1":
            strangers.append(host)
            raise socket.gaierror(socket.EAI_NONAME, "Tests stay on loopback")
        return look_up(host, *rest, **keywords)

    if not request.node.get_closest_marker("live"):
        monkeypatch.setattr(socket, "getaddrinfo", guarded)
        monkeypatch.setattr(service, "RETRY_PAUSES", (0.01, 0.01))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("VIDTAG_CONTACT", raising=False)
    yield
    assert not strangers


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    rows = ["file,tags,owner"]
    for tag, seed in SUBJECTS.items():
        for number in range(PHOTOS_EACH):
            name = f"{tag} {number}.jpg"
            Image.fromarray(clips.scene(seed)[number:, number:]).save(folder / name)
            rows.append(f'{name},"{tag},{"fur" if seed == 1 else "outdoors"}",owner{seed}{number}')
    rows += [f"{name},tag{number},someone" for number in range(30)]
    (folder / "tags.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Two seconds of what the koala photos show, then two of the horses."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    clips.write_shots(path, [SUBJECTS["koala"], SUBJECTS["wild horses"]], seconds=2)
    return path


@pytest.fixture
def services(photos, clip, vidtag_home):
    """The stand-ins, with every address in the user's config file pointing at them."""
    with StandIns(photos) as services:
        services.articles["en"] = {"Koala": KOALA}
        services.pages = {
            "main": Page("Wildlife", ["koala", "Wild Horses", "2019"], clip, channel="Us"),
            "one": Page("One", ["koala", "Eucalyptus", "zoo one"], clip, channel="Zoo One"),
            "two": Page("Two", ["eucalyptus", "koala"], clip, channel="Zoo Two"),
        }
        (vidtag_home / "config").mkdir()
        (vidtag_home / "config" / "config.toml").write_text(services.config(), encoding="utf-8")
        yield services


class Clock:
    """Time for the rate limiter. It goes on by a millisecond at each reading, and a sleep returns at once."""

    def __init__(self):
        self.now = time.time()
        self.slept = 0

    def time(self):
        self.now += 0.001
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.slept += seconds
        return True


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(pace, "time", clock.time)
    monkeypatch.setattr(patience, "sleep", clock.sleep)
    return clock


@pytest.fixture
def youtube(monkeypatch, clock):
    """Answers what yt-dlp sends to YouTube. The pauses between downloads take no real time."""
    return YouTube(monkeypatch)


@pytest.fixture
def flickr_key(monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", KEY)


@pytest.fixture
def build(services):
    """Builds a plugin as a new run would."""

    def plugin(kind, name, fresh=False, **options):
        return Engine(Settings(fresh=fresh, options={name: options})).build(kind, name)

    return plugin


@pytest.fixture
def gather(services, clip):
    """What a new run learns about these tags, with a quick feature and no decoding."""

    def knowledge(*tags, needs_photos=False, public=True, **settings):
        quick = {"features": "correlogram", "filters": "rules", "expanders": ""}
        gatherer = Gatherer(Engine(Settings(**quick | settings)), needs_photos)
        with gatherer.start(Video("clip", clip, tags=tags, public=public), tags) as gathering:
            return gathering.finish()

    return knowledge
