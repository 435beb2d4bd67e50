"""Downloads and related videos, through yt-dlp's real YouTube extractor."""

import logging
from itertools import pairwise, repeat

import pytest

import vidtag
from stand_in_youtube import BANNED, BOT_CHECK, PRIVATE, REMOVED, SIGNATURE, SITE
from stand_ins import Reply
from vidtag import ServiceError, Video, VidtagError
from vidtag_plugins.expanders.related import RelatedVideos
from vidtag_plugins.sources.info import video_from_info
from vidtag_plugins.sources.ytdlp import YtDlp

pytestmark = pytest.mark.usefixtures("loopback_only")

UPGRADE = 'pip install -U "yt-dlp[default,deno]"'


@pytest.fixture
def address(youtube, clip):
    return youtube.add("main", "Wildlife", ["koala", "Wild Horses"], clip)


@pytest.fixture
def cookies(tmp_path):
    """A cookie file that yt-dlp takes for a signed-in account."""
    lines = [f".youtube.com\tTRUE\t/\tTRUE\t0\t{name}\tSECRET\n" for name in ("LOGIN_INFO", "SAPISID")]
    (path := tmp_path / "cookies.txt").write_text("".join(lines))
    return path


def add_videos(youtube, clip, count):
    return [youtube.add(f"v{n}", f"Video {n}", ["koala"], clip, channel=f"Zoo {n}") for n in range(count)]


def refusal_of(address, **options):
    with pytest.raises(VidtagError) as refusal:
        YtDlp(**options).fetch(address)
    return refusal.value


def related_to(video, **options):
    return list(RelatedVideos(**options).expand(["koala"], video))


def test_a_lone_video_and_its_details_are_fetched_without_a_pause(youtube, address, clip, clock, caplog):
    video = YtDlp().fetch(address)
    assert (video.title, video.tags) == ("Wildlife", ("koala", "Wild Horses"))
    assert (video.category, video.channel, video.url) == ("Pets & Animals", "Us", address)
    assert video.path.read_bytes() == clip.read_bytes()
    assert [request.query["itag"] for request in youtube.stream_requests] == ["134"]
    assert (clock.slept, caplog.text) == (0, "")


def test_a_playlists_downloads_are_ten_seconds_apart_and_within_the_hourly_limit(youtube, clip):
    addresses = add_videos(youtube, clip, 9)
    assert YtDlp().members(f"{SITE}/playlist?list=PL0123456789") == addresses
    youtube.requests.clear()
    for address in addresses:
        YtDlp().fetch(address)
    starts = [request.time for request in youtube.requests if request.path == ["watch"]]
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 10
    requests_before_last = sum(request.time < starts[-1] for request in youtube.requests)
    assert requests_before_last / (starts[-1] - starts[0]) * 3600 <= 700


def test_a_downloads_every_request_counts_towards_the_limit(youtube, clip, monkeypatch):
    first, second = add_videos(youtube, clip, 2)
    monkeypatch.setattr("vidtag_plugins.sources.youtube.REQUEST_RATES", [vidtag.Rate(7, 3600)])
    YtDlp().fetch(first)
    assert isinstance(refusal_of(second), vidtag.Throttled)
    assert len(youtube.requests) == 7


@pytest.mark.parametrize("ban", [BANNED, ("Video unavailable", "This content isn’t available."), 429])
def test_after_a_ban_nothing_is_sent_for_an_hour(youtube, clip, clock, ban):
    cached, first, second = add_videos(youtube, clip, 3)
    YtDlp().fetch(cached)
    if ban == 429:
        youtube.faults = {name: repeat(Reply(status=429)) for name in ("watch", "tv", "next", "player")}
    else:
        youtube.refusal = ban
    error = refusal_of(first)
    assert "the site is limiting your requests. Try again in an hour." in str(error)
    assert isinstance(error, vidtag.Throttled)

    youtube.requests.clear()
    assert str(refusal_of(second)).startswith("YouTube is at its rate limit. Run again in 60 minutes")
    assert YtDlp().fetch(cached).title == "Video 0"
    assert not youtube.requests

    youtube.refusal, youtube.faults = None, {}
    clock.sleep(3600)
    assert YtDlp().fetch(first).title == "Video 1"


def test_a_throttled_playlist_is_a_ban_too(youtube):
    youtube.faults = {name: repeat(Reply(status=429)) for name in ("playlist", "resolve_url")}
    with pytest.raises(vidtag.Throttled):
        YtDlp().members(f"{SITE}/playlist?list=PL0123456789")


def test_a_guests_ban_does_not_hold_for_an_account(youtube, address, cookies):
    youtube.refusal = BANNED
    refusal_of(address)
    youtube.refusal = None
    assert YtDlp(cookies=cookies).fetch(address).title == "Wildlife"


def test_a_bot_check_stops_a_run_but_the_next_may_try_from_another_network(youtube, address):
    youtube.refusal = BOT_CHECK
    assert isinstance(refusal_of(address), vidtag.Throttled)
    youtube.refusal = None
    assert YtDlp().fetch(address).title == "Wildlife"


def test_a_removed_video_is_no_ban(youtube, address, clip):
    error = refusal_of(youtube.add("gone", "", [], clip, refusal=REMOVED))
    assert "does not exist, or was removed" in str(error)
    assert not isinstance(error, ServiceError)
    assert YtDlp().fetch(address).title == "Wildlife"


@pytest.mark.parametrize("refusal", [BOT_CHECK, PRIVATE, ("Sign in to confirm your age", "")])
def test_cookies_are_asked_for_only_if_none_were_passed(youtube, address, cookies, refusal):
    youtube.refusal = refusal
    assert "Pass your cookies" in str(refusal_of(address))
    message = str(refusal_of(address, cookies=cookies))
    assert "Pass your cookies" not in message
    assert "Your cookies were not enough" in message


def test_an_unknown_fault_gives_the_command_that_upgrades_yt_dlp(youtube, address):
    youtube.faults["videoplayback"] = repeat(Reply(status=403))
    assert str(refusal_of(address)).endswith(UPGRADE)


@pytest.mark.parametrize(
    ("details", "language"),
    [
        ({"captions": {"a.de": "", "en": ""}}, "de"),
        (
            {"sound_tracks": {"en-US": "English (US)", "de-DE": "German (DE) original", "fr": "French"}},
            "de-DE",
        ),
        ({"sound_tracks": {"de": "German", "fr": "French", "en": "English descriptive"}}, "de"),
        ({}, None),
    ],
    ids=["automatic captions", "dubbed", "default track", "unknown"],
)
def test_the_language_is_that_of_the_original_sound(youtube, clip, details, language):
    address = youtube.add("german", "Tiere", ["Koala"], clip, **details)
    assert YtDlp().fetch(address).language == language
    assert YtDlp().fetch(address).language == language  # from the cache


@pytest.mark.parametrize(
    ("info", "language"),
    [
        ({"language": None, "formats": [{"language": None}, {"language": "de"}]}, "de"),
        ({"automatic_captions": {"en": [], "de-orig": []}}, "de"),
        ({"formats": [{"language": "de"}, {"language": "fr"}]}, None),
        ({"formats": [None, {"language": "de", "language_preference": "?"}], "automatic_captions": 3}, "de"),
    ],
)
def test_an_info_file_gives_the_language_in_the_same_way(clip, info, language):
    assert video_from_info(info, "clip", clip, public=False).language == language


def test_a_german_video_asks_german_wikipedia(youtube, services, build, clip):
    services.articles["de"] = {"Koala": "Ein [[Beuteltier]]."}
    video = YtDlp().fetch(youtube.add("german", "Tiere", ["Koala"], clip, captions={"a.de": ""}))
    assert [tag.text for tag in build("expander", "wikipedia").expand(video.tags, video)] == ["Beuteltier"]


@pytest.mark.parametrize("debug", [True, False])
def test_debug_shows_yt_dlps_warnings_without_secrets(youtube, address, cookies, run, debug):
    stream = f"https://rr1.googlevideo.com/sig/{SIGNATURE}/file?sig={SIGNATURE}"
    youtube.faults["tv"] = [Reply(status=403, reason=f"Forbidden {stream} Cookie: SAPISID=SECRET")]
    youtube.refusal = REMOVED
    command = ["index", address, "--features", "correlogram", "--method", "paper"]
    outcome = run(*command, "--set", f"yt-dlp.cookies={cookies}", *["--debug"] * debug, status=1)
    line = "Unable to download webpage: HTTP Error 403: Forbidden https://rr1.googlevideo.com/..."
    assert outcome.stderr.count(f"Debug: yt-dlp: [youtube] main_______: {line}") == debug
    assert SIGNATURE not in outcome.output
    assert "SECRET" not in outcome.output
    assert logging.getLogger("vidtag").level == logging.NOTSET


def test_a_missing_javascript_runtime_is_reported_once_by_default(youtube, clip, monkeypatch, caplog):
    monkeypatch.setattr("yt_dlp.utils._jsruntime.DenoJsRuntime._info", lambda _: None)
    source = YtDlp()
    for address in add_videos(youtube, clip, 2):
        source.fetch(address)
    (warning,) = caplog.records
    assert warning.levelno == logging.WARNING
    assert warning.getMessage().endswith(UPGRADE)


def test_cookies_that_youtube_has_withdrawn_are_reported_by_default(youtube, address, cookies, caplog):
    youtube.signs_out = True
    YtDlp(cookies=cookies).fetch(address)
    assert caplog.messages == ["YouTube no longer accepts your cookies. Sign in again and use fresh ones."]


def test_a_search_reads_only_the_watch_page_of_each_related_video(youtube, clip, caplog):
    add_videos(youtube, clip, 10)
    (tag,) = related_to(Video("clip", clip))
    assert (tag.text, tag.source) == ("koala", "related videos: 6 of 6")
    assert [request.path[-1] for request in youtube.requests] == ["", "search", *["watch"] * 6]
    assert not youtube.stream_requests
    assert not caplog.text


def test_a_searchs_every_request_counts_towards_the_limit(youtube, clip, monkeypatch):
    monkeypatch.setattr("vidtag_plugins.expanders.related.REQUEST_RATES", [vidtag.Rate(5, 3600)])
    add_videos(youtube, clip, 10)
    youtube.faults["watch"] = [Reply(status=500)]  # which yt-dlp tries again
    with pytest.raises(ServiceError, match="rate limit"):
        related_to(Video("clip", clip))
    assert len(youtube.requests) == 5


@pytest.mark.parametrize("refusal", [BANNED, BOT_CHECK])
def test_a_refusal_stops_the_search_for_later_runs_too(youtube, clip, refusal):
    add_videos(youtube, clip, 6)
    youtube.refusal = refusal
    for _ in range(2):
        with pytest.raises(ServiceError, match="Run again in 60 minutes"):
            related_to(Video("clip", clip))
    assert len(youtube.requests) == 3


@pytest.mark.parametrize("form", ["www.youtube.com/watch?v={}", "youtu.be/{}?si=1", "youtube.com/shorts/{}"])
def test_a_short_is_not_its_own_related_video(youtube, clip, form):
    youtube.add("short", "Wildlife", ["koala", "ours"], clip, short=True)
    youtube.add("other", "Zoo", ["koala", "theirs"], clip, channel="Zoo", short=True)
    video = YtDlp().fetch("https://" + form.format("short______"))
    assert [tag.text for tag in related_to(video, min_channels=1)] == ["koala", "theirs"]
