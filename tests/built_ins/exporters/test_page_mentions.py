import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import clips
from pages import VIDEO, assert_plays_from, film, lane, place, save_marks, talk, verdicts
from results import AWKWARD, wildlife
from vidtag import Line, Mention, Result, TimedText, Transcript, to_jpeg
from vidtag.inputs.verdict_table import read_verdicts


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    return film(tmp_path_factory.mktemp("video") / "talk.mp4")


def assert_is_heard_from(page, second, action):
    assert_plays_from(page, second, action)
    assert page.evaluate(f"!{VIDEO}.muted && {VIDEO}.volume && {VIDEO}.webkitAudioDecodedByteCount")


def test_a_lane_tells_the_kinds_apart_without_colour_and_quotes_the_words(show):
    page = show(talk())
    koala = lane(page, "koala")
    expect(koala.locator(".kind")).to_have_text(["seen", "said", "written"])
    expect(koala.locator("q")).to_have_text(["a koala sleeps", "Koala, Victoria"], use_inner_text=True)
    shapes = koala.locator(".place").evaluate_all(
        "places => places.map(getComputedStyle).map((style) => style.borderRadius + style.borderWidth)"
    )
    assert len(set(shapes)) == 3
    kept = "koala,horse,Tasmania,Errol Flynn,wombat,Buzz Aldrin,nature"
    expect(page.locator("#tag-list")).to_have_value(kept)
    page.get_by_label("Filter tags").fill("tasm")
    expect(page.locator(".shot")).to_have_count(2)


def test_an_absent_tag_claims_only_what_was_checked(show):
    page = show(talk())
    expect(page.locator(".group.absent :is(.chip, small), .group.filtered :is(.chip, small)")).to_have_text(
        [
            *("polar bear", "(never seen, said or written)"),
            *("penguin", "(never seen or written)"),
            *("Neil Armstrong", "(never said or written)"),
            *("Buzz Aldrin", "(cannot be judged)"),
            *("2019", "(a date)"),
        ]
    )
    expect(lane(page, "Neil Armstrong")).to_contain_text("never said or written")
    expect(lane(page, "penguin").locator(".track")).to_have_text("never seen or written")


def test_an_unsure_tag_shows_where_to_look(show):
    page = show(talk())
    place(page, "Errol Flynn, perhaps said").click()
    expect(page.locator("#evidence")).to_contain_text("Perhaps said at 0:06.0 (30%).an arrow flew in")
    place(page, "wombat, perhaps seen").click()
    expect(page.locator("#evidence")).to_contain_text("Perhaps seen at 0:08.0–0:10.0")


@pytest.mark.parametrize("excerpt", [False, True])
def test_a_click_plays_a_mention_aloud_from_just_before_it(show, filmed, excerpt):
    page = show(filmed, html={"excerpt": excerpt})
    assert_is_heard_from(page, 3, place(page, "koala, said").click)
    page.evaluate(f"{VIDEO}.muted = true")
    assert_is_heard_from(page, 3, page.get_by_text("Hear it").click)


def test_the_keyboard_plays_each_mention_in_time_order_and_past_the_picture(show, filmed):
    page = show(filmed)
    assert_is_heard_from(page, 0, lane(page, "Tasmania").locator(".label").click)
    for second in (6.2, 12):
        assert_is_heard_from(page, second, lambda: page.keyboard.press("ArrowRight"))
    dot, ruler = place(page, "farewell").bounding_box(), page.locator("#ticks").bounding_box()
    assert dot["x"] + dot["width"] / 2 == pytest.approx(ruler["x"] + ruler["width"] * 13 / 13.5, abs=2)


def test_a_name_steps_through_its_mentions(show):
    page = show(talk())
    for words in ("here in Tasmania", "Hobart, Tasmania", "farewell to Tasmania", "here in Tasmania"):
        lane(page, "Tasmania").locator(".label").click()
        expect(page.locator("blockquote")).to_have_text(words)


def test_a_mention_is_heard_though_the_browser_cannot_play_the_picture(show, tmp_path):
    page = show(film(tmp_path / "old.mp4", codec="mpeg4"))
    expect(page.locator("#stand-in")).to_be_visible()
    assert_is_heard_from(page, 3, place(page, "koala, said").click)


def test_a_copy_without_sound_sends_the_viewer_to_the_site(show, tmp_path):
    result = film(tmp_path / "small.mp4", sound=0)
    page = show(replace(result, video=replace(result.video, url="https://youtu.be/abc")))
    place(page, "koala, said").click()
    expect(page.locator("#evidence")).to_contain_text("has no sound")
    expect(page.get_by_text("Hear it on its site")).to_have_attribute("href", "https://youtu.be/abc?t=3")


def region_in_frame(page):
    frame, region = (page.locator(part).bounding_box() for part in (".frame", ".region"))
    top = (region["y"] + 4 - frame["y"]) / frame["height"]  # it stands 4 pixels clear of the words
    return (region["width"] - 8) / frame["width"], top, (region["height"] - 8) / frame["height"]


def test_words_between_two_keyframes_are_shown_in_their_own_frame(show, filmed):
    page = show(filmed)
    page.wait_for_function(f"{VIDEO}?.readyState")
    place(page, "Hobart").click()
    expect(page.locator("figcaption")).to_have_text("Frame at 0:07.5, and the words")
    context = page.locator("canvas").evaluate_handle("canvas => canvas.getContext('2d')")
    # A canvas that holds a local file's frame can no longer be read.
    page.wait_for_function("c => { try { c.getImageData(0, 0, 1, 1) } catch { return true } }", arg=context)
    assert region_in_frame(page) == pytest.approx((0.5, 0.5, 0.125), abs=0.01)
    page.add_style_tag(content=".region { display: none }")
    drawn = Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB")
    drawn = np.asarray(drawn.resize(clips.scene(0).shape[1::-1]), int)
    assert np.argmin([abs(drawn - clips.scene(n)).mean() for n in range(5)]) == 3


def test_without_the_video_words_are_outlined_on_a_keyframe_that_has_lost_its_bars(show):
    letterboxed = to_jpeg(clips.scene(1)[:90, :160], 160)
    page = show(replace(talk(width=160, height=180), thumbnails=[letterboxed] * 5))
    place(page, "Koala, Victoria").click()
    expect(page.locator(".frame")).to_have_attribute("style", re.compile("--shape"))
    assert region_in_frame(page) == pytest.approx((0.5, 0.5, 0.25), abs=0.01)
    place(page, "Hobart").click()
    expect(page.locator("figure")).to_have_count(0)


def test_marks_say_which_kind_they_judge(show, tmp_path):
    page = show(talk())
    for title, key in [("koala, seen", "y"), ("koala, said", "n"), ("Hobart", "y"), ("Errol Flynn", "y")]:
        place(page, title).click()
        page.keyboard.press(key)
    expect(page.locator(".place.yes")).to_have_count(3)
    expect(page.locator("#evidence")).to_contain_text("Is it said here?")
    path = save_marks(page, tmp_path / "marks.csv")
    assert [(v.tag, v.start, v.end, v.right, v.kind) for v in read_verdicts(path)] == [
        ("koala", 4, 6, True, "seen"),
        ("koala", 4, 4.4, False, "said"),
        ("Tasmania", 7.2, 7.8, True, "written"),
        ("Errol Flynn", 6, 6.5, True, "said"),
    ]


def test_awkward_quotes_stay_text_and_fit_a_phone(show):
    result = talk()
    mentions = tuple(Mention("said", n, n + 0.5, 0.9, text * 3) for n, text in enumerate(AWKWARD))
    page = show(replace(result, tags=(replace(result["Tasmania"], mentions=mentions),)))
    page.set_viewport_size({"width": 340, "height": 700})
    for number, mention in enumerate(mentions):
        page.locator(".mention").nth(number).press("Enter")
        assert page.locator("blockquote").text_content() == mention.text
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_an_excerpt_keeps_the_evidence_for_its_verdicts(show):
    result = replace(talk(), thumbnails=[to_jpeg(clips.scene(n), 64) for n in range(5)])
    tags = tuple(result[tag] for tag in ("koala", "wombat", "Errol Flynn"))
    page = show(replace(result, tags=tags), html={"excerpt": True})
    assert verdicts(page) == {"koala": "seen", "wombat": "unsure", "Errol Flynn": "unsure"}
    assert [keyframe["time"] for keyframe in content(page)["keyframes"]] == [3, 5, 9]
    place(page, "wombat").click()
    expect(page.locator("figcaption")).to_have_text("Keyframe at 0:09.0")
    page = show(replace(result, tags=(result["Tasmania"],)), html={"excerpt": True})
    assert verdicts(page) == {"Tasmania": "mentioned"}
    assert not content(page)["pictures"]


def content(page):
    return json.loads(page.locator("#content").text_content())["videos"][0]


def test_the_page_holds_no_transcript(exported):
    line = Line(0, 9, "a koala sleeps beside the combination of the safe")
    heard = Transcript("whisper", "said", TimedText((line,)))
    text = exported(replace(talk(), transcripts=(heard,)), "page.html").read_text("utf-8")
    assert "a koala sleeps" in text
    assert "combination" not in text


def test_a_result_of_schema_1_keeps_its_verdicts(show):
    document = json.loads(wildlife().to_json()) | {"schema": 1}
    for tag in (*document["tags"], *document["near_misses"]):
        for key in ("mentions", "possible_mentions", "checked", "general"):
            del tag[key]
    document["tags"][2]["scores"]["3"] = 0.45
    page = show(Result.from_json(json.dumps(document)))
    assert verdicts(page) == {
        "wild horses": "seen",
        "koala": "seen",
        "polar bear": "absent",
        "2019": "filtered",
        "Some Channel": "filtered",
    }
    assert "said" not in page.locator("main").inner_text()
