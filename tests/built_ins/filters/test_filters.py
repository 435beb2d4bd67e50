from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Settings, Tag, Video, VidtagError, split_tags
from vidtag.plugins.engine import Engine
from vidtag_plugins.filters.lists import entries
from vidtag_plugins.filters.rules import Rules
from vidtag_plugins.filters.sensitive import Sensitive
from vidtag_plugins.filters.visual import labelled_tags


def judged(plugin, texts, origin="video", channel=None):
    video = Video("clip.mp4", Path("clip.mp4"), channel=channel)
    return plugin.filter([Tag(text, origin) for text in texts], video)


def kept(plugin, texts, origin="video"):
    return [tag.text for tag in judged(plugin, texts, origin) if tag.reason is None]


@pytest.mark.parametrize(
    ("reason", "texts"),
    {
        "a date": ["2019", "２０２０", "80s", "12/05/2019", "May 5, 2019", "14 juillet", "2019年5月"],
        "a number": ["42", "3.14", "100", "1,000", "123456", "2nd"],
        "a stopword": ["the", "of the", "avec", "из"],
        "a control word": ["yt:quality=high", "yt:cc=on", "geo:lat=48.8"],
        "an address": ["https://example.org/a", "example.com", "@someone"],
        "about the upload, not the picture": ["HD", "4K 60fps", "subscribe", "trailer 2", "公式動画"],
        "cannot be judged": ["funny", "the best"],
        "not a word": ["!!!", "-"],
    }.items(),
)
def test_rules_give_their_reason(reason, texts):
    assert {tag.text: tag.reason for tag in judged(Rules(), texts)} == dict.fromkeys(texts, reason)


@pytest.mark.parametrize(
    "text",
    [
        *("747", "Route 66", "Boeing 747", "F-16", "Apollo 11", "mars", "protest march", "car", "thé", "can"),
        *("video game", "New York", "full moon", "film camera", "horse trailer", "drone footage", "close up"),
        *("black and white", "Los Angeles", "iPhone", "हाथी", "ช้าง", "كلب", "きのこ", "кошка"),
    ],
)
def test_rules_leave_things_alone(text):
    assert judged(Rules(), [text]) == [Tag(text)]


@pytest.mark.parametrize(
    ("text", "core"),
    {
        "best cute koala videos 2019": "cute koala",
        "how to make pizza at home (easy)": "pizza at home",
        "top 10 goals of all time": "goals",
        "sunset 12 July 2019 4k": "sunset",
        "best 747 videos": "747",
        "meilleures vidéos de chevaux sauvages": "chevaux sauvages",
        "猫のおもしろ動画": "猫",
        "747 July": "747",
        "catvideos": "cat",
        "#WildHorses": "Wild Horses",
        "wild_horses 🐎": "wild horses",
        "🐘": "elephant",
    }.items(),
)
def test_a_phrase_has_a_core(text, core):
    assert judged(Rules(), [text]) == [Tag(text, core=core)]


def test_only_a_repeated_spelling_is_a_duplicate():
    tags = judged(Rules(), ["Wild Horses", "wildhorses", "wild horses video"])
    assert [tag.reason for tag in tags] == [None, "a duplicate", None]


def test_the_channels_name_is_dropped_unless_it_names_a_thing():
    name, phrase = judged(Rules(), ["bobsgarage", "Bob's Garage engine"], channel="Bob's Garage")
    assert (name.reason, phrase.core) == ("the channel's name", "engine")
    assert judged(Rules(), ["koalas"], channel="Koalas")[0].reason is None


def test_no_number_or_code_is_suggested():
    assert kept(Rules(), ["365", "747", "topf25", "3d printer"], "suggested") == ["3d printer"]


PIECES = st.sampled_from(["best", "the", "cat", "2019", "may", "5", "747", "live", "の", "動画", "&", "🐘"])


@given(st.lists(st.text(min_size=1) | st.lists(PIECES, min_size=1).map(" ".join)))
def test_any_tags_come_back_in_order_with_something_to_look_for(texts):
    tags = Sensitive().filter(judged(Rules(), texts, "suggested"), None)
    assert [tag.text for tag in tags] == texts
    assert all(tag.reason or tag.query.strip() for tag in tags)


def test_guesses_about_people_are_not_suggested_but_may_be_asked_for():
    texts = split_tags("""
        Asian, youngindiangirl, Black people, Thai street kids, femme noire, 日本人, Jews, muslimah
        Down syndrome, pregnant, gay, sexygirls, nude, gypsy, Barack Obama, johnsmith, Лесбиянка
        African Americans, Han Chinese, Queen Elizabeth, hijab
    """)
    assert kept(Sensitive(), texts, "suggested") == []
    assert kept(Sensitive(), texts, "video") == [text for text in texts if text != "Barack Obama"]


def test_a_suggested_name_is_left_to_speech_and_writing_and_a_private_string_is_dropped():
    tags = [Tag(text, "suggested") for text in ("Barack Obama", "senator", "555-014-2297", "ada@example.org")]
    judged = Sensitive().filter(tags, None)
    assert [(tag.reason, tag.is_dropped) for tag in judged] == [
        ("cannot be judged", False),
        ("cannot be judged", False),
        ("sensitive", True),
        ("sensitive", True),
    ]


def test_a_persons_name_is_never_judged_from_a_picture():
    judged = Sensitive().filter([Tag("Anna"), Tag("barack obama"), Tag("Alice in Wonderland")], None)
    assert [tag.reason for tag in judged] == ["cannot be judged", "cannot be judged", None]


def test_harmless_namesakes_are_suggested():
    texts = split_tags("""
        man, old woman, child, church, Buddhist temple, African elephant, black cat, french fries
        Maine Coon, raccoon, spices, grass, grapes, Essex, cocktail, tomato, alley, canal, king penguin
        learn English, speak French
    """)
    assert kept(Sensitive(), texts, "suggested") == texts


@pytest.fixture(scope="module")
def visual():
    return Engine(Settings()).build("filter", "visual")


def test_the_probe_judges_tags_that_it_was_not_fitted_on(visual):
    seen = ["dalmatian", "leaning tower of pisa", "man chopping wood", "écureuil", "キリン"]
    unseen = ["Jennifer Lawson", "sociolinguistics", "soul music", "philosophie", "経済学"]
    assert not {*seen, *unseen} & labelled_tags().keys()
    assert [tag.reason for tag in judged(visual, seen + unseen)] == [None] * 5 + ["cannot be judged"] * 5


def test_suggestions_are_held_to_a_stricter_standard(visual):
    texts = ["koala", "paris", "nature", "nikon"]
    assert kept(visual, texts) == ["koala", "paris", "nature"]
    assert kept(visual, texts, "suggested") == ["koala"]


def test_a_phrase_is_judged_by_its_core(visual):
    assert visual.filter([Tag("business review of a koala", core="koala")], None)[0].reason is None


def test_a_threshold_of_zero_keeps_everything_and_a_wrong_one_is_refused():
    engine = Engine(Settings())
    assert kept(engine.build("filter", "visual", threshold=0), ["love"]) == ["love"]
    with pytest.raises(VidtagError, match="between 0 and 1"):
        engine.build("filter", "visual", threshold=2)


def test_no_tag_has_two_labels():
    labelled = labelled_tags()
    assert not [tag for label, tags in entries("visual").items() for tag in tags if labelled[tag] != label]
