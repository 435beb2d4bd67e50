import base64
import getpass
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

import clips
import vidtag
from pages import VIDEO, save_marks
from results import made_up, wildlife
from vidtag import Photo, load_image, to_jpeg
from vidtag.inputs.verdict_table import read_verdicts
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash


def content_of(page):
    return json.loads(re.search(r'id="content"[^>]*>(.*?)</script>', page.read_text("utf-8"))[1])


def film(path, codec="libvpx"):
    path.parent.mkdir(parents=True, exist_ok=True)
    clips.write_shots(path, range(5), rate=5, codec=codec)
    return wildlife(2, source=str(path), title="", path=str(path), fingerprint=fingerprint(path))


def save_a_mark(page, path):
    page.locator(".span").first.click()
    page.keyboard.press("y")
    return save_marks(page, path)


def test_a_page_for_one_tag_holds_nothing_of_the_rest(run, tmp_path, browser):
    result = film(tmp_path / "a.webm")
    (tmp_path / "horse.jpg").write_bytes(to_jpeg(clips.scene(9), 64))
    horses = replace(result.tags[0], spans=(replace(result.tags[0].spans[0], photos=("1",)),))
    photos = (Photo("1", str(tmp_path / "horse.jpg"), title="horse.jpg"),)
    vidtag.export(replace(result, tags=(horses, *result.tags[1:]), photos=photos), tmp_path / "a.json")
    run("export", tmp_path / "a.json", "--tag", "koala", "-o", tmp_path / "a.html")
    content = content_of(tmp_path / "a.html")
    assert "horse" not in json.dumps(content)
    assert not content["photoPictures"]
    (video,) = content["videos"]
    assert (video["shots"], video["tags"][0]["scores"]) == ([{"start": 4, "end": 6}], {"0": 0.93})
    assert [keyframe["time"] for keyframe in video["keyframes"]] == [5]
    (picture,) = video["pictures"]
    assert abs(load_image(base64.b64decode(picture.split(",")[1])).astype(int) - clips.scene(2)).mean() < 8

    (tmp_path / "a.webm").unlink()
    page = browser.new_page()
    page.goto((tmp_path / "a.html").as_uri())
    for shown in ("#stand-in", "#evidence img", ".shot img"):
        expect(page.locator(shown)).to_have_attribute("src", picture)
    expect(page.locator("#answer h2")).to_contain_text("An excerpt")
    expect(page.locator("#tag-list")).to_be_hidden()
    page.locator("#ticks").click(position={"x": 5, "y": 5})
    expect(page.locator("#stand-in")).to_be_hidden()


def test_no_text_names_a_folder_or_a_login(exported):
    result = wildlife(source="/srv/ann/a.mp4", path="/srv/ann/a.mp4", title="/srv/ann/a.mp4")
    voted = replace(result.tags[0], spans=(replace(result.tags[0].spans[0], photos=("/srv/ann/1.jpg",)),))
    result = replace(
        result,
        tags=(voted,),
        photos=(Photo("/srv/ann/1.jpg", "/srv/ann/1.jpg", title="/srv/ann/1.jpg"),),
        notices=("/srv/ann/a.mp4 is damaged.",),
    )
    url = "https://ann:secret@videos.example/b.mp4"
    content = content_of(exported([result, made_up([0, 1], {}, source=url, url=url, title="")], "x.html"))
    assert not re.search(r"\bann\b|secret", json.dumps(content))
    first, second = content["videos"]
    assert (first["title"], first["notices"]) == ("a.mp4", ["a.mp4 is damaged."])
    assert first["photos"][0]["id"] == first["tags"][0]["found"][0]["photos"][0]
    assert second["name"] == "https://videos.example/b.mp4"


@pytest.mark.parametrize(
    ("video", "linked"),
    [("films/a é#1.webm", False), ("home/bob/films/a.webm", True), ("media/ann.lee/card/a.webm", True)],
)
def test_the_video_plays_and_marks_find_it_without_its_path(tmp_path, monkeypatch, browser, video, linked):
    monkeypatch.setattr(getpass, "getuser", lambda: "ann.lee")
    result, file = film(tmp_path / video), tmp_path / "pages" / "x.html"
    file.parent.mkdir()
    vidtag.export(result, file)
    vidtag.export(result, file)
    assert not re.search(rf"bob|ann\.lee|file://|{tmp_path.name}", file.read_text("utf-8"))
    assert (file.parent / ".vidtag-links").exists() == linked
    page = browser.new_page()
    page.goto(file.as_uri())
    page.wait_for_function("document.querySelector('video')?.videoWidth")
    marks = save_a_mark(page, tmp_path / "downloads" / "marks.csv")
    assert Path(read_verdicts(marks)[0].video).samefile(tmp_path / video)


def test_marks_correct_a_video_that_the_browser_cannot_play(tmp_path, browser):
    result = film(tmp_path / "card" / "a.avi", "ffv1")
    vidtag.export(result, tmp_path / "x.html")
    page = browser.new_page()
    page.goto((tmp_path / "x.html").as_uri())
    expect(page.locator(".caption")).to_contain_text("cannot play")
    marks = save_a_mark(page, tmp_path / "downloads" / "marks.csv")
    (correction,) = vidtag.Library(features="colour-moments", method="paper").correct_from(marks)
    assert (correction.source, correction.tag) == (result.video.path, "wild horses")


def test_marks_refuse_a_file_that_has_taken_the_videos_place(run, tmp_path, open_page):
    result = film(video := tmp_path / "a.webm")
    vidtag.export(
        replace(result, video=replace(result.video, sha256=content_hash(video))), tmp_path / "x.html"
    )
    marks = save_a_mark(open_page(tmp_path / "x.html"), tmp_path / "marks.csv")
    assert read_verdicts(marks)[0].sha256 == content_hash(video)
    clips.write_shots(video, range(5, 10), rate=5, codec="libvpx")  # of the same length
    assert "not the file that was marked" in run("correct", marks, status=1).stderr


def test_a_page_that_is_sent_plays_the_video_beside_it(tmp_path, browser):
    vidtag.export(film(tmp_path / "films" / "a.webm"), tmp_path / "x.html")
    (sent := tmp_path / "sent").mkdir()
    for file in ("x.html", "films/a.webm"):
        shutil.move(tmp_path / file, sent)
    page = browser.new_page()
    page.goto((sent / "x.html").as_uri())
    page.wait_for_function("document.querySelector('video')?.videoWidth")


def test_a_missing_file_and_a_different_one_get_their_own_words(run, tmp_path, open_page):
    video, saved, file = (tmp_path / name for name in ("a.webm", "a.json", "a.html"))
    vidtag.export(film(video), saved, file)
    page = open_page(file)
    caption = page.locator(".caption")
    original = video.rename(tmp_path / "original.webm")
    page.reload()
    expect(caption).to_contain_text("“a.webm” was not found. Put it beside this page")

    clips.write_shots(video, [7, 8], rate=5, codec="libvpx")
    page.reload()
    expect(caption).to_contain_text(
        "a different file from the one that was analysed: it lasts 0:04.0, not 0:10.0"
    )
    expect(page.locator("video")).to_have_count(0)
    page.get_by_text("Use it anyway").click()
    page.wait_for_function(f"{VIDEO}?.videoWidth")

    clips.write_shots(video, range(5, 10), rate=5, codec="libvpx")  # of the same length
    run("export", saved, "-o", file)
    page.reload()
    expect(caption).to_contain_text("“a.webm” is now a different file")

    video.unlink()
    run("export", saved, "-o", file)
    original.rename(video)
    page.reload()
    page.wait_for_function(f"{VIDEO}?.videoWidth")
