import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import clips
from results import AWKWARD, made_up, wildlife
from vidtag import Line, Mention, Result, TagResult, TimedText, Transcript, at_threshold, to_jpeg
from vidtag.inputs.verdict_table import read_verdicts
from vidtag.support.files import fingerprint

ALL, WORDS = ("seen", "said", "written"), ("said", "written")
VIDEO = "document.querySelector('video')"
REGION = (0.25, 0.5, 0.75, 0.625)


def talk(**facts):
    """Ten seconds of pictures, whose keyframes are at 1, 3, 5, 7 and 9. The sound goes on after them."""
    result = made_up([0, 2, 4, 6, 8, 10], {}, **facts)

    def tag(name, checked, scores=(), **evidence):
        scores = dict(enumerate(scores))
        return TagResult(name, "video", "not-seen", scores=scores, checked=checked, **evidence)

    koala = (
        Mention("written", 2.5, 3.5, 0.9, "Koala, Victoria", REGION),
        Mention("said", 4, 4.4, 0.95, "a koala sleeps"),
    )
    tasmania = (
        Mention("said", 0.3, 0.8, 0.9, "here in Tasmania"),
        Mention("written", 7.2, 7.8, 0.9, "Hobart, Tasmania", REGION),
        Mention("said", 13, 13.5, 0.8, "farewell to Tasmania"),
    )
    tags = (
        tag("koala", ALL, [0, 0, 0.8, 0, 0], mentions=koala),
        tag("horse", ALL, [0.6, 0, 0, 0, 0]),
        tag("Tasmania", WORDS, mentions=tasmania),
        tag("Errol Flynn", WORDS, possible_mentions=(Mention("said", 6, 6.5, 0.3, "an arrow flew in"),)),
        tag("wombat", ALL, [0, 0, 0, 0, 0.4]),
        tag("polar bear", ALL, [0, 0.04, 0, 0, 0]),
        tag("penguin", ("seen", "written"), [0] * 5),
        tag("Neil Armstrong", WORDS),
        tag("Buzz Aldrin", ("written",)),
        tag("nature", ALL, [0, 0.55, 0, 0, 0], general=True),
        tag("2019", (), reason="a date"),
    )
    return at_threshold(replace(result, tags=tags), 0.5)


def film(path, sound=15, **keywords):
    clips.write_shots(path, range(5), rate=5, sound=sound, **keywords)
    return talk(source=str(path), path=str(path), fingerprint=fingerprint(path))


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    return film(tmp_path_factory.mktemp("video") / "talk.mp4")


def place(page, title):
    return page.get_by_role("button", name=title).and_(page.locator(".place"))


def lane(page, tag):
    return page.locator(".lane").filter(has=page.get_by_title(tag, exact=True))


def verdicts(page):
    """Each of the video's tags, with the heading over it."""
    return page.evaluate(
        """Object.fromEntries([...document.querySelectorAll("#verdicts .chip")].map((chip) =>
            [chip.textContent, chip.parentNode.previousSibling.textContent.replace(/ \\d+$/, "")]))"""
    )


def assert_plays_from(page, second, action):
    page.wait_for_function(f"{VIDEO}.readyState")
    page.locator("video").evaluate(
        "video => { video.pause(); window.cue = null; video.onseeking = () => (cue = video.currentTime) }"
    )
    action()
    page.wait_for_function(f"cue !== null && !{VIDEO}.paused && {VIDEO}.currentTime > cue + 0.1")
    assert page.evaluate("cue") == pytest.approx(second, abs=0.05)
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
    headings = ["Seen", "Mentioned", "Unsure", "Never seen", "Not found"]
    expect(page.locator("#lanes h3")).to_have_text(headings)
    expect(page.locator("#facts")).to_contain_text("4 of 9 tags found")
    kept = "koala,horse,Tasmania,Errol Flynn,wombat,Buzz Aldrin,nature"
    expect(page.locator("#tag-list")).to_have_value(kept)
    page.get_by_label("Filter tags").fill("tasm")
    expect(page.locator(".shot")).to_have_count(2)


def test_an_absent_tag_claims_only_what_was_checked(show):
    page = show(talk())
    assert {
        "polar bear": "Never seen nor said or written",
        "penguin": "Never seen nor written",
        "Neil Armstrong": "Not found never said or written",
        "Buzz Aldrin": "Filtered cannot be judged",
    }.items() <= verdicts(page).items()
    expect(lane(page, "Neil Armstrong")).to_contain_text("never said or written")
    expect(lane(page, "penguin").locator(".track")).to_have_text("never seen, nor written")
    lane(page, "polar bear").locator(".label").click()
    expect(page.locator("#evidence")).to_contain_text("Never seen; its nearest miss at 0:02.0–0:04.0")


def test_an_unsure_tag_shows_where_to_look(show):
    page = show(talk())
    place(page, "Errol Flynn, perhaps said").click()
    expect(page.locator("#evidence")).to_contain_text("Perhaps said at 0:06.0. an arrow flew in")
    place(page, "wombat, perhaps seen").click()
    expect(page.locator("#evidence")).to_contain_text("Perhaps seen at 0:08.0–0:10.0")


@pytest.mark.parametrize("scale", ["probability", "score"])
def test_the_slider_gives_the_verdicts_of_the_library(show, scale):
    result = at_threshold(replace(talk(), scale=scale), 0.5)
    page = show(result)
    headings = {"not-seen": ("Never seen", "Not found")}
    for threshold in (0.05, 0.4, 0.53, 0.54, 0.74, 0.8, 0.5, *([0.81, 1] if scale == "probability" else [])):
        page.get_by_label("Threshold").fill(str(threshold))
        shown, expected = verdicts(page), at_threshold(result, threshold)
        for tag in expected:
            heading = headings.get(tag.verdict, f"{tag.verdict.title()} {tag.reason or ''}".strip())
            assert shown[tag.tag].startswith(heading), (threshold, tag.tag)
        expect(page.locator(".mention:not(.doubtful)")).to_have_count(5)


@pytest.mark.parametrize("excerpt", [False, True])
def test_a_click_plays_a_mention_aloud_from_just_before_it(show, filmed, excerpt):
    page = show(filmed, html={"excerpt": excerpt})
    assert_plays_from(page, 3, place(page, "koala, said").click)
    page.evaluate(f"{VIDEO}.muted = true")
    assert_plays_from(page, 3, page.get_by_text("Hear it").click)


def test_the_keyboard_plays_each_mention_in_time_order_and_past_the_picture(show, filmed):
    page = show(filmed)
    lane(page, "Tasmania").locator(".label").focus()
    for second in (0, 6.2, 12):
        assert_plays_from(page, second, lambda: page.keyboard.press("ArrowRight"))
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
    assert_plays_from(page, 3, place(page, "koala, said").click)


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
    page.wait_for_function(f"{VIDEO}.readyState")
    place(page, "Hobart").click()
    expect(page.locator("figcaption")).to_have_text("Frame, 0:07.5, and where the words are")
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
    for title, key in [("koala, seen", "r"), ("koala, said", "w"), ("Hobart", "r"), ("Errol Flynn", "r")]:
        place(page, title).click()
        page.keyboard.press(key)
    expect(page.locator(".place.right")).to_have_count(3)
    expect(page.locator("#evidence")).to_contain_text("Is it said?")
    with page.expect_download() as download:
        page.get_by_text("Save 4 marks").click()
    download.value.save_as(path := tmp_path / "marks.csv")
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
    assert verdicts(page) == {"koala": "Seen", "wombat": "Unsure", "Errol Flynn": "Unsure"}
    assert [keyframe["time"] for keyframe in content(page)["keyframes"]] == [3, 5, 9]
    place(page, "wombat").click()
    expect(page.locator("figcaption")).to_have_text("Best keyframe, 0:09.0")
    page = show(replace(result, tags=(result["Tasmania"],)), html={"excerpt": True})
    expect(page.locator("#verdicts")).to_contain_text("Mentioned")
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
        "wild horses": "Seen",
        "koala": "Seen",
        "polar bear": "Never seen",
        "2019": "Filtered a date",
        "Some Channel": "Filtered cannot be judged",
    }
    assert "said" not in page.locator("main").inner_text()
