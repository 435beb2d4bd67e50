import getpass
import json

import pytest
from playwright.sync_api import expect

import clips
from pages import VIDEO, save_marks
from results import AWKWARD
from vidtag_plugins.exporters.page.video_paths import short_folders


@pytest.fixture
def search(run, flags, tmp_path, open_page):
    """Opens the page of a search, and gives the same hits as JSON."""

    def invoke(*arguments):
        printed = run("search", *arguments, *flags, "--json", "-o", tmp_path / "hits.html").stdout
        return open_page(tmp_path / "hits.html"), json.loads(printed)

    return invoke


def test_hits_are_ranked_under_their_query_and_a_click_plays_one(library, videos, subtitle, search):
    subtitle(videos / "home/b.mp4", "nothing", "a red door")
    library.index(videos)
    page, hits = search("red", "--without", "blue")
    expect(page.locator("h1")).to_have_text("“red”, without blue")
    expect(page.locator("#facts")).to_have_text("3 hits in 3 videos, best first")
    folders = [hit["source"].removeprefix(f"{videos.parent}/") for hit in hits]
    expect(page.locator(".file")).to_have_text(folders)
    expect(page.locator(".hit b")).to_have_text([f"{min(hit['score'], 0.99):.0%}" for hit in hits])
    expect(page.locator(".hit img")).to_have_count(3)
    expect(page.locator(".hit q")).to_contain_text("a red door")

    page.locator(".hit", has_text="c.mp4").click()
    page.wait_for_function(f"{VIDEO}?.src.endsWith('c.mp4') && !{VIDEO}.paused && {VIDEO}.currentTime > 2")
    assert page.evaluate(f"{VIDEO}.played.start(0)") == pytest.approx(2, abs=0.05)
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_hit_that_cannot_play_shows_its_own_picture_and_can_be_marked(empty, picture_of, search, tmp_path):
    shots = [picture_of(colour, seed) for seed, colour in enumerate(["red", "green", "red"])]
    empty.index(clips.write_shots(tmp_path / "old.avi", shots, codec="ffv1", rate=5))
    page, hits = search("red")
    expect(page.locator(".caption")).to_contain_text("cannot play “old.avi”")
    pictures = [image.get_attribute("src") for image in page.locator(".hit img").all()]
    assert len(set(pictures)) == 2
    page.locator(".hit").first.click()
    expect(page.locator("#stand-in")).to_have_attribute("src", pictures[0])
    page.keyboard.press("ArrowDown")
    expect(page.locator("#stand-in")).to_have_attribute("src", pictures[1])

    page.keyboard.press("n")
    page.reload()
    empty.correct_from(save_marks(page, tmp_path / "downloads" / "marks.csv"))
    assert hits[1]["start"] not in [hit.start for hit in empty.search("red")]


def test_a_search_that_finds_nothing_still_names_its_query(library, search):
    page, _ = search(AWKWARD[1], "--only", "said")
    expect(page.locator("h1")).to_have_text(f"“{AWKWARD[1]}”, only said")
    expect(page.locator("#facts")).to_have_text("Nothing was found.")


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (["/home/ann/Videos/2024/a.mp4"], ["2024"]),
        (["/home/ann/Videos/2024/a.mp4", "/home/ann/Videos/b.mp4"], ["Videos/2024", "Videos"]),
        (["/home/bob/a.mp4", "/media/ann/card/b.mp4", "/srv/films/c.mp4"], ["~", "~/card", "srv/films"]),
        (["C:\\Users\\Bob\\Videos\\a.mp4", "D:\\b.mp4"], ["~/Videos", ""]),
    ],
)
def test_folders_tell_videos_apart_without_naming_a_user(files, folders, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: "ann")
    assert short_folders(files) == folders
