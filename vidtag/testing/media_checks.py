"""The promises of the plugins that handle files and pictures."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image as Pillow

from vidtag.core.arrays import Image
from vidtag.core.frame import Frame, Transition
from vidtag.testing.outcomes import result
from vidtag.testing.shapes import RATE, SHAPES, picture, write_video
from vidtag.testing.subject import AWKWARD_TAGS, Subject
from vidtag.video.container import open_video

_CHAPTER_SECONDS = 10
"""The shortest shot that every format can hold."""
_MODEL_NOISE = 0.02
"""Half-precision arithmetic differs by about this much from one size of batch to another."""


def source(subject: Subject) -> None:
    plugin = subject.build()
    for other in ("", "no such file.mp4", "other://video", "C:\\Vidéos\\a.mp4"):
        with subject.given(f"the input {other!r}"):
            plugin.claims(other)
    example = subject.example or str(write_video(subject.folder / "shapes.mp4"))
    subject.require(plugin.claims(example), f"claim {example!r}; give check() an `example` that it does")
    video = plugin.fetch(example)
    subject.require(video.source == example, "keep the user's input as the video's `source`")
    with subject.given("the file that it fetched"):
        open_video(video.path).close()
    again = subject.build().fetch(example)
    subject.require(
        (again.title, again.tags) == (video.title, video.tags), "describe a video alike each time"
    )
    if hasattr(plugin, "members"):
        subject.require(len(list(plugin.members(example))) == 1, "list one member for a single video")


def detector(subject: Subject) -> None:
    black = np.zeros_like(picture(SHAPES[0]))
    stills = [picture(SHAPES[0]), picture(SHAPES[1]), black, *map(picture, SHAPES)]
    pictures = [still for still in stills for _ in range(RATE)]
    for case, few in {"no frames": [], "one frame": pictures[:1], "a still": pictures[:RATE]}.items():
        with subject.given(case):
            subject.require(not any(t.boundary for t in _detect(subject, few)), "find no transition")
    found = _detect(subject, pictures)
    starts = [transition.start for transition in found]
    subject.require(starts == sorted(starts), "give transitions in time order")
    subject.require(
        all(0 <= t.start <= t.boundary <= len(stills) for t in found),
        "give times within the video, in seconds",
    )
    subject.require(found == _detect(subject, pictures), "find the same transitions each time")


def _detect(subject: Subject, pictures: Sequence[Image]) -> list[Transition]:
    plugin, found, now = subject.build(), [], 0.0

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
        subject.require(in_time, f"yield each transition within {delay:g} s, or set a longer `delay`")
        found.append(transition)
    return found


def feature(subject: Subject) -> None:
    plugin, images = subject.build(), [picture(shape) for shape in SHAPES[:3]]
    if plugin.learns:
        plugin.fit(images[:1])
        first = plugin.model, plugin.embed_images(images)
        plugin.fit(images)
        if plugin.model == first[0]:
            subject.require_close(plugin.embed_images(images), first[1], "change `model` with what it learns")
    vectors = plugin.embed_images(images)
    subject.require(np.array_equal(images[0], picture(SHAPES[0])), "leave the pictures as they are")
    subject.require(np.ptp(vectors, axis=0).any(), "tell different pictures apart")
    if (another := subject.build()).learns:
        another.fit(images)
    subject.require_close(another.embed_images(images), vectors, "give the same vectors each time")
    odd = {
        "a black picture": np.zeros_like(images[0]),
        "a picture of one pixel": images[0][:1, :1],
        "a tall, thin picture": images[0][:, 70:73],
    }
    for case, image in odd.items():
        with subject.given(f"{case} beside another"):
            beside = plugin.embed_images([image.copy(), images[1]])[1]
        subject.require_close(beside, vectors[1], "give a picture one vector in any batch", _MODEL_NOISE)
    if plugin.boxes:
        whole = plugin.describe(images[:1]).vectors
        subject.require_close(
            whole, vectors[:1], "put the whole picture first in embed_regions", _MODEL_NOISE
        )
    if plugin.reads_text:
        with subject.given("tags with punctuation and other scripts"):
            plugin.embed_texts([SHAPES[0], *AWKWARD_TAGS])


def exporter(subject: Subject) -> None:
    video = write_video(subject.folder / "shapes.mp4", seconds=_CHAPTER_SECONDS)
    made_up = partial(result, video=video, seconds=_CHAPTER_SECONDS)
    cases = {"a result": made_up(SHAPES), "tags with punctuation": made_up(AWKWARD_TAGS)}
    for number, (case, each) in enumerate(cases.items()):
        with subject.given(case):
            first, second = (_written(subject, f"{number}{copy}", "write", each) for copy in "ab")
        subject.require(first and any(first), "write something")
        # Video encoders and archives may differ in their bytes from run to run.
        texts = [[None if b"\0" in data else data for data in files] for files in (first, second)]
        subject.require(texts[0] == texts[1], "write the same files, with the same text, each time")
    with subject.given("a result in which nothing is seen", may_refuse=True):
        _written(subject, "empty", "write", made_up(()))
    if hasattr(subject.build(), "write_all"):
        with subject.given("several results"):
            subject.require(
                any(_written(subject, "all", "write_all", list(cases.values()))), "write something"
            )


def _written(subject: Subject, place: str, method: str, results: Any) -> list[bytes]:
    plugin, folder = subject.build(), Path(subject.folder, place)
    folder.mkdir()
    path = folder / f"output{next(iter(getattr(plugin, 'extensions', ())), '')}"
    if is_folder := getattr(plugin, "folder", False):
        path.mkdir()
    getattr(plugin, method)(results, path)
    subject.require(list(folder.iterdir()) == [path], "write to `path`, and nothing beside it")
    return [
        file.read_bytes() for file in (sorted(path.rglob("*")) if is_folder else [path]) if file.is_file()
    ]
