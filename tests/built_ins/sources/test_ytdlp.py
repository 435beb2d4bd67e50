import random
from itertools import repeat

import pytest

from stand_ins import Page, Reply
from vidtag import Throttled, VidtagError

pytestmark = pytest.mark.usefixtures("loopback_only")


@pytest.fixture
def page(services):
    return f"{services.url}/watch/main"


def test_a_page_gives_its_video_title_and_tags(build, page, clip, capfd):
    video = build("source", "yt-dlp").fetch(page)
    assert (video.title, video.tags, video.url) == ("Wildlife", ("koala", "Wild Horses", "2019"), page)
    assert video.public
    assert video.path.read_bytes() == clip.read_bytes()
    assert capfd.readouterr() == ("", "")


def test_hashtags_count_when_there_are_no_tags(build, services, page, clip):
    services.pages["main"] = Page("%(id)s ../#koala", [], clip, description="At the #zoo")
    assert build("source", "yt-dlp").fetch(page).tags == ("koala", "zoo")


def test_a_video_is_fetched_again_only_if_it_has_gone_or_the_run_is_fresh(build, services, page):
    video = build("source", "yt-dlp").fetch(page)
    assert build("source", "yt-dlp").fetch(page) == video
    assert (len(services.requests["watch"]), len(services.requests["media"])) == (1, 1)
    video.path.unlink()
    assert build("source", "yt-dlp").fetch(page).path.exists()
    build("source", "yt-dlp", fresh=True).fetch(page)
    assert (len(services.requests["watch"]), len(services.requests["media"])) == (3, 3)


def test_an_interrupted_download_resumes(build, services, page, clip):
    whole = clip.read_bytes()
    services.faults["media"] = [
        Reply(whole[:2048], headers={"Content-Length": len(whole)}),
        Reply(status=403),
    ]
    with pytest.raises(VidtagError, match="cannot be fetched"):
        build("source", "yt-dlp").fetch(page)
    assert build("source", "yt-dlp").fetch(page).path.read_bytes() == whole
    assert services.requests["media"][-1].headers["Range"] in ("bytes=1024-", "bytes=2048-")


def test_one_small_stream_without_sound_is_chosen(build, services, page, clip):
    streams = {"tall": (1080, "avc1.640028"), "av1": (360, "av01.0.01M.08"), "small": (360, "avc1.4d401e")}
    sets = "".join(
        f'<Representation id="{name}" height="{height}" codecs="{codec}" bandwidth="9" mimeType="video/mp4">'
        f"<BaseURL>{services.url}/media/{name}.mp4</BaseURL></Representation>"
        for name, (height, codec) in streams.items()
    )
    sound = '<Representation id="sound" codecs="mp4a.40.2" mimeType="audio/mp4"><BaseURL>a</BaseURL>'
    manifest = f"<Period><AdaptationSet>{sets}{sound}</Representation></AdaptationSet></Period>"
    services.faults["watch"] = [Reply(f'<MPD xmlns="urn:mpeg:dash:schema:mpd:2011">{manifest}</MPD>')]
    services.pages["small"] = Page("", [], clip)
    build("source", "yt-dlp").fetch(page)
    assert [request.path for request in services.requests["media"]] == [["small.mp4"]]


@pytest.mark.parametrize(
    ("status", "site_says", "we_say"),
    [
        (403, "Private video. Sign in if you've been granted access to this video", "is private"),
        (403, "Sign in to confirm you're not a bot", "is behind a check for bots"),
        (403, "Sign in to confirm your age", "needs an account"),
        (403, "The uploader has not made this video available in your country", "is blocked in your country"),
        (403, "This live event will begin in 3 hours", "is a live stream"),
        (
            403,
            "Video unavailable. This content isn't available, try again later",
            "cannot be fetched for now",
        ),
        (404, "Not Found", "does not exist"),
        (418, "Teapot", "cannot be fetched: Unable to download webpage: HTTP Error 418: Teapot. Check"),
        (200, "OK", "holds no video"),
    ],
)
def test_each_refusal_has_its_own_message(build, services, page, status, site_says, we_say):
    services.faults["watch"] = repeat(Reply("<html></html>", status, reason=site_says))
    with pytest.raises(VidtagError) as refusal:
        build("source", "yt-dlp").fetch(page)
    assert str(refusal.value).startswith(f"{page} {we_say}")


def test_any_sites_rate_limit_is_a_throttle(build, services, page):
    services.faults["watch"] = [Reply(status=429)]
    with pytest.raises(Throttled, match="limiting your requests"):
        build("source", "yt-dlp").fetch(page)


def test_a_live_stream_is_refused_before_it_downloads(build, services):
    endless = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:7\n#EXTINF:2,\n/media/main.mp4\n"
    services.faults["live.m3u8"] = repeat(Reply(endless, headers={"Content-Type": "application/x-mpegurl"}))
    with pytest.raises(VidtagError, match="is a live stream"):
        build("source", "yt-dlp").fetch(f"{services.url}/live.m3u8")
    assert "media" not in services.requests


def test_a_playlist_is_refused_but_lists_its_members(build, services, page):
    source = build("source", "yt-dlp")
    with pytest.raises(VidtagError, match="is a playlist or channel"):
        source.fetch(f"{services.url}/playlist")
    assert source.members(f"{services.url}/playlist") == [f"{services.url}/watch/{n}" for n in services.pages]
    assert source.members(page) == [page]
    assert "media" not in services.requests


def test_a_download_past_the_limit_is_stopped(build, services, page):
    services.faults["media"] = [Reply(random.Random(0).randbytes(1_100_000))]
    with pytest.raises(VidtagError, match="is over 1 MB"):
        build("source", "yt-dlp", max_megabytes=1).fetch(page)


def test_cookies_are_passed_on_and_never_changed_or_shown(build, services, page, tmp_path, capfd, caplog):
    saved = "\ufeff127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabc\r\nbroken secret line\r\n".encode()
    (cookies := tmp_path / "cookies.txt").write_bytes(saved)
    build("source", "yt-dlp", cookies=cookies).fetch(page)
    assert services.requests["watch"][0].headers["Cookie"] == "session=abc"
    assert cookies.read_bytes() == saved
    assert "Skipped line 2" in caplog.text
    assert "secret" not in "".join(capfd.readouterr()) + caplog.text


def test_wrong_cookies_are_named(build, page, tmp_path):
    (cookies := tmp_path / "cookies.json").write_text('[{"name": "session"}]')
    with pytest.raises(VidtagError, match="Netscape format"):
        build("source", "yt-dlp", cookies=cookies).fetch(page)
    with pytest.raises(VidtagError, match="unsupported browser"):
        build("source", "yt-dlp", cookies_from_browser="mosaic").fetch(page)


def test_the_javascript_runtime_is_installed():
    from yt_dlp.utils._jsruntime import DenoJsRuntime

    assert DenoJsRuntime().info.supported
