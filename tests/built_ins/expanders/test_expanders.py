from dataclasses import replace
from itertools import repeat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stand_ins import Page, Reply
from vidtag import ServiceError, Tag, Video
from vidtag_plugins.expanders.related import RelatedVideos
from vidtag_plugins.expanders.wikipedia import edition_for
from vidtag_plugins.expanders.wikitext import anchors

pytestmark = pytest.mark.usefixtures("loopback_only")

VIDEO = Video("clip.mp4", Path("clip.mp4"), title="Our secret holiday")


def texts(expander, *tags, video=VIDEO):
    return [tag.text for tag in expander.expand(tags, video)]


def test_anchors_are_those_of_the_running_text():
    lead = """{{About|the animal|[[Hat]]}}{{Taxobox|a={{b|[[Box]]}}|}}
{| class="wikitable"
| [[Cell]]
|}
[[Datei:A.jpg|mini|A [[caption]]]] <!-- [[Comment]] -->
A ''[[zebra]]''<ref name=a/> and [[Apple_tree]]s<ref name=b>[[Note]]</ref> by [[Oak#Bark|''old''&nbsp;oaks]],
[[#History|below]], in [[Alien: Covenant]].[[Category:Animals]][[fr:Zèbre]]"""
    assert list(anchors(lead)) == ["zebra", "Apple tree", "old oaks", "Alien: Covenant"]


@given(st.lists(st.sampled_from(["[[", "]]", "{{", "}}", "\n{|", "\n|}", "|", "<ref>", "<!--", "a", " "])))
def test_broken_wikitext_never_leaks_a_link_or_template(pieces):
    for anchor in anchors("".join(pieces)):
        assert "[[" not in anchor
        assert "{{" not in anchor


def test_wikipedia_takes_each_articles_lead_links_in_turn(build, services):
    services.articles["en"] |= {
        "Horses": "#REDIRECT [[Horse]]",
        "Horse": "A [[mammal]] with [[hoof|hooves]].",
    }
    found = list(build("expander", "wikipedia", per_tag=2).expand(["koala", "horses"], VIDEO))
    assert [tag.text for tag in found] == ["marsupial", "mammal", "leaves", "hooves"]
    assert found[1] == Tag("mammal", "suggested", source="wikipedia: Horse")
    assert len(services.requests["wikipedia"]) == 1


def test_wikipedia_skips_disambiguation_pages_and_tags_that_are_no_titles(build, services):
    services.articles["en"]["Bush"] = "[[Shrub]] or [[George Bush]] {{disambiguation}}"
    assert texts(build("expander", "wikipedia"), "bush", "x|Koala", "fr:Koala", "Talk:Koala") == []
    assert [request.query["titles"] for request in services.requests["wikipedia"]] == ["bush"]


def test_wikipedia_searches_for_a_title_in_another_case_but_takes_no_other(build, services):
    services.articles["en"] |= {"Great Barrier Reef": "A [[coral reef]].", "Red Hot Dogs": "A [[band]]."}
    assert texts(build("expander", "wikipedia"), "great barrier reef", "red hot") == ["coral reef"]


def test_wikipedia_is_read_in_the_videos_language(build, services):
    services.articles["de"] = {"Koala": "Ein [[Beuteltier]]."}
    german = replace(VIDEO, language="de-AT")
    assert texts(build("expander", "wikipedia"), "koala", video=german) == ["Beuteltier"]


@pytest.mark.parametrize(
    ("language", "edition"),
    [(None, "en"), ("pt_BR", "pt"), ("iw", "he"), ("und", "en"), ("other.test/", "en")],
)
def test_only_a_language_code_enters_the_hosts_name(language, edition):
    assert edition_for(language) == edition


def test_wikipedias_answers_are_shared_among_videos_unless_fresh(build, services):
    texts(build("expander", "wikipedia"), "koala", "no such page")
    asked = len(services.requests["wikipedia"])
    assert texts(build("expander", "wikipedia"), "no such page", "koala")[0] == "marsupial"
    assert len(services.requests["wikipedia"]) == asked
    services.articles["en"]["Koala"] = "A [[bear]]."
    assert texts(build("expander", "wikipedia", fresh=True), "koala") == ["bear"]


def test_an_error_inside_a_wikipedia_reply_is_a_service_fault(build, services):
    services.faults["wikipedia"] = [None, *repeat(Reply({"error": {"code": "maxlag"}}), 3)]
    found = []
    with pytest.raises(ServiceError, match=r"^Wikipedia sent a reply that cannot be read"):
        found.extend(build("expander", "wikipedia").expand(["koala", "no such page"], VIDEO))
    assert found[0].text == "marsupial"


@pytest.mark.parametrize(
    ("contact", "remedy"), [("", "Set VIDTAG_CONTACT"), ("me", "Check that VIDTAG_CONTACT")]
)
def test_wikipedias_refusal_names_the_contact_setting(build, services, monkeypatch, contact, remedy):
    monkeypatch.setenv("VIDTAG_CONTACT", contact)
    services.faults["wikipedia"] = [Reply("Please set a user-agent and respect our robot policy", 403)]
    with pytest.raises(ServiceError, match=rf"^Wikipedia refused the request \(HTTP 403\)\. {remedy}"):
        texts(build("expander", "wikipedia"), "koala")


def test_related_videos_add_the_tags_that_channels_share(build, services, clip):
    services.pages["three"] = Page("Three", ["zoo one", "wild horses"], clip, channel="Zoo One")
    video = replace(VIDEO, title="Wildlife", url=f"{services.url}/watch/main", public=True)
    for _ in range(2):
        found = list(build("expander", "related").expand(["koala"], video))
        assert found == [
            Tag(t, "suggested", source="related videos: 2 of 3") for t in ("koala", "Eucalyptus")
        ]
    assert [request.query for request in services.requests["results"]] == [{"search_query": "Wildlife"}]
    assert [request.path for request in services.requests["watch"]] == [["one"], ["two"], ["three"]]
    assert "media" not in services.requests


def test_the_search_is_capped_and_never_sends_a_local_files_title(build, services):
    services.faults["watch"] = [Reply(status=404)]
    assert texts(build("expander", "related", videos=2, min_channels=1), "cats & dogs")[0] == "koala"
    assert services.requests["results"][0].query == {"search_query": "cats & dogs"}
    assert len(services.requests["watch"]) == 2


def test_the_real_search_address_is_one_that_yt_dlp_knows():
    from yt_dlp.extractor.youtube import YoutubeSearchURLIE

    assert YoutubeSearchURLIE.suitable(RelatedVideos.url.replace("{query}", "koala"))


def test_a_bot_check_stops_the_search_for_later_runs_too(build, services):
    services.faults["watch"] = [Reply(status=403, reason="Sign in to confirm you're not a bot")]
    for _ in range(2):
        with pytest.raises(ServiceError, match="Run again in 60 minutes"):
            texts(build("expander", "related"), "koala")
    assert len(services.requests["watch"]) == 1
