"""Conformance checks for tag filters, tag expanders and photo sources."""

from collections.abc import Sequence
from pathlib import Path

from vidtag.core.media import Photo, Video
from vidtag.core.protocols import PhotoSource, TagExpander
from vidtag.core.tags import Tag
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExpander, CheckedFilter, CheckedPhotoSource
from vidtag.plugins.checked.photo_source import is_available
from vidtag.testing.shapes import SHAPES
from vidtag.testing.under_test import AWKWARD_TAGS, PluginUnderTest


def check_tag_filter(tested: PluginUnderTest[CheckedFilter]) -> None:
    texts = [*SHAPES, "2019", "the", *AWKWARD_TAGS]
    tags = [*(Tag(text) for text in texts), Tag("beach", "suggested", source="photos")]
    for case, video in {
        "a video's tags": _video(tested.folder, texts),
        "photos' tags, with no video": None,
    }.items():
        plugin = tested.build()
        with tested.given("no tags"):
            plugin.filter([], video)
        with tested.given(case):
            judged = plugin.filter(tags, video)
        tested.require(
            [(tag.origin, tag.source) for tag in judged] == [(tag.origin, tag.source) for tag in tags],
            "keep each tag's origin and source",
        )
        tested.require(all(tag.reason != "" for tag in judged), "give a reason for each tag that it drops")
        tested.require(plugin.filter(tags, video) == judged, "judge the same tags alike each time")


def check_expander(tested: PluginUnderTest[CheckedExpander]) -> None:
    def proposals(texts: Sequence[str]) -> list[Tag]:
        plugin = tested.build().plugin_as(TagExpander)  # unchecked, as the wrapper forgives a None
        return list(plugin.expand(texts, _video(tested.folder, texts)))

    tags = [tested.example or SHAPES[0]]
    for case, texts in {"no tags": [], "tags with punctuation and other scripts": AWKWARD_TAGS}.items():
        with tested.given(case):
            proposals(texts)
    first, second = proposals(tags), proposals(tags)
    tested.require(first, f"propose something for {tags[0]!r}; give check() an `example` that it knows")
    tested.require(all(isinstance(tag, Tag) and tag.text.strip() for tag in first), "give vidtag.Tag objects")
    tested.require(first == second, "propose the same tags, in the same order, each time")


def check_photo_source(tested: PluginUnderTest[CheckedPhotoSource]) -> None:
    plugin = tested.build().plugin_as(PhotoSource)  # unchecked, as the wrapper trims a long answer
    tag, count = tested.example or SHAPES[0], 3
    tested.require(is_available(tested.info), "say that it is `available` where it works")
    found = list(plugin.search(tag, count))
    tested.require(found, f"find photos of {tag!r}; give check() an `example` that it has")
    tested.require(all(isinstance(photo, Photo) for photo in found), "return vidtag.Photo objects")
    tested.require(len(found) <= count, "return no more photos than it is asked for")
    tested.require(len({photo.id for photo in found}) == len(found), "give each photo its own id")
    again = [photo.id for photo in tested.build().plugin_as(PhotoSource).search(tag, count)]
    tested.require(again == [photo.id for photo in found], "give the same ids, in the same order, each time")
    with tested.given("a photo that an earlier run found"):
        data = tested.build().plugin_as(PhotoSource).load(found[0])
        tested.require(isinstance(data, bytes), "return bytes from load")
        load_image(data)
    with tested.given("a tag that no photo has"):
        tested.require(plugin.search(" ".join(AWKWARD_TAGS), count) is not None, "return an empty list")


def _video(folder: Path, tags: Sequence[str]) -> Video:
    return Video("shapes.mp4", folder / "shapes.mp4", "Shapes", tuple(tags))
