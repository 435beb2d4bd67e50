import json
import random
from dataclasses import replace

from results import awkward, made_up, wildlife
from vidtag import Mention, Result, TagList, TagResult, at_threshold


def youtube_length(pasted):
    return len(pasted.encode("utf-16-le")) // 2 + 2 * sum(" " in tag for tag in pasted.split(","))


def with_more(result, *tags):
    return at_threshold(replace(result, tags=(*result.tags, *tags)), 0.5)


def test_what_is_nowhere_goes_and_suggestions_follow_the_rest():
    improved = wildlife().improved_tags
    assert str(improved) == "wild horses,koala,Some Channel,beach,tree"
    assert [(each.text, each.action, each.reason) for each in improved.decisions] == [
        ("wild horses", "kept", "seen"),
        ("koala", "kept", "seen"),
        ("polar bear", "dropped", "never seen"),
        ("2019", "dropped", "a date"),
        ("Some Channel", "kept", "cannot be judged"),
        ("beach", "added", "seen"),
        ("tree", "added", "seen"),
    ]


def test_a_tag_that_cannot_be_ruled_out_stays():
    result = made_up([0, 5], {"wombat": [0.45], "polar bear": [0.0]}, filtered={"yt:cc=on": "a control word"})
    result = with_more(result, TagResult("HD", "video", "filtered", reason="about the upload", general=True))
    assert result.improved_tags.tags == ["wombat", "yt:cc=on", "HD"]
    assert "polar bear" in replace(result, partial=True).improved_tags.tags


def test_suggestions_are_added_by_usefulness_and_useless_ones_are_not():
    said = (Mention("said", 1, 2, 0.7),)
    result = with_more(
        made_up([0, 5], {}),
        TagResult("person", "suggested", "seen", scores={0: 0.99}, usefulness=0.01),
        TagResult("sea turtle", "suggested", "seen", scores={0: 0.9}, usefulness=0.5),
        TagResult("Galápagos", "suggested", "mentioned", mentions=said, usefulness=0.8),
    )
    assert [tag.tag for tag in result.suggested] == ["Galápagos", "sea turtle", "person"]
    assert result.improved_tags.tags == ["Galápagos", "sea turtle"]
    assert TagList.of(result, most_added=1).tags == ["Galápagos"]
    assert at_threshold(result, 0.95).improved_tags.tags == ["Galápagos"]


def test_the_rules_hold_at_another_threshold():
    rules = wildlife().improved_tags.rules
    for threshold in (0.15, 0.35, 0.95):
        moved = at_threshold(wildlife(), threshold)
        verdicts = {tag.tag: tag.verdict for tag in (*moved.tags, *moved.near_misses)}
        wanted = [rule.text for rule in rules if verdicts[rule.tag.tag] in rule.wanted_when]
        assert wanted == moved.improved_tags.tags


def test_any_list_fits_youtube_and_wastes_no_room():
    chance = random.Random(0)
    for _ in range(30):
        names = ["".join(chance.choices("abcdef  ,<🐎", k=chance.randint(1, 40))) for _ in range(60)]
        improved = made_up([0, 5], dict.fromkeys(names, (0.9,))).improved_tags
        assert improved.characters == youtube_length(str(improved)) <= 500
        assert str(improved).split(",") == improved.tags
        left_out = [each.text for each in improved.decisions if each.action == "no room"]
        assert left_out and all(youtube_length(f"{improved},{text}") > 500 for text in left_out)


def test_the_list_is_one_line_and_is_saved_with_the_result():
    result = awkward()
    assert str(result.improved_tags).isprintable() and not set("<>") & set(str(result.improved_tags))
    assert json.loads(result.to_json())["improved_tags"] == result.improved_tags.tags
    assert Result.from_json(result.to_json()).improved_tags == result.improved_tags
