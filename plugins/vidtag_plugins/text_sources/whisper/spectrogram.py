"""The log-mel spectrogram that Whisper takes."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vidtag import Floats
from vidtag_plugins.text_sources.whisper.sound import SAMPLE_RATE

_WINDOW, _STEP = 400, 160
_RANGE = 8
"""In powers of ten, below the loudest value."""

# Slaney's mel scale is linear up to the knee, and logarithmic above it.
_KNEE_HERTZ, _KNEE_MELS = 1000, 15
_LOG_PER_MEL = np.log(6.4) / 27


def spectrogram(samples: Floats, bands: int) -> Floats:
    """Bands x steps of 10 ms."""
    windows = sliding_window_view(np.pad(samples, _WINDOW // 2, "reflect"), _WINDOW)[::_STEP][:-1]
    spectra = np.fft.rfft(windows * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))
    levels = np.log10(np.maximum(_mel_filters(bands) @ np.square(np.abs(spectra)).T, 1e-10))
    return np.maximum(levels, levels.max() - _RANGE) / 4 + 1


@cache
def _mel_filters(bands: int) -> Floats:
    """Bands x frequencies: triangles of equal area, evenly spaced in mels."""
    highest = _KNEE_MELS + np.log(SAMPLE_RATE / 2 / _KNEE_HERTZ) / _LOG_PER_MEL
    mels = np.linspace(0, highest, bands + 2)
    edges = _KNEE_HERTZ * np.where(
        mels < _KNEE_MELS, mels / _KNEE_MELS, np.exp(_LOG_PER_MEL * (mels - _KNEE_MELS))
    )
    frequencies = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    triangles = [
        np.interp(frequencies, corners, [0, 2 / (corners[2] - corners[0]), 0])
        for corners in sliding_window_view(edges, 3)
    ]
    return np.array(triangles, np.float32)
