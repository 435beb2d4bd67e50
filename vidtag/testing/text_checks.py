"""The conformance check for text sources."""

from pathlib import Path

from vidtag.core.media import Video
from vidtag.plugins.checked import CheckedTextSource
from vidtag.testing.shapes import write_video
from vidtag.testing.under_test import PluginUnderTest


def check_text_source(tested: PluginUnderTest[CheckedTextSource]) -> None:
    silent = write_video(tested.folder / "it's [1] silent.mp4")
    cases = {"a video without sound or text": silent}
    if tested.example:
        cases["the example"] = Path(tested.example)
    for case, path in cases.items():
        video = Video(str(path), path)
        with tested.given(case):
            text = tested.build().read(video, lambda: None)
            files = tested.build().list_files(video)
        tested.require(all(file.is_file() for file in files), "list only files that exist")
        tested.require(tested.build().read(video, lambda: None) == text, "give the same text each time")
        for line in text.lines if text else ():
            spelled = "".join(word.text for word in line.words)
            tested.require(
                not line.words or spelled.split() == line.text.split(), "give words that spell their line"
            )
            tested.require(not line.box or 0 <= min(line.box) <= max(line.box) <= 1, "give boxes from 0 to 1")
    if tested.example:
        tested.require(
            text and text.lines, f"find text in {tested.example!r}; give check() an `example` with some"
        )
