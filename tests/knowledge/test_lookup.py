import time
from itertools import chain, repeat

import numpy as np
import pytest

from stand_ins import KEY, SILENCE, Reply
from vidtag import PluginError, Settings, Video, VidtagError
from vidtag.knowledge import KnowledgeProviders
from vidtag.plugins.engine import Engine
from vidtag.services import rate_limiter
from vidtag.support import cache

pytestmark = pytest.mark.usefixtures("loopback_only")

THIRTY = [f"tag{number}" for number in range(30)]


def searched(services):
    return [request.query["q"] for request in services.requests["openverse"]]


def test_own_tags_fetch_photos_first_and_then_filtered_expansions(gather, services):
    knowledge = gather("koala", "wild horses", expanders="wikipedia")
    assert [tag.text for tag in knowledge.tags] == ["marsupial", "leaves"]
    assert searched(services) == ["koala", "wild horses", "marsupial", "leaves"]
    assert [tags[0] for tags in knowledge.collection.tags] == ["koala"] * 6 + ["wildhorses"] * 6 + [
        "marsupial"
    ] * 6
    assert list(knowledge.collection.ids) == [photo.id for photo in knowledge.photos]
    assert knowledge.lacking == ()


def test_a_photo_counts_once_and_carries_each_tag_that_found_it(gather):
    knowledge = gather("koalas", "furs", "Koalas", photos_per_tag=2)
    assert knowledge.collection.tags == [("koala", "fur", "koalas", "furs")] * 2
    assert len(set(knowledge.collection.owners)) == 2


def test_a_second_run_makes_no_request_and_knows_the_same(gather, services):
    settings = {"expanders": "wikipedia", "features": "correlogram,top-sift"}
    first = gather("koala", **settings)
    services.requests.clear()
    second = gather("koala", **settings)
    assert not services.requests
    assert (second.collection.digest(), second.photos) == (first.collection.digest(), first.photos)


def test_a_fresh_run_asks_again(gather, services):
    gather("koala")
    gather("koala", fresh=True)
    assert (len(services.requests["openverse"]), len(services.requests["images"])) == (2, 12)


@pytest.mark.usefixtures("flickr_key")
def test_flickrs_photos_are_kept_for_a_day_with_its_notice_and_without_the_key(
    gather, vidtag_home, monkeypatch
):
    assert "not endorsed or certified by SmugMug, Inc." in gather("koala").notices[0]
    assert KEY.encode() not in (vidtag_home / "cache" / "cache.db").read_bytes()
    assert any(kind.startswith("photo") for kind in cache.usage())
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    cache.trim()
    assert not any(kind.startswith("photo") for kind in cache.usage())


def test_a_run_cut_short_keeps_what_came_and_the_next_fetches_only_the_rest(gather, services):
    services.faults["images"] = chain([None] * 3, repeat(Reply(status=503)))
    knowledge = gather("koala", "wild horses")
    assert (len(knowledge.collection), knowledge.lacking) == (3, ("openverse",))
    assert knowledge.notices[0] == "Flickr's image server is down (HTTP 503). Try again later."
    services.faults.clear()
    services.requests.clear()
    assert len(gather("koala", "wild horses").collection) == 12
    assert {name: len(requests) for name, requests in services.requests.items()} == {"images": 9}


def test_a_service_that_is_down_is_dropped_but_its_cached_answers_serve(gather, services):
    gather("koala")
    services.faults["openverse"] = repeat(Reply(status=502))
    knowledge = gather("wild horses", "marsupial", "koala")
    assert (len(knowledge.collection), knowledge.lacking) == (6, ("openverse",))
    assert searched(services) == ["koala", *["wild horses"] * 3]


@pytest.mark.parametrize("status", [403, 500])
@pytest.mark.parametrize("numbers", [[0], [5], [0, 1, 2, 3, 4], [1, 2, 3, 4, 5]])
def test_photos_that_alone_cannot_be_fetched_do_not_make_the_service_lacking(
    gather, services, numbers, status
):
    services.photo_statuses = {f"koala {number}.jpg": status for number in numbers}
    for _ in range(2):
        services.requests.clear()
        knowledge = gather("koala")
        assert (len(knowledge.collection), knowledge.lacking) == (6 - len(numbers), ())
    assert not services.requests


def test_a_private_photo_is_recognised_when_all_the_others_are_cached(gather, services):
    gather("koala", photos_per_tag=5)
    services.photo_statuses = {"koala 5.jpg": 403}
    knowledge = gather("koala")
    assert (len(knowledge.collection), knowledge.lacking) == (5, ())


def test_a_videos_only_photo_may_be_private(gather, services):
    services.photo_statuses = {"koala 0.jpg": 403}
    knowledge = gather("koala", photos_per_tag=1)
    assert (len(knowledge.collection), knowledge.lacking) == (0, ())


@pytest.mark.parametrize("served", [0, 3, 11])
def test_an_image_host_that_refuses_every_photo_is_lacking_and_none_is_forgotten(gather, services, served):
    services.faults["images"] = chain([None] * served, repeat(Reply(status=403)))
    knowledge = gather("koala", "wild horses")
    assert (len(knowledge.collection), knowledge.lacking) == (served, ("openverse",))
    assert "refused the request (HTTP 403)" in knowledge.notices[0]
    services.faults.clear()
    assert len(gather("koala", "wild horses").collection) == 12


def test_a_throttling_image_host_is_left_alone(gather, services):
    services.faults["images"] = [Reply("<html>Too many</html>", 429)]
    gather("koala", photos_per_tag=1)
    knowledge = gather("koala", "wild horses")
    assert "Run again in 60 minutes" in knowledge.notices[0]
    assert len(services.requests["images"]) == 1


def test_silent_services_are_abandoned_after_the_wait(gather, services, photos):
    services.faults["wikipedia"] = [SILENCE]
    knowledge = gather("koala", expanders="wikipedia", photos=photos, wait=0)
    assert (len(knowledge.collection), knowledge.lacking) == (6, ("wikipedia",))
    assert "had not finished after 0 s. Run again to get the rest, or raise --wait." in knowledge.notices[0]


def test_a_method_that_needs_photos_waits_for_them(gather, services):
    services.faults["openverse"] = [Reply(status=429, headers={"Retry-After": "1"})]
    assert len(gather("koala", needs_photos=True, wait=0).collection) == 6


def test_thirty_tags_keep_to_openverses_real_limit_and_a_later_run_gets_the_rest(
    gather, services, monkeypatch
):
    for _ in range(2):
        knowledge = gather(*THIRTY)
        assert searched(services) == THIRTY[:20]
        assert knowledge.notices[0].startswith("Openverse is at its rate limit. Run again in")
        assert set(THIRTY) & set(knowledge.collection.tags[0])
    for request in services.requests["openverse"]:
        request.time -= 62
    monkeypatch.setattr(rate_limiter, "time", lambda: time.time() + 62)
    assert gather(*THIRTY).lacking == ()
    assert searched(services) == THIRTY
    assert {request.status for request in services.requests["openverse"]} == {200}


def test_added_tags_never_push_a_run_past_openverses_limit(gather, services):
    knowledge = gather("koala", *THIRTY[:18], expanders="wikipedia")
    assert (searched(services)[19:], knowledge.lacking) == (["marsupial"], ())


def test_thirty_tags_keep_to_wikipedias_ten_requests_a_minute(gather, services, photos):
    services.articles["en"] |= {tag.upper(): "A [[label]]." for tag in THIRTY}
    knowledge = gather(*THIRTY, expanders="wikipedia", photos=photos)
    assert ([tag.text for tag in knowledge.tags], knowledge.lacking) == (["label"], ())
    assert len(services.requests["wikipedia"]) <= 10


@pytest.mark.usefixtures("flickr_key")
def test_one_video_makes_at_most_fifty_searches(gather, services):
    words = [
        f"{colour} {thing}" for colour in ("red", "blue", "green") for thing in ("car", "door", "hat", "bird")
    ]
    services.articles["en"]["Koala"] = " ".join(f"[[{word}]]" for word in words)
    tags = ["koala", *(f"tag:{number}" for number in range(99))]
    knowledge = gather(*tags, expanders="wikipedia", options={"wikipedia": {"per_tag": 99}})
    assert len(services.requests["flickr"]) == 50
    assert "Only the first 40 tags fetched photos" in knowledge.notices[0]


def test_fetching_starts_before_the_video_is_decoded(services, clip):
    gatherer = KnowledgeProviders(Engine(Settings(features="correlogram", expanders="")), needs_photos=False)
    with gatherer.start(Video("clip", clip, public=True), ["koala"]):
        for _ in range(3000):
            if len(services.requests["images"]) == 6:
                break
            time.sleep(0.01)
        assert len(services.requests["images"]) == 6


@pytest.mark.parametrize(
    ("public", "online", "asked"),
    [(True, None, True), (True, False, False), (False, None, False), (False, True, True)],
)
def test_tags_leave_the_machine_only_if_public_or_allowed(gather, services, public, online, asked):
    gather("koala", public=public, online=online, expanders="wikipedia")
    assert set(services.requests) == ({"wikipedia", "openverse", "images"} if asked else set())


def test_a_service_chosen_for_a_local_file_is_not_dropped_in_silence(gather, caplog):
    gather("koala", public=False, photo_source="openverse")
    assert "Add --online" in caplog.text


@pytest.mark.parametrize(
    ("tags", "settings", "remedy"),
    [
        (["koala"], {"online": False}, "Add --photos FOLDER, or --online"),
        (["koala"], {"public": False}, "Add --photos FOLDER, or --online"),
        ([], {}, "Add --tags"),
        (["unicorn"], {}, "None was found for these tags"),
        (["koala"], {"photo_source": "flickr"}, "Flickr refused the key"),
    ],
)
def test_a_method_that_needs_photos_fails_without_them(gather, monkeypatch, tags, settings, remedy):
    if "photo_source" in settings:
        monkeypatch.setenv("FLICKR_API_KEY", "wrong")
    with pytest.raises(VidtagError, match=f"^This method needs photos.*{remedy}"):
        gather(*tags, needs_photos=True, **settings)


@pytest.mark.parametrize(
    "settings",
    [{"wait": -1}, {"wait": np.nan}, {"photos_per_tag": 0}, {"photos": ".", "photo_source": "openverse"}],
)
def test_wrong_settings_are_refused_at_once(settings):
    with pytest.raises(VidtagError, match=r"Give|Leave one out"):
        KnowledgeProviders(Engine(Settings(**settings)), needs_photos=False)


def test_a_plugins_bug_in_the_background_reaches_the_run(gather, tmp_path):
    (plugin := tmp_path / "buggy.py").write_text(
        "from vidtag import hookimpl\n"
        "class Buggy:\n"
        "    def expand(self, tags, video): return ['only text']\n"
        "@hookimpl\n"
        "def vidtag_expanders(): return {'buggy': Buggy}\n"
    )
    with pytest.raises(PluginError, match=r"buggy.* not a Tag"):
        gather("koala", expanders="buggy", plugins=[plugin])
