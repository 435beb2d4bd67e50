"""The promises of the plugins that are given tags."""

from collections.abc import Sequence

from vidtag.core.media import Photo, Video
from vidtag.core.protocols import PhotoSource, TagExpander
from vidtag.core.tags import Tag
from vidtag.inputs.photos import load_image
from vidtag.testing.shapes import SHAPES
from vidtag.testing.subject import AWKWARD_TAGS, Subject


def tag_filter(subject: Subject) -> None:
    texts = [*SHAPES, "2019", "the", *AWKWARD_TAGS]
    tags = [*(Tag(text) for text in texts), Tag("beach", "suggested", source="photos")]
    for case, video in {
        "a video's tags": _video(subject, texts),
        "photos' tags, with no video": None,
    }.items():
        plugin = subject.build()
        with subject.given("no tags"):
            plugin.filter([], video)
        with subject.given(case):
            judged = plugin.filter(tags, video)
        subject.require(
            [(tag.origin, tag.source) for tag in judged] == [(tag.origin, tag.source) for tag in tags],
            "keep each tag's origin and source",
        )
        subject.require(all(tag.reason != "" for tag in judged), "give a reason for each tag that it drops")
        subject.require(plugin.filter(tags, video) == judged, "judge the same tags alike each time")


def expander(subject: Subject) -> None:
    tags = [subject.example or SHAPES[0]]
    for case, texts in {"no tags": [], "tags with punctuation and other scripts": AWKWARD_TAGS}.items():
        with subject.given(case):
            list(subject.build().plugin_as(TagExpander).expand(texts, _video(subject, texts)))
    first, second = (
        list(subject.build().plugin_as(TagExpander).expand(tags, _video(subject, tags))) for _ in range(2)
    )
    subject.require(first, f"propose something for {tags[0]!r}; give check() an `example` that it knows")
    subject.require(
        all(isinstance(tag, Tag) and tag.text.strip() for tag in first), "give vidtag.Tag objects"
    )
    subject.require(first == second, "propose the same tags, in the same order, each time")


def photo_source(subject: Subject) -> None:
    plugin, tag, count = subject.build().plugin_as(PhotoSource), subject.example or SHAPES[0], 3
    found = list(plugin.search(tag, count))
    subject.require(found, f"find photos of {tag!r}; give check() an `example` that it has")
    subject.require(all(isinstance(photo, Photo) for photo in found), "return vidtag.Photo objects")
    subject.require(len(found) <= count, "return no more photos than it is asked for")
    subject.require(len({photo.id for photo in found}) == len(found), "give each photo its own id")
    again = [photo.id for photo in subject.build().plugin_as(PhotoSource).search(tag, count)]
    subject.require(again == [photo.id for photo in found], "give the same ids, in the same order, each time")
    with subject.given("a photo that an earlier run found"):
        data = subject.build().plugin_as(PhotoSource).load(found[0])
        subject.require(isinstance(data, bytes), "return bytes from load")
        load_image(data)
    with subject.given("a tag that no photo has"):
        subject.require(plugin.search(" ".join(AWKWARD_TAGS), count) is not None, "return an empty list")


def _video(subject: Subject, tags: Sequence[str]) -> Video:
    return Video("shapes.mp4", subject.folder / "shapes.mp4", "Shapes", tuple(tags))
