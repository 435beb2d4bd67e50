"""`search` and `localize` give the same answer for the same video and words, with the real model."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Keyframe, Library, Localizer, Settings, everyday_words
from vidtag.library import catalog
from vidtag.library.database import writing
from vidtag.library.locations import Location

SHOWN = ["night", "cat", "cute cat videos", "rocket", "cup", "tower", "stars", "orange", "inspiration"]
ROUNDING = 0.02
"""The library keeps vectors in eight bits."""


@pytest.fixture(scope="module")
def analysed(sample):
    localizer = Localizer(Settings(vocabulary=[], corrections=False))
    video = localizer.fetch(sample)
    return localizer, video, localizer.run(video)[1]


def edited(analysis, shots):
    """An analysis that shows each of the sample's six shots for so many keyframes of two seconds."""
    rows = np.repeat([shot for shot, _ in shots], [length for _, length in shots])
    numbers = np.repeat(np.arange(len(shots)), [length for _, length in shots]).tolist()
    keyframes = tuple(Keyframe(2.0 * n + 1, 2.0 * n, 2.0 * n + 2, shot) for n, shot in enumerate(numbers))
    timeline = replace(analysis.timeline, duration=2.0 * len(rows), keyframes=keyframes)
    blocks = {name: block.take(rows) for name, block in analysis.blocks.items()}
    return replace(analysis, timeline=timeline, blocks=blocks, thumbnails=())


def both_answers(analysed, folder, shots, words):
    localizer, video, analysis = analysed
    analysis = edited(analysis, shots)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vidtag.pipeline.analyse", lambda *_: analysis)
        indexed, _ = localizer.run(video)
        localized, _ = localizer.run(replace(video, tags=(words,)))
    library = Library(folder / "library.db")
    library.engine = localizer.engine
    with writing(library.path) as db:
        catalog.store(db, catalog.VideoRecord(Location.of(video), indexed, analysis, "recipe"))
    return localized, sorted(library.search(words, limit=1000), key=lambda hit: hit.start)


def assert_same(localized, hits):
    tag = localized.tags[0]
    if all(abs(score - localized.threshold) > ROUNDING for score in tag.scores.values()):
        assert [(hit.start, hit.end) for hit in hits] == [(span.start, span.end) for span in tag.spans]
        assert [hit.score for hit in hits] == pytest.approx([span.score for span in tag.spans], abs=ROUNDING)
        return True
    return False


@given(
    shots=st.lists(st.tuples(st.integers(0, 5), st.integers(1, 40)), min_size=1, max_size=8),
    words=st.sampled_from(SHOWN) | st.sampled_from(everyday_words()),
)
def test_any_edit_and_any_words(analysed, tmp_path_factory, shots, words):
    assert_same(*both_answers(analysed, tmp_path_factory.mktemp("library"), shots, words))


def test_one_keyframe_in_an_hour(analysed, tmp_path):
    localized, hits = both_answers(analysed, tmp_path, [(1, 900), (3, 1), (4, 900)], "rocket")
    assert assert_same(localized, hits)


@pytest.mark.parametrize("words", ["night", "cute cat videos"])
def test_the_sample(analysed, tmp_path, words):
    assert assert_same(*both_answers(analysed, tmp_path, [(shot, 1) for shot in range(6)], words))
