"""The report's page in a browser, from the command that writes it to the one that reads its verdicts."""

import base64
import json
import re

import pytest

from clips import flat, still, write_video
from evaluation.paints import PAINTS
from evaluation.reports import figures, table
from vidtag import load_image

A4_WIDTH = 703
"""In pixels, inside the page's margins."""


@pytest.fixture
def report(evaluate, open_page, tmp_path):
    def write_and_open(*arguments, **options):
        evaluate("-o", tmp_path / "report.html", *arguments, **options)
        return open_page(tmp_path / "report.html")

    return write_and_open


def colour(image):
    """Which of red, green and blue are lit."""
    jpeg = base64.b64decode(image.get_attribute("src").partition(",")[2])
    return "".join(
        name for name, mean in zip("rgb", load_image(jpeg).mean(axis=(0, 1)), strict=True) if mean > 128
    )


def question(page):
    return page.inner_text("#tag"), colour(page.locator("#keyframe"))


def saved(page, path):
    with page.expect_download() as download:
        page.click("#judge .save")
    assert download.value.suggested_filename == "verdicts.csv"
    download.value.save_as(path)
    return path


def test_judging_by_key_and_button_in_two_rounds(report, evaluate, tmp_path):
    page = report()
    assert "(2 unjudged)" in page.inner_text("tr:has-text('suggestion_accuracy')")
    page.keyboard.press("w")  # no question is open
    assert "0 of 5 judged" in page.inner_text("#judging") and "The first 2 give" in page.inner_text(
        "#judging"
    )
    page.click("text=Judge suggestions")
    assert question(page) == ("blue", "b")
    page.keyboard.press("w")
    assert question(page) == ("yellow", "rg")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#judge [aria-pressed=true]").startswith("Wrong")
    for _ in range(3):  # held down, it judges only the first
        page.keyboard.down("r")
    page.keyboard.up("r")
    assert page.inner_text("#judge .progress") == "1 of 5 judged."
    page.reload()
    page.click("text=Judge suggestions")
    assert question(page) == ("yellow", "rg")
    page.click("#judge button:has-text('Unsure')")
    first = saved(page, tmp_path / "first.csv")
    assert "the saved file as --verdicts" in page.inner_text("#judge")

    page = report("--verdicts", first)
    assert "1.000" in page.inner_text("tr:has-text('suggestion_accuracy')")
    page.click("text=Judge suggestions")
    assert question(page) == ("yellow", "r")
    page.keyboard.press("ArrowRight")
    for key in ("W", "w"):
        page.keyboard.press(key)
    assert question(page) == ("yellow", "r")  # the one that was skipped
    page.click("#judge button:has-text('Wrong')")
    second = saved(page, tmp_path / "second.csv")

    document = figures(evaluate("--json", "--verdicts", second))
    assert table(document, "Verdicts") == {"used": [1, 3, 1]}
    assert table(document, "Suggestions by category and threshold: match")["All videos"][1:4] == [0.4, 0.4, 5]
    assert not report("--verdicts", second).locator("#judging").count()


def test_the_folders_page_keeps_an_awkward_tag_as_text_without_storage(
    evaluate, dataset, open_page, tmp_path
):
    awkward = "=</script><b>x"
    (dataset / "words.txt").write_text(awkward)
    evaluate("--unjudged", tmp_path / "judging", refiners=["everywhere"])
    page = open_page(tmp_path / "judging" / "index.html")
    page.evaluate("Storage.prototype.setItem = null")
    page.click("text=Judge suggestions")
    assert page.inner_text("#tag") == awkward
    for key in ["r"] * 5 + ["Delete"]:
        page.keyboard.press(key)
    assert "does not keep your answers" in page.inner_text("#judge")
    verdicts = saved(page, tmp_path / "verdicts.csv")
    assert "\"'=" in verdicts.read_text("utf-8")
    document = figures(evaluate("--json", "--verdicts", verdicts, refiners=["everywhere"]))
    assert (document["suggestions_judged"], document["suggestions_unjudged"]) == (4, 1)


def test_a_mistake_shows_the_labelled_frame_beside_the_scored_one(report, dataset):
    red, blue = flat(PAINTS["red"]), flat(PAINTS["blue"])
    write_video(
        dataset / "flash.mp4", [*still(red, 0.4), blue, blue, *still(red, 3)]
    )  # too brief for a keyframe
    truth = {"flash.mp4": {"tags": ["red", "blue"], "moments": [{"time": 0.42, "visible": ["blue"]}]}}
    (dataset / "truth.csv").unlink()
    (dataset / "truth.json").write_text(json.dumps(truth))
    page = report("--set=histogram.shortest_shot=60")
    card = page.locator("section:has-text('placed wrongly') .card")
    assert re.fullmatch(r"red flash.mp4\s+0:00.4, labelled absent\s+0:01.\d, scored 1.00", card.inner_text())
    page.click("text=Contents")
    page.click("nav >> text=Own tags placed wrongly")
    assert 0 < card.bounding_box()["y"] < page.viewport_size["height"]
    small = card.locator("img").first.bounding_box()
    card.click()
    assert list(map(colour, page.locator("#card img").all())) == ["b", "r"]
    assert page.locator("#card img").first.bounding_box()["width"] > 3 * small["width"]
    page.keyboard.press("ArrowRight")
    assert re.search(r"Own tags missed.*blue.*labelled visible", page.inner_text("#enlarged"), re.DOTALL)
    page.keyboard.press("Escape")
    assert not page.is_visible("#enlarged")


@pytest.mark.parametrize("refiners", [["match"], ["match", "everywhere", "elsewhere"]])
def test_every_table_fits_a_laptop_a_phone_and_a_sheet(report, refiners):
    page = report("--threshold=0.4", "--threshold=0.75", refiners=refiners)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for media, width in [("screen", 1366), ("screen", 900), ("screen", 390), ("print", A4_WIDTH)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 650})
        edges = page.eval_on_selector_all(
            "td, th", "cells => cells.map(c => c.getBoundingClientRect().right)"
        )
        assert max(edges) <= width and page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("section:has-text('Own tags by category') td.best").first.is_visible()
