import json
from dataclasses import replace

import pytest

from results import made_up
from timed_text import facts, heading, screen, speech, written
from vidtag import CANNOT_BE_JUDGED, Correction, Result, Settings, Tag, TagResult, at_threshold
from vidtag.core.analysis import Analysis, Timeline
from vidtag.plugins.engine import Engine
from vidtag.scoring.corrections import corrected
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.suggesting.pictured import worth_as_tag
from vidtag.scoring.suggesting.suggester import Suggester
from vidtag.scoring.text import VideoText

RECIPE = speech(
    [
        "Hi guys, today we are making a mushroom risotto, and it is a really good one.",
        "You need arborio rice, because arborio rice holds its shape.",
        "Warm the chicken stock in a pan, and grate some Parmesan.",
        "I learned this mushroom risotto from Thomas Keller.",
    ]
)


def suggest(*transcripts, own=(), seen=(), listed=(), is_closed=False, filters="rules,sensitive"):
    """`seen` are tags that fill the picture, and `listed` are those that a list proposes."""
    text = VideoText(Analysis("", Timeline(60, (), ()), {}, (), transcripts=transcripts))
    result = made_up([0, 60], {}, dict.fromkeys(seen, (0.95,)))
    found = [
        TagResult(tag, "video", "mentioned", mentions=tuple(text.evidence(Tag(tag)).mentions)) for tag in own
    ]
    proposed = [Tag(tag, "suggested", source="vocabulary") for tag in seen]
    proposed += [Tag(tag, "suggested", reason=CANNOT_BE_JUDGED, source="wikipedia") for tag in listed]
    judge = Engine(Settings(filters=filters)).filter_tags
    suggester = Suggester(VideoContent(transcripts, facts(60), listed), proposed, judge, is_closed)
    return suggester.extended(replace(result, tags=(*found, *result.tags)), text)


def names(result):
    return [tag.tag for tag in result.suggested]


def test_what_is_spoken_of_comes_before_what_is_merely_in_the_picture():
    result = suggest(RECIPE, seen=["person", "gloves", "cabinet"])
    assert {"mushroom risotto", "arborio rice", "Thomas Keller"} <= set(names(result)[:5])
    assert set(names(result)[-3:]) == {"person", "gloves", "cabinet"}
    assert not {"person", "gloves", "cabinet"} & set(result.improved_tags.tags)
    rice = result["arborio rice"]
    assert (rice.verdict, rice.source, rice.spans, rice.checked) == ("mentioned", "speech", (), ("said",))
    assert [mention.text for mention in rice.mentions] == [
        "You need arborio rice, because arborio",
        "arborio rice",
    ]


def test_a_piece_of_a_tag_or_of_a_better_suggestion_is_not_suggested():
    assert not {"arborio", "rice", "arborio rice", "Keller"} & set(
        names(suggest(RECIPE, own=["arborio rice"]))
    )


def test_specific_things_come_first_and_keep_their_confidence():
    result = suggest(seen=["animal", "building", "man", "person", "sea turtle", "text"])
    assert names(result)[:2] == ["sea turtle", "animal"]
    assert {tag.spans[0].score for tag in result.suggested} == {0.95}


@pytest.mark.parametrize(
    ("specific", "generic"),
    [
        ("axolotl", "animal"),
        ("baklava", "food"),
        ("oboe", "hand"),
        ("catamaran", "vehicle"),
        ("Taj Mahal", "building"),
    ],
)
def test_the_order_holds_for_any_words(specific, generic):
    assert worth_as_tag(specific) > 2 * worth_as_tag(generic)


def test_a_thing_that_is_both_seen_and_said_is_one_suggestion_with_both():
    said = speech(["Look at these penguins."])
    penguin = suggest(said, seen=["penguin"])["penguin"]
    assert penguin.spans and penguin.mentions and penguin.checked == ("seen", "said")
    alone = suggest(said).suggested + suggest(seen=["penguin"]).suggested
    assert len(alone) == 2 and all(penguin.usefulness > tag.usefulness for tag in alone)


@pytest.mark.parametrize(
    ("tag", "plural"), [("galaxy", "galaxies"), ("tomato", "tomatoes"), ("finch", "finches")]
)
def test_a_plural_is_not_suggested_beside_its_singular(tag, plural):
    result = suggest(speech([f"Look at these {plural}."]), seen=[tag])
    assert names(result) == [tag] and result[tag].mentions


def test_a_listed_tag_is_confirmed_by_speech_whatever_its_grammar():
    said = speech(["My favourite is Gone with the Wind."])
    result = suggest(said, listed=["Gone with the Wind", "Casablanca"])
    assert result["Gone with the Wind"].source == "wikipedia" and "Casablanca" not in result


def test_a_closed_vocabulary_stays_closed():
    assert names(suggest(RECIPE, listed=["parmesan", "forklift"], is_closed=True)) == ["parmesan"]


def test_the_sensitive_filter_covers_speech_and_writing():
    transcripts = speech(["Then she told us about her diabetes."]), screen(heading("Erotic massage", 0, 20))
    assert {"diabetes", "erotic massage"} <= set(names(suggest(*transcripts, filters="")))
    assert not {"diabetes", "erotic massage"} & set(names(suggest(*transcripts)))


def test_no_private_string_is_suggested_or_quoted_even_without_filters():
    said = speech(
        [
            "Order the lemon tart from walrus.baker@example.org or on 555 014 2297.",
            "Or write to gertrude dot walrus at example dot org about the lemon tart.",
            "The wifi password is purple walrus cupcake.",
        ]
    )
    shown = screen(heading("Lemon tart sk-walrus8Zq31xK9a", 0, 9), written("lemon tart: 555-014-2297", 0, 9))
    result = suggest(said, shown, own=["order"], listed=["walrus", "cupcake"], filters="")
    assert result["lemon tart"].mentions and result["order"].mentions
    shared = json.dumps([[tag.tag, *(mention.text for mention in tag.mentions)] for tag in result.tags])
    assert not [
        word for word in ("walrus", "example", "555", "2297", "gertrude", "cupcake") if word in shared
    ]


def test_a_suggestion_that_is_only_mentioned_outlasts_saving_and_thresholds_but_not_a_correction():
    result = suggest(RECIPE, seen=["risotto"])
    result = replace(result, video=replace(result.video, fingerprint="f", picture_start=0.0))
    assert Result.from_json(result.to_json()).suggested == result.suggested
    assert "arborio rice" in at_threshold(result, 1.0)
    wrong = Correction(1, "f", "talk.mp4", "arborio rice", start=0, end=60, present=False, kind="said")
    assert "arborio rice" not in corrected(result, [wrong])
