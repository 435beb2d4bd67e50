"""A web video's sound and captions, through yt-dlp's real YouTube extractor."""

import pickle
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest

import clips
from stand_in_youtube import BANNED, SIGNATURE, YouTube
from stand_ins import Reply
from vidtag import ServiceError, Throttled, VidtagError
from vidtag.services import deadline, rate_limiter
from vidtag_plugins.sources.streams import choose_captions, choose_sound
from vidtag_plugins.sources.ytdlp import YtDlp
from vidtag_plugins.text_sources.captions import Captions


def vtt(text):
    return f"WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n{text}\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upload")
    return {
        "file": clips.write_shots(folder / "picture.mp4", [1]),
        "sound_file": clips.write_audio(folder / "sound.m4a", 2),
    }


@pytest.fixture
def sleeps(monkeypatch):
    """The rate limiter's pauses, which take no real time."""
    seconds = []
    monkeypatch.setattr(rate_limiter, "time", lambda: time.time() + sum(seconds))
    monkeypatch.setattr(deadline, "sleep", lambda pause: seconds.append(pause) or True)
    return seconds


@pytest.fixture
def youtube(monkeypatch, sleeps):
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(f"{host} was looked up"))
    youtube = YouTube(monkeypatch)
    youtube.translation_languages = ["en", "de", "fr"]
    return youtube


@pytest.fixture
def address(youtube, files):
    captions = {"en": vtt("Good day."), "a.de": vtt("guten<00:00:01.000><c> Tag</c>")}
    tracks = {"en-US": "English (US)", "de-DE": "German (DE) original"}
    return youtube.add("main", "Tiere", [], captions=captions, sound_tracks=tracks, **files)


def count(youtube, endpoint):
    return sum(request.path[-1] == endpoint for request in youtube.requests)


def test_each_part_costs_one_request_when_first_asked_for(youtube, address, files, sleeps, vidtag_home):
    video = YtDlp().fetch(address)
    assert (count(youtube, "timedtext"), len(youtube.stream_requests)) == (0, 1)
    youtube.requests.clear()
    youtube.stream_requests.clear()

    for each in (video, video, pickle.loads(pickle.dumps(YtDlp().fetch(address)))):
        assert each.fetch_sound().read_bytes() == files["sound_file"].read_bytes()
        (line,) = Captions().read(each, lambda: pytest.fail("listened")).lines
        assert [(word.text, word.start) for word in line.words] == [(" guten", 0), (" Tag", 1)]
    assert [(r.query["itag"], r.query["lang"]) for r in youtube.stream_requests] == [("139", "de-DE")]
    (request,) = youtube.requests
    assert (request.query["fmt"], request.query.get("tlang")) == ("vtt", None)
    assert not sleeps
    stored = [path for path in vidtag_home.rglob("*") if path.is_file()]
    assert not any(SIGNATURE.encode() in path.read_bytes() for path in stored)


def test_a_cached_videos_parts_share_one_extraction_among_threads(youtube, address, sleeps):
    YtDlp().fetch(address)
    video = YtDlp().fetch(address)
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda fetch: fetch(), [video.fetch_sound, video.fetch_captions] * 2))
    assert paths[:2] == paths[2:]
    assert (count(youtube, "watch"), count(youtube, "timedtext"), len(youtube.stream_requests)) == (2, 1, 2)
    assert not sleeps


def test_extracting_another_video_waits_its_turn(youtube, address, files, sleeps):
    YtDlp().fetch(address)
    YtDlp().fetch(youtube.add("other", "", [], **files))
    sleeps_before = sum(sleeps)
    YtDlp().fetch(address).fetch_sound()
    assert sum(sleeps) - sleeps_before > 5


def test_an_expired_address_is_renewed_once(youtube, address):
    video = YtDlp().fetch(address)
    youtube.faults["videoplayback"] = [Reply(status=403)]
    video.fetch_sound().unlink()
    assert count(youtube, "watch") == 2
    youtube.faults["videoplayback"] = repeat(Reply(status=403))
    with pytest.raises(VidtagError, match=r"cannot be fetched: .*403") as error:
        video.fetch_sound()
    assert count(youtube, "watch") == 3
    assert SIGNATURE not in str(error.value)


def test_what_a_video_lacks_costs_no_request(youtube, files):
    address = youtube.add("silent", "", [], has_sound=False, **files)
    first = YtDlp().fetch(address)
    youtube.requests.clear()
    for video in (first, YtDlp().fetch(address)):
        assert (video.fetch_sound(), video.fetch_captions()) == (None, None)
    assert not youtube.requests


def test_a_download_with_sound_needs_no_other(youtube, tmp_path):
    file = clips.write_shots(tmp_path / "both.mp4", [1], sound=2)
    assert YtDlp().fetch(youtube.add("both", "", [], file)).fetch_sound is None


def test_the_uploaders_captions_come_first_and_a_fresh_run_fetches_them_again(youtube, address):
    YtDlp().fetch(address).fetch_captions()
    youtube.uploads["main_______"].captions["de"] = vtt("Guten Tag!")
    assert "Guten Tag!" in YtDlp(fresh=True).fetch(address).fetch_captions().read_text()


def test_a_limit_on_captions_is_no_ban(youtube, address):
    video = YtDlp().fetch(address)
    youtube.faults["timedtext"] = [Reply(status=429), Reply(b"")]
    with pytest.raises(ServiceError, match="limiting requests for captions") as error:
        video.fetch_captions()
    assert not isinstance(error.value, Throttled)
    with pytest.raises(VidtagError):  # an empty reply is not kept
        video.fetch_captions()
    assert video.fetch_sound()
    assert "guten" in video.fetch_captions().read_text()


@pytest.mark.parametrize("cached", [True, False])
def test_a_ban_stops_every_later_request(youtube, address, cached):
    video = YtDlp().fetch(address)
    if cached:
        video, youtube.refusal = YtDlp().fetch(address), BANNED
    else:
        youtube.faults["videoplayback"] = repeat(Reply(status=429))
    with pytest.raises(Throttled):
        video.fetch_sound()
    youtube.requests.clear()
    youtube.stream_requests.clear()
    for fetch in (video.fetch_sound, video.fetch_captions):
        with pytest.raises(Throttled):
            fetch()
    assert not youtube.requests + youtube.stream_requests


@pytest.mark.parametrize(
    ("info", "chosen"),
    [
        ({"language": "en", "subtitles": ["de", "live_chat"], "automatic_captions": ["en-de", "fr"]}, None),
        ({"language": "en", "subtitles": ["en-x1Y2z3", "en-GB"], "automatic_captions": ["en-orig"]}, "en-GB"),
        ({"automatic_captions": ["en", "fr", "fr-orig"]}, "fr-orig"),
        ({"subtitles": ["en"]}, "en"),
        ({"subtitles": ["en", "de"]}, None),
    ],
)
def test_the_choice_of_captions(info, chosen):
    for field in {"subtitles", "automatic_captions"} & set(info):
        info = info | {field: {code: [{"ext": "json3"}, {"ext": "vtt", "url": code}] for code in info[field]}}
    assert (choose_captions(info) or {}).get("url") == chosen


def test_a_machine_translation_is_never_chosen():
    translated = {"ext": "vtt", "url": "https://www.youtube.com/api/timedtext?lang=en&tlang=de"}
    assert choose_captions({"language": "de", "automatic_captions": {"de": [translated]}}) is None


def test_without_a_sound_stream_the_smallest_picture_with_sound_serves():
    formats = [{"acodec": "none", "height": 144}, {"acodec": "aac", "height": 720}]
    formats.append({"acodec": "aac", "height": 240})
    assert choose_sound({"formats": formats})["height"] == 240
