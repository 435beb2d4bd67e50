"""From Whisper's tokens to timed words, and the checks on them. No model runs."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import Word
from vidtag_plugins.text_sources.whisper import checks
from vidtag_plugins.text_sources.whisper.alignment import first_frames
from vidtag_plugins.text_sources.whisper.model import Token
from vidtag_plugins.text_sources.whisper.voice import FRAME_SAMPLES, FRAME_SECONDS, Frame
from vidtag_plugins.text_sources.whisper.windows import Window
from vidtag_plugins.text_sources.whisper.words import group_lines, group_words


@given(st.lists(st.integers(3, 12), min_size=2, max_size=20))
def test_a_token_begins_where_the_attention_moves_to_it(lengths):
    token_of_frame = np.repeat(np.arange(len(lengths)), lengths)
    attention = (token_of_frame == np.arange(len(lengths))[:, None, None]).astype(np.float32)
    assert first_frames(attention).tolist() == np.cumsum([0, *lengths[:-1]]).tolist()


def tokens_of(*pieces, probability=0.9):
    times = pairwise(0.2 * step for step in range(len(pieces) + 1))
    pieces = [piece.encode() if isinstance(piece, str) else piece for piece in pieces]
    return [Token(piece, *time, probability) for piece, time in zip(pieces, times, strict=True)]


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ([" D", "ijk", "stra", "'s", " rule", "."], [" Dijkstra's", " rule."]),
        ([" ¿", "Qu", b"\xc3", b"\xa9", "?"], [" ¿Qué?"]),
        (["喜欢", b"\xe7\xaf", b"\xae", "球", "，", "rap"], ["喜欢", "篮", "球，", "rap"]),
        ([" cut", b"\xe7"], [" cut"]),
    ],
)
def test_tokens_are_grouped_into_words(pieces, words):
    assert [word.text for word in group_words(tokens_of(*pieces))] == words


def test_lines_end_with_a_sentence_or_a_pause():
    words = [Word(" One.", 0, 1), Word(" Two", 1, 2), Word(" three", 2, 3), Word(" four", 9, 10)]
    assert [line.text for line in group_lines(words)] == ["One.", "Two three", "four"]


@pytest.mark.parametrize(
    ("ids", "kept"),
    [([1, 2] + [3, 4, 5] * 70, 5), ([7] * 224, 1), ([1, 2] * 4 + [3], 9), (list(range(224)), 224), ([], 0)],
)
def test_a_loop_is_cut_but_a_few_repeats_are_kept(ids, kept):
    assert checks.length_without_loop(ids) == kept


@pytest.mark.parametrize(
    ("probability", "no_speech", "looped", "invented"),
    [
        (0.9, 0.9, True, False),
        (0.3, 0.1, False, False),
        (0.3, 0.9, False, True),
        (0.3, 0.1, True, True),
        (0.05, 0.1, False, True),
    ],
)
def test_invented_text(probability, no_speech, looped, invented):
    assert checks.is_invented(tokens_of(" you", probability=probability), no_speech, looped) == invented


def test_a_word_never_spans_sound_that_was_left_out():
    samples = np.zeros(FRAME_SAMPLES, np.float32)
    margin = [Frame(number * FRAME_SECONDS, samples, 0.0) for number in range(10)]
    speech = [Frame(60 + number * FRAME_SECONDS, samples, 1.0) for number in range(10)]

    word = Window(margin + speech).on_player_clock(Word(" late", 0.0, 0.6))

    assert 60 <= word.start < word.end < 60.4
