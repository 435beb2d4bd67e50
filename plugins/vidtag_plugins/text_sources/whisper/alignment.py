"""Finds when each token is said, from where the decoder looked as it wrote it."""

import numpy as np

from vidtag import Floats, Ints


def first_frames(attention: Floats) -> Ints:
    """The frame at which each token begins, given the attention as tokens x heads x frames."""
    shares = attention / (attention.sum(axis=-1, keepdims=True) + 1e-12)
    standard = (shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-12)
    padded = np.pad(standard, [(0, 0), (0, 0), (1, 1)], "edge")
    before, after = padded[..., :-2], padded[..., 2:]
    medians = standard.clip(np.minimum(before, after), np.maximum(before, after))  # of three frames
    return _best_path(medians.mean(axis=1, dtype=np.float64))


def _best_path(gains: Floats) -> Ints:
    """Dynamic time warping: where the path of the greatest gain, from corner to corner, enters each row."""
    rows, columns = gains.shape
    totals = np.full((rows + 1, columns + 1), -np.inf)
    totals[0, 0] = 0
    entries = np.empty(gains.shape)
    for row, gain in enumerate(gains):
        # The path comes from above or diagonally, and then gains all up to where it leaves the row.
        gained = np.cumsum(gain)
        entries[row] = np.maximum(totals[row, :-1], totals[row, 1:]) - (gained - gain)
        totals[row + 1, 1:] = np.maximum.accumulate(entries[row]) + gained

    starts, last = np.zeros(rows, np.intp), columns - 1
    for row in reversed(range(rows)):
        start = starts[row] = entries[row, : last + 1].argmax()
        is_diagonal = totals[row, start] > totals[row, start + 1]
        last = int(start - is_diagonal)
    return starts
