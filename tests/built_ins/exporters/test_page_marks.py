"""Marks on the result page, and the rules that its scripts share with Python."""

import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import vidtag
from pages import film, lane, place, save_marks, talk, verdicts
from results import made_up, wildlife
from vidtag import Correction, at_threshold, clock, merge_spans
from vidtag.inputs.verdict_table import read_verdicts
from vidtag.scoring.corrections import corrected


def titles(page, tag):
    return lane(page, tag).locator(".place:not(.missed)").evaluate_all("all => all.map((each) => each.title)")


def test_marks_change_the_verdicts_and_the_list_and_last_with_the_ticks(show):
    page = show(wildlife())
    page.get_by_role("checkbox", name="koala").dblclick()  # a tick that is put back decides nothing
    lane(page, "polar bear").locator(".label").click()
    expect(page.locator("#evidence .question")).to_have_text("Is it here?YesNo")
    page.get_by_role("button", name="Yes").click()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("n")
    page.get_by_role("checkbox", name="tree").uncheck()
    for _ in range(2):
        assert {"polar bear": "seen", "koala": "absent"}.items() <= verdicts(page).items()
        expect(page.locator("#tag-list")).to_have_value("wild horses,polar bear,Some Channel,beach")
        listed = ["koala is not seen at 0:24.0–0:36.0", "polar bear is seen at 0:36.0–0:48.0"]
        expect(page.locator("#mark-list li")).to_contain_text(listed)
        expect(page.locator("#marks pre")).to_have_text("vidtag correct marks.csv")
        page.reload()
    page.get_by_text("Take back").first.click()
    page.get_by_text("Undo my ticks").click()
    expect(page.locator("#tag-list")).to_have_value("wild horses,koala,polar bear,Some Channel,beach,tree")


def test_a_miss_is_marked_by_a_click_on_its_lane(show):
    page = show(talk())
    lane(page, "Neil Armstrong").locator(".track").click()  # in the middle of 13.5 s
    page.keyboard.press("y")
    assert titles(page, "Neil Armstrong") == ["Neil Armstrong, seen 0:06.0–0:08.0, yours"]


def test_marks_show_at_any_threshold_and_the_newest_wins(show, tmp_path):
    page = show(wildlife())
    place(page, "koala").click()
    page.keyboard.press("y")
    page.get_by_label("Threshold").fill("0.25")
    place(page, "koala, seen 0:36").click()
    page.keyboard.press("n")
    place(page, "koala, seen 0:24").click()
    page.keyboard.press("n")
    denied = ["koala, not seen 0:24.0–0:36.0, yours", "koala, not seen 0:36.0–0:48.0, yours"]
    for threshold in ("0.05", "1"):
        page.get_by_label("Threshold").fill(threshold)
        assert titles(page, "koala") == denied
    saved = read_verdicts(save_marks(page, tmp_path / "marks.csv"))
    assert [(each.start, each.right) for each in saved] == [(36, False), (24, False)]


def test_saved_marks_correct_the_video_and_yield_to_later_corrections(run, open_page, tmp_path):
    video, saved, file = (tmp_path / name for name in ("talk.mp4", "talk.json", "talk.html"))
    vidtag.export(film(video), saved, file)
    page = open_page(file)
    place(page, "horse").click()
    page.keyboard.press("n")
    quickly = ["--method", "paper", "--features", "colour-moments"]
    run("correct", save_marks(page, tmp_path / "marks.csv"), *quickly)
    run("correct", video, "horse", 0, 1, *quickly)
    run("export", saved, "-o", file)
    page.reload()
    expect(page.locator("#mark-list li")).to_have_count(0)
    page.get_by_label("Threshold").fill("0.1")
    assert titles(page, "horse") == [
        "horse, seen 0:00.0–0:01.0, yours",
        "horse, not seen 0:01.0–0:02.0, yours",
    ]


def test_a_browser_that_keeps_nothing_says_so(show):
    page = show(wildlife())
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused') }")
    page.reload()
    page.keyboard.press("y")
    expect(page.get_by_text("will not keep your marks")).to_be_visible()


def mixed_result(chance, scale):
    """Every verdict, two tags with one core, a full tag list, and corrections within stretches."""
    result = talk(fingerprint="f")

    def scores(count, name):
        return {f"{name} {n}": [round(chance.random() ** 3, 3) for _ in range(5)] for n in range(count)}

    more = made_up([0, 2, 4, 6, 8, 10], scores(3, "own"), scores(12, "a suggestion with a very long name"))
    rated = [replace(tag, usefulness=chance.random()) for tag in (*more.suggested, *more.near_misses)]
    own = [tag for tag in more.tags if tag.origin == "video"]
    rated.append(replace(result["Tasmania"], tag="Hobart", origin="suggested", usefulness=0.7))
    tags = (*result.tags, *own, replace(result["horse"], tag="horse videos", core="horse"), *rated)
    result = at_threshold(replace(result, tags=tags, scale=scale, unsure_threshold=0.3), 0.5, 0.6)
    ranges = [("own 0", 0.5, 1.5, True), ("own 1", 3.5, 6.5, False), ("own 2", 8, 8.5, False)]
    return corrected(result, [Correction(0, "f", "", *each) for each in ranges])


CLICK_AND_ANSWER = """([row, which, answer]) => {
    const lanes = document.querySelectorAll("#lanes .lane");
    const buttons = lanes[row % lanes.length].querySelectorAll("button");
    buttons[which % buttons.length].click();
    document.getElementById(answer)?.click();
}"""
FOUND = """() => [...document.querySelectorAll(".place:not(.doubtful, .no)")].map(({ title, place }) =>
    [title.split(",")[0], place.kind, place.start, place.end])"""


def joined(ranges):
    """By tag and kind, the times that the ranges cover."""
    spans = {}
    for tag, kind, start, end in ranges:
        spans.setdefault((tag, kind), []).append(vidtag.Span(start, end, 0))
    return {key: [(clock(s.start), clock(s.end)) for s in merge_spans(own)] for key, own in spans.items()}


@pytest.mark.parametrize(("seed", "scale"), [(1, "probability"), (2, "probability"), (3, "score")])
def test_the_page_and_python_agree_under_any_thresholds_and_marks(show, tmp_path, seed, scale):
    chance = random.Random(seed)
    result = mixed_result(chance, scale)
    page = show(result)
    page.set_viewport_size({"width": 1200, "height": 1700})  # so that every lane is drawn
    for own, suggested in [(0.5, 0.6), (0.05, 0.1), (0.4, 0.8), (0.8, 0.3), (0.53, 0.6), (0.74, 0.05)]:
        page.get_by_label("Threshold").fill(str(own))
        page.get_by_label("For suggestions").fill(str(suggested))
        for _ in range(6):
            page.evaluate(
                CLICK_AND_ANSWER,
                [chance.randrange(99), chance.randrange(9), chance.choice(["yes", "no", "no"])],
            )
        marks = read_verdicts(save_marks(page, tmp_path / "marks.csv"))
        corrections = [Correction(0, "f", "", m.tag, m.start, m.end, m.right, kind=m.kind) for m in marks]
        expected = corrected(at_threshold(result, own, suggested), corrections)

        words = {
            tag.tag: tag.verdict.replace("not-seen", "absent") for tag in expected if tag.origin == "video"
        }
        assert verdicts(page) == words
        places = [(t.tag, getattr(p, "kind", "seen"), p.start, p.end) for t in expected for p in t.places]
        assert joined(page.evaluate(FOUND)) == joined(places)
        assert page.locator("#tag-list").input_value() == str(expected.improved_tags)
