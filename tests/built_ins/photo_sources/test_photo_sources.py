import io
import logging
import shutil

import pytest
from PIL import Image

from stand_ins import KEY, Reply, flickr_error
from vidtag import Photo, ServiceError, VidtagError, load_image
from vidtag_plugins.photo_sources.hosted import ImageHosts, search_words

pytestmark = pytest.mark.usefixtures("loopback_only", "flickr_key")


def test_flickr_gives_photos_with_tags_and_credit(build, services):
    flickr = build("photo-source", "flickr")
    first, _ = flickr.search("Wild Horses", 2)
    assert (first.tags, first.owner, first.licence) == (("wildhorses", "outdoors"), "owner20", "CC BY 2.0")
    assert first.page.startswith("https://www.flickr.com/photos/owner20/")
    assert load_image(flickr.load(first)).ndim == 3
    assert services.requests["flickr"][0].query["sort"] == "relevance"


def test_openverse_gives_small_photos_with_only_peoples_tags(build):
    openverse = build("photo-source", "openverse")
    first, *_ = openverse.search("koala", 50)
    assert (first.tags, first.author, first.licence) == (("koala", "fur"), "owner10", "CC BY-SA 2.0")
    assert first.location.endswith("_n.jpg")
    assert first.id == build("photo-source", "flickr").search("koala", 1)[0].id


def test_flickr_rows_may_lack_sizes_and_change_type(build, services):
    row = {"id": 7, "owner": "1@N01", "license": 0, "title": 1984, "tags": "église geo:locality=warsy"}
    rows = [row | {"url_s": f"{services.url}/images/1/7_a_m.jpg"}, row]
    services.faults["flickr"] = [Reply({"stat": "ok", "photos": {"total": "", "photo": rows}})]
    (photo,) = build("photo-source", "flickr").search("church", 15)
    assert (photo.tags, photo.title, photo.licence) == (("église",), "1984", "All rights reserved")


def test_openverse_rows_may_hold_nulls(build, services):
    row = {"url": f"{services.url}/images/1/7_a_o.png", "title": None, "creator": None, "tags": None}
    row |= {"license": "cc0", "license_version": "1.0", "foreign_landing_url": "javascript:alert(1)"}
    services.faults["openverse"] = [Reply({"results": [row]})]
    found = build("photo-source", "openverse").search("koala", 15)
    assert found == [Photo("flickr:7_a_o", row["url"], licence="CC0 1.0")]


@pytest.mark.parametrize(
    "fault",
    [
        flickr_error(201),
        flickr_error(0),
        Reply("<error>BOOM!</error>", 500),
        Reply("<html>Maintenance</html>"),
        Reply('{"stat":"fail","message":"Sorry","code":201},'),
        Reply([]),
        Reply({"stat": "ok"}),
    ],
)
def test_flickr_is_tried_three_times(build, services, fault):
    flickr = build("photo-source", "flickr")
    services.faults["flickr"] = [fault] * 5
    with pytest.raises(ServiceError, match=r"^Flickr .* Try again later\.$"):
        flickr.search("koala", 3)
    assert len(flickr.search("koala", 3)) == 3
    assert len(services.requests["flickr"]) == 6


def test_a_query_that_a_service_rejects_finds_nothing(build, services):
    services.faults = {"flickr": [flickr_error(116)], "openverse": [Reply({"detail": {}}, 400)]}
    assert build("photo-source", "flickr").search("koala", 3) == []
    assert build("photo-source", "openverse").search("koala", 3) == []


def test_a_refused_key_is_not_tried_again_or_repeated(build, services, caplog):
    caplog.set_level(logging.DEBUG)
    services.faults["flickr"] = [flickr_error(100, f"Invalid API Key ({KEY})")]
    with pytest.raises(ServiceError, match="refused the key") as refusal:
        build("photo-source", "flickr").search("koala", 3)
    assert KEY not in str(refusal.value) + caplog.text
    assert len(services.requests["flickr"]) == 1


def test_flickr_without_a_key_is_refused_when_built(build, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    with pytest.raises(VidtagError, match="FLICKR_API_KEY is not set"):
        build("photo-source", "flickr")


def test_openverse_stops_when_its_headers_say_that_the_quota_is_spent(build, services):
    quota = {"x-ratelimit-limit-anon_sustained": "100/day", "x-ratelimit-available-anon_sustained": "0"}
    services.faults["openverse"] = [Reply({"results": []}, headers=quota)]
    assert build("photo-source", "openverse").search("koala", 3) == []
    with pytest.raises(ServiceError, match=r"rate limit\. Run again in 60 minutes"):
        build("photo-source", "openverse").search("fur", 3)
    assert len(services.requests["openverse"]) == 1


@pytest.mark.parametrize(
    ("tag", "words"), [("-cat", "cat"), ('x-ray -"dog" | b*', "x-ray dog b"), ("a&b=c", "a&b=c"), ("--", "")]
)
def test_a_tag_is_never_a_search_operator(tag, words):
    assert search_words(tag) == words


@pytest.mark.parametrize(
    "address",
    [
        "http://live.images.test/1/2_a.jpg",
        "https://images.test.other.test/1/2_a.jpg",
        "https://other.test/live.images.test/2_a.jpg",
        "https://live.images.test@other.test/2_a.jpg",
        "https://other.test\\.images.test/2_a.jpg",
        "https://other.test#.images.test/2_a.jpg",
        "https://live.images.test:8443/1/2_a.jpg",
        "file:///2_a.jpg",
    ],
)
def test_only_an_address_on_an_image_host_is_a_photo(address):
    hosts = ImageHosts(["https://*.images.test"])
    assert hosts.photo_id("https://live.images.test/1/2_a.jpg") == "flickr:2_a"
    assert hosts.photo_id(address) is None


def test_nothing_is_fetched_from_another_host(build, services):
    flickr = build("photo-source", "flickr", image_hosts="https://127.0.0.1")
    assert flickr.search("koala", 3) == []
    with pytest.raises(VidtagError, match="image hosts"):
        flickr.load(Photo("x", f"{services.url}/images/1/2_a.jpg"))
    assert "images" not in services.requests


def test_unusable_photos_are_skipped_and_not_asked_for_again(gather, services):
    huge = io.BytesIO()
    Image.new("1", (5000, 5000)).save(huge, "PNG")
    moved = Reply(status=302, headers={"Location": f"{services.url}/elsewhere"})
    too_long = Reply(b"\xff" * 5_000_001)
    services.faults["images"] = [Reply(status=404), moved, too_long, Reply(huge.getvalue()), Reply("<html>")]
    for _ in range(2):
        knowledge = gather("koala")
        assert (len(knowledge.collection), knowledge.lacking) == (1, ())
    assert len(services.requests["images"]) == 6
    assert "elsewhere" not in services.requests


def test_a_folder_puts_the_closest_matches_first(build, photos, tmp_path):
    rows = {"words": "horse,wild", "late": "grass,sky,wildhorses", "half": "horses", "early": "Wild-Horses"}
    for name in rows:
        shutil.copy(photos / "koala 0.jpg", tmp_path / name)
    (tmp_path / "tags.csv").write_text("file,tags\n" + "".join(f'{n},"{t}"\n' for n, t in rows.items()))
    folder = build("photo-source", "folder", path=tmp_path)
    assert [photo.title for photo in folder.search("wild horses", 15)] == ["early", "late", "words"]
    assert [photo.title for photo in folder.search("wild horses", 1)] == ["early"]
