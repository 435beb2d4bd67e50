"""Conformance checks for video sources, shot detectors, feature extractors and exporters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from vidtag.core.arrays import Image
from vidtag.core.frame import Frame, Transition
from vidtag.core.result import Result
from vidtag.plugins.checked import CheckedDetector, CheckedExporter, CheckedExtractor, CheckedSource
from vidtag.testing.outcomes import result
from vidtag.testing.shapes import RATE, SHAPES, picture, write_video
from vidtag.testing.under_test import AWKWARD_TAGS, PluginUnderTest
from vidtag.video.container import open_video

_CHAPTER_SECONDS = 10
"""The shortest shot that every format can hold."""
_MODEL_NOISE = 0.02
"""Half-precision arithmetic differs by about this much from one size of batch to another."""


def check_source(tested: PluginUnderTest[CheckedSource]) -> None:
    plugin = tested.build()
    for other in ("", "no such file.mp4", "other://video", "C:\\Vidéos\\a.mp4"):
        with tested.given(f"the input {other!r}"):
            plugin.claims(other)
    example = tested.example or str(write_video(tested.folder / "shapes.mp4"))
    tested.require(plugin.claims(example), f"claim {example!r}; give check() an `example` that it does")
    video = plugin.fetch(example)
    tested.require(video.source == example, "keep the user's input as the video's `source`")
    with tested.given("the file that it fetched"):
        open_video(video.path).close()
    again = tested.build().fetch(example)
    tested.require((again.title, again.tags) == (video.title, video.tags), "describe a video alike each time")
    tested.require(len(list(plugin.list_members(example))) == 1, "list one member for a single video")


def check_detector(tested: PluginUnderTest[CheckedDetector]) -> None:
    black = np.zeros_like(picture(SHAPES[0]))
    stills = [picture(SHAPES[0]), picture(SHAPES[1]), black, *map(picture, SHAPES)]
    pictures = [still for still in stills for _ in range(RATE)]
    for case, few in {"no frames": [], "one frame": pictures[:1], "a still": pictures[:RATE]}.items():
        with tested.given(case):
            tested.require(not any(t.boundary for t in _detect(tested, few)), "find no transition")
    found = _detect(tested, pictures)
    starts = [transition.start for transition in found]
    tested.require(starts == sorted(starts), "give transitions in time order")
    tested.require(
        all(0 <= t.start <= t.boundary <= len(stills) for t in found),
        "give times within the video, in seconds",
    )
    tested.require(found == _detect(tested, pictures), "find the same transitions each time")


def _detect(tested: PluginUnderTest[CheckedDetector], pictures: Sequence[Image]) -> list[Transition]:
    """Stream the pictures through a new detector, and require each transition within its `delay`."""
    plugin, found, now = tested.build(), [], 0.0

    def frames() -> Iterator[Frame]:
        nonlocal now
        for number, image in enumerate(pictures):
            now = number / RATE
            small = np.asarray(Pillow.fromarray(image).resize((64, 36)).convert("YCbCr"))
            planes = np.rint(16 + small.transpose(2, 0, 1) * (219 / 255)).astype(np.uint8, order="C")
            yield Frame(now, planes, partial(np.copy, image))

    delay = plugin.delay
    for transition in plugin.detect(frames()):
        in_time = now - transition.start <= delay + 1 / RATE
        tested.require(in_time, f"yield each transition within {delay:g} s, or set a longer `delay`")
        found.append(transition)
    return found


def check_feature(tested: PluginUnderTest[CheckedExtractor]) -> None:
    plugin, images = tested.build(), [picture(shape) for shape in SHAPES[:3]]
    if plugin.learns:
        plugin.learn_from(images[:1])
        first = plugin.model, plugin.embed_images(images)
        plugin.learn_from(images)
        if plugin.model == first[0]:
            tested.require_close(plugin.embed_images(images), first[1], "change `model` with what it learns")
    vectors = plugin.embed_images(images)
    tested.require(np.array_equal(images[0], picture(SHAPES[0])), "leave the pictures as they are")
    tested.require(np.ptp(vectors, axis=0).any(), "tell different pictures apart")
    another = tested.build()
    another.learn_from(images)
    tested.require_close(another.embed_images(images), vectors, "give the same vectors each time")
    odd = {
        "a black picture": np.zeros_like(images[0]),
        "a picture of one pixel": images[0][:1, :1],
        "a tall, thin picture": images[0][:, 70:73],
    }
    for case, image in odd.items():
        with tested.given(f"{case} beside another"):
            beside = plugin.embed_images([image.copy(), images[1]])[1]
        tested.require_close(beside, vectors[1], "give a picture one vector in any batch", _MODEL_NOISE)
    if plugin.boxes:
        whole = plugin.describe(images[:1]).vectors
        tested.require_close(whole, vectors[:1], "put the whole picture first in embed_regions", _MODEL_NOISE)
    if plugin.reads_text:
        with tested.given("tags with punctuation and other scripts"):
            plugin.embed_texts([SHAPES[0], *AWKWARD_TAGS])


def check_exporter(tested: PluginUnderTest[CheckedExporter]) -> None:
    video = write_video(tested.folder / "shapes.mp4", seconds=_CHAPTER_SECONDS)
    made_up = partial(result, video=video, seconds=_CHAPTER_SECONDS)
    cases = {"a result": made_up(SHAPES), "tags with punctuation": made_up(AWKWARD_TAGS)}
    for number, (case, each) in enumerate(cases.items()):
        with tested.given(case):
            first, second = (_written(tested, f"{number}{copy}", [each]) for copy in "ab")
        tested.require(first and any(first), "write something")
        # Video encoders and archives may differ in their bytes from run to run.
        texts = [[None if b"\0" in data else data for data in files] for files in (first, second)]
        tested.require(texts[0] == texts[1], "write the same files, with the same text, each time")
    with tested.given("a result in which nothing is seen", may_refuse=True):
        _written(tested, "empty", [made_up(())])
    if tested.build().holds_several:
        with tested.given("several results"):
            tested.require(any(_written(tested, "all", list(cases.values()))), "write something")


def _written(tested: PluginUnderTest[CheckedExporter], place: str, results: Sequence[Result]) -> list[bytes]:
    """Export into a new folder called `place`, and return the contents of each file written."""
    plugin, folder = tested.build(), Path(tested.folder, place)
    folder.mkdir()
    path = folder / f"output{next(iter(plugin.extensions), '')}"
    if plugin.folder:
        path.mkdir()
    if "transcripts" not in plugin.needs:  # as in a real run
        results = [replace(each, transcripts=()) for each in results]
    plugin.write_results(results, path)
    tested.require(list(folder.iterdir()) == [path], "write to `path`, and nothing beside it")
    paths = sorted(path.rglob("*")) if plugin.folder else [path]
    return [file.read_bytes() for file in paths if file.is_file()]
