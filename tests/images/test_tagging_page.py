import json

from playwright.sync_api import expect

from results import AWKWARD
from vidtag import images
from vidtag.images import tagging_page


def test_refine_shows_each_photo_with_its_tags(run, folder, by_colour, tmp_path, open_page):
    (folder / "red0.png").write_bytes(b"not a picture")
    file = tmp_path / "page.html"
    printed = run("images", "refine", folder, *by_colour, "--refiner", "tagrel", "--json", "-o", file).stdout
    page = open_page(file)
    shown = page.locator("article").evaluate_all(
        """cards => cards.map((card) => [card.querySelector("h2").textContent,
            ...["kept", "dropped", "added"].map((list) =>
                [...card.querySelectorAll(`.${list} bdi`)].map((tag) => tag.textContent))])"""
    )
    assert shown == [
        [photo["file"], *([each["tag"] for each in photo[action]] for action in ("keep", "drop", "add"))]
        for photo in json.loads(printed)["photos"]
    ]
    page.wait_for_function("[...document.images].filter((image) => image.naturalWidth).length == 29")
    expect(page.locator("details")).to_contain_text("red0.png")

    page.get_by_role("button", name="dropped").click()
    page.get_by_label("Filter by tag or file").fill("GREEN")
    expect(page.locator("article h2")).to_have_text(["red2.png", "green2.png"])


def test_recommend_keeps_names_as_text_and_folders_to_itself(run, folder, by_colour, paint, open_page):
    new, file = paint(folder.parent / "private" / "<b>&.jpg", "blue"), folder.parent / "page.html"
    tags = ["--tags", AWKWARD[1]]
    run("images", "recommend", new, *tags, "--photos", folder, *by_colour, "--refiner", "ridge", "-o", file)
    page = open_page(file)
    expect(page.locator("article h2")).to_have_text("<b>&.jpg")
    expect(page.locator("article .added bdi").first).to_have_text("blue")
    expect(page.locator("img")).to_have_count(1)
    assert "private" not in file.read_text("utf-8")
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_large_folder_is_shown_in_parts(folder, tmp_path, open_page):
    tagging = images.refine(folder, features="colour-moments", refiner="tagrel", filters="rules")
    many = images.Tagging([*tagging.photos] * 5, tagging.scale, [], {})
    (file := tmp_path / "page.html").write_text(tagging_page.to_html(many, folder), "utf-8")
    page = open_page(file)
    expect(page.locator("article")).to_have_count(120)
    page.get_by_text("Show more").click()
    expect(page.locator("article")).to_have_count(150)
    expect(page.get_by_text("Show more")).to_be_hidden()
