import csv
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import clips
from results import AWKWARD, awkward, crowded, made_up, wildlife
from vidtag import Photo, at_threshold, to_jpeg
from vidtag.inputs.verdict_table import read_verdicts


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "wild #1 100%.webm"
    return wildlife(2, path=str(clips.write_shots(path, range(5), rate=5, codec="libvpx")))


def names(page):
    return page.locator(".lane .label bdi").all_text_contents()


def span(page, title):
    return page.get_by_role("button", name=title).and_(page.locator(".span"))


def test_a_click_seeks_and_the_playhead_follows(show, filmed):
    page = show(filmed)
    assert names(page) == ["wild horses", "koala", "polar bear", "beach", "tree"]
    span(page, "koala").click()
    page.wait_for_function("Math.abs(document.querySelector('video').currentTime - 4) < 0.05")
    assert page.locator("#playhead").bounding_box()["x"] == pytest.approx(
        span(page, "koala").bounding_box()["x"], abs=3
    )
    expect(page.locator(".shot[aria-current]")).to_contain_text("koala")
    page.evaluate("document.querySelector('video').currentTime = 9")
    expect(page.locator(".lane.on bdi")).to_have_text(["wild horses"])


def test_a_click_lands_on_its_scene_when_every_timestamp_is_late(show, tmp_path):
    frames = [clips.scene(second // 2) for second in range(10)]
    path = clips.write_video(tmp_path / "late.webm", frames, rate=1, codec="libvpx", times=range(10, 20))
    page = show(wildlife(2, path=str(path)))
    span(page, "koala").click()
    page.wait_for_function("Math.abs(document.querySelector('video').currentTime - 14) < 0.05")
    expect(page.locator(".shot[aria-current]")).to_contain_text("koala")


def test_the_keyboard_reaches_spans_and_shots(show, filmed):
    page = show(filmed)
    page.locator(".lane button.label").first.focus()
    for key, time in [
        ("ArrowRight", "0:00.0"),
        ("ArrowRight", "0:08.0"),
        ("ArrowDown", "0:08.0"),
        ("Enter", "0:04.0"),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#now")).to_have_text(time)
    page.locator(".shot button[tabindex='0']").press("ArrowRight")
    expect(page.locator("#now")).to_have_text("0:02.0")
    page.keyboard.press("k")
    page.wait_for_function("!document.querySelector('video').paused")
    page.keyboard.type("/KOÁ")
    assert names(page) == ["koala"]
    expect(page.locator(".shot")).to_have_count(1)


def test_the_slider_agrees_with_the_library(show):
    result = crowded(40, tags=3, suggestions=3)
    page = show(result)
    for threshold in (0.9, 0.35):
        page.get_by_label("Threshold").fill(str(threshold))
        expected = at_threshold(result, threshold)
        found = page.locator(".span:not(.doubtful)")
        expect(found).to_have_count(sum(len(tag.spans) for tag in expected.tags))
    page.get_by_text("Reset").click()
    expect(page.locator(".span")).to_have_count(sum(len(tag.spans) for tag in result.tags))


def test_keyframes_stand_in_for_a_file_that_the_browser_cannot_play(show, tmp_path):
    page = show(
        wildlife(1, path=str(clips.write_shots(tmp_path / "a.avi", range(5), 1, rate=5, codec="ffv1")))
    )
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
    expect(page.locator("footer")).to_contain_text("Not endorsed.")


def test_the_improved_list_keeps_what_cannot_be_judged_and_fits_youtube(show):
    page = show(wildlife())
    page.get_by_text("Copy the list").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "wild horses,koala,Some Channel,beach,tree"
    page.get_by_role("checkbox", name="koala").uncheck()
    assert "koala" not in page.locator("#tag-list").input_value()
    tags = show(crowded(30, tags=2, suggestions=70)).locator("#tag-list").input_value().split(",")
    assert 480 < len(",".join(f'"{tag}"' for tag in tags)) <= 500


def test_awkward_tags_stay_text_and_marks_are_saved_for_the_other_commands(show, tmp_path):
    page = show(awkward(path="/videos/wild, 1.mp4"))
    assert names(page) == list(AWKWARD)
    assert page.title().startswith("=1+1 </script>")
    for number, key in [(0, "r"), (1, "w"), (2, "r"), (2, "r")]:
        page.locator(".span").nth(number).click()
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.get_by_text("Save 2 marks").click()
    download.value.save_as(path := tmp_path / "marks.csv")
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


def test_several_videos_share_a_page(show, filmed):
    hit = made_up([0, 9], {"dog on a beach": [0.7]}, title="Holiday")
    page = show([filmed, replace(hit, shots=(), keyframes=(), tags=(replace(hit.tags[0], scores={}),))])
    page.locator("#videos").get_by_text("Holiday").click()
    assert names(page) == ["dog on a beach"]
    expect(page.get_by_text("Improved tag list")).to_be_hidden()
    page.get_by_label("Threshold").fill("0.6")
    expect(page.locator(".span")).to_have_count(1)


def test_pictures_shrink_to_fit_and_only_the_shots_in_view_are_drawn(show, tmp_path):
    result = replace(crowded(300, tags=2, suggestions=2), thumbnails=[to_jpeg(clips.scene(1), 384, 98)] * 300)
    page = show(result, html={"megabytes": 1})
    assert (tmp_path / "page.html").stat().st_size < 1.1e6 < sum(map(len, result.thumbnails))
    expect(page.locator(".shot")).to_have_count(300)
    page.locator(".shot").last.scroll_into_view_if_needed()
    expect(page.locator(".shot").last.locator("img")).to_be_visible()
    assert page.locator(".shot img").count() < 40
