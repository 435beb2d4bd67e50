import csv
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import clips
from pages import VIDEO, assert_plays_from, lane, save_marks, talk, verdicts
from results import AWKWARD, awkward, crowded, made_up, wildlife
from vidtag import Photo, Section, at_threshold, clock, score_text, to_jpeg
from vidtag.inputs.verdict_table import read_verdicts


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "wild #1 100%.webm"
    return wildlife(2, path=str(clips.write_shots(path, range(5), rate=5, codec="libvpx")))


def names(page):
    return page.locator(".lane .label bdi").all_text_contents()


def span(page, title):
    return page.get_by_role("button", name=title).and_(page.locator(".span"))


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (390, 700)])
def test_the_first_screen_has_every_verdict(show, width, height):
    scores = [0.9, 0.9, 0.45, 0.1]
    own = {f"long tag {n}": [scores[n % 4]] for n in range(32)}  # about all that YouTube allows
    result = made_up([0, 9], own, {"beach": [0.9]}, {"2019": "a date"})
    page = show(replace(result, tags=(*result.tags, talk()["Tasmania"])))
    page.set_viewport_size({"width": width, "height": height})
    counts = ["16 seen", "1 mentioned", "8 unsure", "8 absent", "1 filtered", "1 suggested"]
    expect(page.locator(".group h3")).to_have_text(counts)
    assert len(verdicts(page)) == 34
    expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
    page.locator("#answer").get_by_text("long tag 31").click()
    expect(page.locator("#evidence h2")).to_have_text("long tag 31absent")
    for part in ("#screen", "#yes"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_click_plays_a_span_and_the_playhead_follows(show, filmed):
    page = show(filmed)
    assert names(page) == ["wild horses", "koala", "polar bear", "2019", "Some Channel", "beach", "tree"]
    assert_plays_from(page, 4, span(page, "koala").click)
    page.evaluate(f"{VIDEO}.pause(); {VIDEO}.currentTime = 4")
    expect(page.locator("#now")).to_have_text("0:04.0")
    assert page.locator("#playhead").bounding_box()["x"] == pytest.approx(
        span(page, "koala").bounding_box()["x"], abs=3
    )
    expect(page.locator(".shot[aria-current]")).to_contain_text("koala")
    page.evaluate(f"{VIDEO}.currentTime = 9")
    expect(page.locator(".lane.on bdi")).to_have_text(["wild horses"])


def test_zoomed_lanes_follow_the_playhead_until_they_are_scrolled(show, filmed):
    page = show(filmed)
    page.get_by_label("Zoom").fill("1")
    scroller = page.locator("#scroller")
    page.wait_for_function(f"{VIDEO}?.readyState")
    page.evaluate(f"{VIDEO}.currentTime = 2.2; {VIDEO}.play()")
    page.wait_for_function("scroller.scrollLeft > 0")

    page.evaluate(f"scroller.scrollLeft = 1100; {VIDEO}.currentTime = 0")
    page.wait_for_function(f"{VIDEO}.currentTime > 0.3")
    page.get_by_label("Threshold").fill("0.2")
    page.keyboard.press("n")
    assert_plays_from(page, 4, lambda: span(page, "koala").dispatch_event("click"))  # it starts out of view
    assert scroller.evaluate("box => box.scrollLeft") == 1100


def test_a_click_lands_on_its_scene_when_every_timestamp_is_late(show, tmp_path):
    frames = [clips.scene(second // 2) for second in range(10)]
    path = clips.write_video(tmp_path / "late.webm", frames, rate=1, codec="libvpx", times=range(10, 20))
    page = show(wildlife(2, path=str(path)))
    assert_plays_from(page, 14, span(page, "koala").click)
    page.evaluate(f"{VIDEO}.pause(); {VIDEO}.currentTime = 14.5")
    expect(page.locator(".shot[aria-current]")).to_contain_text("koala")


def test_the_keyboard_reaches_spans_and_shots(show):
    page = show(wildlife(2))
    page.locator("#scroller").focus()
    for key, tag, time in [
        ("ArrowRight", "wild horses", "0:08.0"),
        ("ArrowLeft", "wild horses", "0:00.0"),
        ("ArrowDown", "koala", "0:04.0"),
        ("ArrowDown", "polar bear", "0:06.0"),
    ]:
        page.keyboard.press(key)
        for shown in ("#evidence h2 bdi", ".lane[aria-current] bdi"):
            expect(page.locator(shown)).to_have_text(tag)
        expect(page.locator("#now")).to_have_text(time)
    page.locator(".shot button[tabindex='0']").press("ArrowRight")
    expect(page.locator("#now")).to_have_text("0:02.0")
    page.keyboard.type("/KOÁ")
    assert names(page) == ["koala"]
    expect(page.locator(".shot")).to_have_count(1)


def test_chapters_play_and_stay_out_of_an_excerpt(show, filmed, tmp_path):
    result = replace(filmed, sections=(Section(0, 6, "Wild <b>horses"), Section(6, 10, "A secret topic")))
    page = show(result)
    expect(page.locator("#chapter-list li")).to_have_text(["0:00 Wild <b>horses", "0:06 A secret topic"])
    assert_plays_from(page, 6, page.locator("#chapter-list").get_by_text("secret").click)
    expect(page.locator(".chapter.on")).to_have_text("A secret topic")
    expect(show(result, html={"excerpt": True}).locator("#chapters")).to_be_hidden()
    assert "secret" not in (tmp_path / "page.html").read_text("utf-8")


def test_k_plays_and_pauses(show, filmed):
    page = show(filmed)
    page.wait_for_function(f"{VIDEO}?.readyState")
    for is_paused in (False, True):
        page.keyboard.press("k")
        assert page.evaluate(f"{VIDEO}.paused") == is_paused


def test_the_card_follows_the_threshold_and_suggestions_have_their_own(show):
    page = show(at_threshold(wildlife(), 0.5, 0.85))
    expect(page.locator("output")).to_have_text(["50%", "85%"])
    span(page, "koala").click()
    page.get_by_label("Threshold").fill("0.95")
    expect(page.locator("#evidence h2")).to_have_text("koalaunsure")
    expect(page.locator("#evidence")).to_contain_text("Perhaps seen at 0:24.0–0:36.0")
    lane(page, "wild horses").locator(".track").click()
    expect(page.locator("#evidence")).to_contain_text("wild horsesseen elsewhereNot seen at 0:24.0–0:36.0")
    span(page, "beach").click()
    page.get_by_label("For suggestions").fill("0.95")
    expect(page.locator("#evidence")).to_contain_text(
        "Not seen at 0:00.0–0:12.0: 90%, under the threshold of 95%"
    )
    page.get_by_label("For suggestions").fill("0.4")
    expect(page.locator(".group.suggested .chip")).to_have_text(["beach", "tree", "sand"])
    page.get_by_text("Reset").click()
    expect(page.locator("#evidence")).to_contain_text("Seen at 0:00.0–0:12.0")


def test_the_controls_agree_with_the_lanes_after_back(show):
    page = show(wildlife())
    spans = page.locator(".span").count()
    for label, value in [("Threshold", "0.95"), ("Zoom", "0.5"), ("Filter tags", "koala")]:
        page.get_by_label(label).fill(value)
    page.goto("about:blank")
    page.go_back()
    for label, value in [("Threshold", "0.5"), ("Zoom", "0"), ("Filter tags", "")]:
        expect(page.get_by_label(label)).to_have_value(value)
    expect(page.locator(".span")).to_have_count(spans)


def test_any_tag_can_be_chosen(show):
    page = show(talk())
    for tag, words in [
        (
            "polar bear",
            "Not seen at 0:02.0–0:04.0: 4%, under the threshold of 50%. This is its nearest miss.",
        ),
        ("penguin", "Not seen at 0:00.0–0:02.0: 0%"),
        ("Neil Armstrong", "Never said or written."),
        ("2019", "Filtered: a date."),
    ]:
        lane(page, tag).locator(".label").click()
        expect(page.locator("#evidence h2 bdi")).to_have_text(tag)
        expect(page.locator("#evidence")).to_contain_text(words)


def test_keyframes_stand_in_for_a_file_that_the_browser_cannot_play(show, tmp_path):
    page = show(
        wildlife(1, path=str(clips.write_shots(tmp_path / "a.avi", range(5), 1, rate=5, codec="ffv1")))
    )
    expect(page.locator(".caption")).to_contain_text("This browser cannot play “a.avi”")
    span(page, "koala").click()
    expect(page.locator("#stand-in")).to_have_attribute(
        "src", page.locator(".shot img").nth(2).get_attribute("src")
    )


def test_evidence_credit_and_links_to_the_site(show):
    url = "https://www.youtube.com/watch?v=abc&t=5s"
    photos = (
        Photo(
            "1",
            "https://photos.example/1.jpg",
            (),
            None,
            "Dozing",
            "A. B.",
            "CC BY 2.0",
            "https://photos.example/1",
        ),
        Photo("2", "https://photos.example/2.jpg", page="javascript:alert(1)"),
    )
    result = made_up([0, 70, 80], {"koala": [0, 1]}, source=url, url=url)
    found = replace(result.tags[0].spans[0], region=(0.5, 0, 1, 0.25), photos=("1", "2"))
    tags, pictures = (replace(result.tags[0], spans=(found,)),), [to_jpeg(clips.scene(1), 99)] * 2
    page = show(replace(result, tags=tags, photos=photos, thumbnails=pictures, notices=("Not endorsed.",)))
    expect(page.locator(".voters")).to_contain_text("Dozing by A. B. (CC BY 2.0)")
    links = [link.get_attribute("href") for link in page.locator("#evidence a").all()]
    assert links == ["https://www.youtube.com/watch?v=abc&t=70", "https://photos.example/1"]
    frame, region = (page.locator(part).bounding_box() for part in (".frame", ".region"))
    assert (region["x"] - frame["x"], region["height"]) == pytest.approx(
        (frame["width"] / 2, frame["height"] / 4), abs=1
    )
    expect(page.locator("#notices")).to_contain_text("Not endorsed.")


def test_the_improved_list_keeps_what_cannot_be_judged_and_fits_youtube(show):
    page = show(wildlife())
    page.get_by_text("Copy the list").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "wild horses,koala,Some Channel,beach,tree"
    page.get_by_role("checkbox", name="koala").uncheck()
    assert "koala" not in page.locator("#tag-list").input_value()


def test_tags_without_room_look_different_until_room_is_made(show):
    result = made_up([0, 9], {f"a rather long tag {n}": [0.9] for n in range(23)}, {"beach house": [0.9]})
    page = show(result)
    expect(page.locator("#tag-list")).to_have_value(str(result.improved_tags))
    no_room = [each.text for each in result.improved_tags.decisions if each.action == "no room"]
    expect(page.locator(".left-out bdi")).to_have_text(no_room)
    expect(page.locator(".left-out bdi").first).to_have_css("text-decoration-line", "line-through")
    for number in range(len(no_room)):
        page.get_by_role("checkbox").nth(number).uncheck()
    expect(page.locator(".left-out")).to_have_count(0)


def test_awkward_tags_stay_text_and_marks_are_saved_for_the_other_commands(show, tmp_path):
    page = show(awkward(path="/videos/wild, 1.mp4"))
    assert names(page) == list(AWKWARD)
    assert page.title().startswith("=1+1 </script>")
    for number, key in [(0, "y"), (1, "n"), (2, "y"), (2, "y")]:
        page.locator(".span").nth(number).click()
        page.keyboard.press(key)
    path = save_marks(page, tmp_path / "marks.csv")
    assert list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1][1] == "'=1+1"
    assert [(v.video, v.tag, v.start, v.end, v.right) for v in read_verdicts(path)] == [
        ("wild, 1.mp4", AWKWARD[0], 0, 12, True),
        ("wild, 1.mp4", AWKWARD[1], 12, 24, False),
    ]


def test_a_phone_in_the_dark(show):
    page = show(awkward())
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_several_videos_share_a_page_but_not_their_marks(show, filmed):
    page = show([filmed, made_up([0, 9], {"wild horses": [0.7]}, title="Holiday", source="holiday.mp4")])
    page.keyboard.press("n")
    page.locator("#videos").get_by_text("Holiday").click()
    assert (names(page), verdicts(page)) == (["wild horses"], {"wild horses": "seen"})
    page.locator("#mark-list").get_by_text("is not seen at 0:00.0–0:04.0 in Wildlife").click()
    expect(page.locator("h1")).to_have_text("Wildlife")
    expect(page.locator("#no")).to_have_attribute("aria-pressed", "true")


def test_pictures_shrink_to_fit_and_only_the_shots_in_view_are_drawn(show, tmp_path):
    result = replace(crowded(300, tags=2, suggestions=2), thumbnails=[to_jpeg(clips.scene(1), 384, 98)] * 300)
    page = show(result, html={"megabytes": 1})
    assert (tmp_path / "page.html").stat().st_size < 1.1e6 < sum(map(len, result.thumbnails))
    expect(page.locator(".shot")).to_have_count(300)
    page.locator(".shot").last.scroll_into_view_if_needed()
    expect(page.locator(".shot").last.locator("img")).to_be_visible()
    assert page.locator(".shot img").count() < 40


def test_times_and_scores_are_rounded_as_in_the_terminal(show):
    cuts, scores = [0, 0.25, 0.75, 59.95, 3599.96, 3700], [0.985, 0, 0.625, 0, 0.999]
    page = show(made_up(cuts, {"koala": scores}))
    assert [each.get_attribute("title") for each in page.locator(".span").all()] == [
        f"koala, seen {clock(cuts[n])}–{clock(cuts[n + 1])}, {score_text(scores[n], 'probability')}"
        for n in (0, 2, 4)
    ]
