"""A result with every verdict, and ways to read and use its page."""

from dataclasses import replace

import clips
from results import made_up
from vidtag import Mention, TagResult, at_threshold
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


def place(page, title):
    return page.get_by_role("button", name=title).and_(page.locator(".place"))


def lane(page, tag):
    return page.locator(".lane").filter(has=page.get_by_title(tag, exact=True))


def verdicts(page):
    """Each of the video's tags, with the word over its group."""
    return page.evaluate(
        """Object.fromEntries([...document.querySelectorAll(".group:not(.suggested) .chip")].map((chip) =>
            [chip.textContent, chip.parentNode.firstChild.textContent.split(" ")[1]]))"""
    )


def save_marks(page, path):
    with page.expect_download() as download:
        page.locator("#save").click()
    download.value.save_as(path)
    return path


def assert_plays_from(page, second, action):
    page.wait_for_function(f"{VIDEO}?.readyState")
    page.locator("video").evaluate(
        "video => { video.pause(); window.cue = null; video.onseeking = () => (cue = video.currentTime) }"
    )
    action()
    page.wait_for_function(f"cue !== null && !{VIDEO}.paused && {VIDEO}.currentTime > cue + 0.1")
    assert abs(page.evaluate("cue") - second) < 0.05
