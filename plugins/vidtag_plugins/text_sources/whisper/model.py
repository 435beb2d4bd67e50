"""Runs the converted Whisper model. Each call uses one thread, and calls can run side by side."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vidtag import Floats, Ints, VidtagError
from vidtag_plugins.networks.runtime import Session, open_session, overflows
from vidtag_plugins.text_sources.whisper.alignment import first_frames
from vidtag_plugins.text_sources.whisper.sound import SAMPLE_RATE
from vidtag_plugins.text_sources.whisper.spectrogram import spectrogram

WINDOW_SAMPLES = 30 * SAMPLE_RATE
MOST_TOKENS = 224
"""Whisper writes no more than this for one window."""
_SECONDS_PER_FRAME = 0.02
"""The step of the encoder's output, and so of token times."""

# Byte-level BPE spells each byte as one character: itself if it is printable, else one from U+0100 on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): b for n, b in enumerate(_UNPRINTABLE)}


@dataclass(frozen=True)
class Encoded:
    """The encoder's output for one window."""

    frames: Floats
    seconds: float
    languages: dict[str, float]
    """The probability of each language."""
    no_speech: float
    """The probability that nobody speaks."""

    @property
    def language(self) -> str:
        return max(self.languages, key=self.languages.__getitem__)


@dataclass
class Decoded:
    """The text that the decoder wrote for one window."""

    ids: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    attention: list[NDArray[np.float16]] = field(default_factory=list)
    """Heads x frames, for each token and then for the end of the text."""

    def first(self, count: int) -> "Decoded":
        return Decoded(self.ids[:count], self.probabilities[:count], self.attention[: count + 1])


@dataclass(frozen=True)
class Token:
    piece: bytes
    """Its UTF-8. A character can be spread over several tokens."""
    start: float
    """Seconds into the window."""
    end: float
    probability: float


class Model:
    def __init__(self, folder: Path) -> None:
        try:
            unsigned = overflows(folder / "overflow.onnx")  # the folder may have been made on another machine
            self._encoder = open_session(folder / "encoder.onnx", unsigned=unsigned)
            self._decoder = open_session(folder / "decoder.onnx", keeps_buffers=False, unsigned=unsigned)
            self._facts = json.loads((folder / "facts.json").read_bytes())
        except Exception as error:  # onnxruntime's errors share no base class
            raise VidtagError(
                f"The Whisper model in {folder} cannot be loaded. Delete it and fetch it again."
            ) from error
        self._languages: dict[str, int] = self._facts["languages"]
        if not self._languages:
            raise VidtagError(f"The Whisper model in {folder} knows only English. Give a multilingual one.")
        self._ids = {token: n for n, token in enumerate(self._facts["tokens"]) if token.startswith("<|")}
        self._end = self._ids["<|endoftext|>"]
        """Every token of text comes before it."""

    def knows_language(self, language: str) -> bool:
        return language in self._languages

    def encode(self, samples: Floats, padded: bool = True) -> Encoded:
        """Text needs the sound `padded` to 30 s. Its language does not, and is much quicker without."""
        seconds = len(samples) / SAMPLE_RATE
        if padded:
            samples = np.pad(samples, (0, WINDOW_SAMPLES - len(samples)))
        [frames] = self._encoder.run(None, {"spectrogram": spectrogram(samples, self._facts["bands"])[None]})
        [logits], _ = self._start(frames).step([self._ids["<|startoftranscript|>"]])
        languages = _softmax(logits[list(self._languages.values())]).tolist()
        no_speech = float(_softmax(logits)[self._ids["<|notimestamps|>"] - 1])  # its name varies
        return Encoded(frames[0], seconds, dict(zip(self._languages, languages, strict=True)), no_speech)

    def decode(
        self, windows: Sequence[Encoded], languages: Sequence[str], goes_on: Callable[[Decoded], bool]
    ) -> list[Decoded]:
        """Greedy decoding of each window, for as long as it `goes_on`. Windows are much cheaper together."""
        decoder = self._start(np.stack([window.frames for window in windows]))
        decoder.step([self._ids["<|startoftranscript|>"]] * len(windows))
        decoder.step([self._languages[language] for language in languages])
        decoder.step([self._ids["<|transcribe|>"]] * len(windows))
        # Timestamp tokens would take a fifth more time, and `align` gives better times.
        tokens = [self._ids["<|notimestamps|>"]] * len(windows)

        texts = unfinished = [Decoded() for _ in windows]
        while unfinished:
            logits, attention = decoder.step(tokens)
            chosen = self._likeliest(logits, is_first=not unfinished[0].ids)
            probabilities = _softmax(logits[:, : self._end])
            rows = []
            for row, (text, token) in enumerate(zip(unfinished, chosen.tolist(), strict=True)):
                text.attention.append(attention[row].astype(np.float16))
                if token != self._end and len(text.ids) < MOST_TOKENS and goes_on(text):
                    text.ids.append(token)
                    text.probabilities.append(float(probabilities[row, token]))
                    rows.append(row)
            decoder.keep(rows)
            unfinished, tokens = [unfinished[row] for row in rows], chosen[rows].tolist()
        return texts

    def align(self, window: Encoded, decoded: Decoded) -> list[Token]:
        """The tokens, with when each is said."""
        if not decoded.ids:
            return []
        frames = max(1, int(window.seconds / _SECONDS_PER_FRAME))
        attention = np.array(decoded.attention, np.float32)[..., :frames]
        times = (first_frames(attention) * _SECONDS_PER_FRAME).tolist()
        pieces = [bytes(map(_BYTE_OF.__getitem__, self._facts["tokens"][number])) for number in decoded.ids]
        fields = zip(pieces, times[:-1], times[1:], decoded.probabilities, strict=True)
        return [Token(*token) for token in fields]

    def _start(self, frames: Floats) -> "_DecoderState":
        return _DecoderState(self._decoder, frames, self._facts["heads"])

    def _likeliest(self, logits: Floats, is_first: bool) -> Ints:
        """For each window, the likeliest token that may come: one of text, or the end."""
        allowed = logits.copy()
        allowed[:, self._facts["suppressed"]] = -np.inf
        if is_first:
            allowed[:, self._facts["suppressed_first"]] = -np.inf
        return allowed[:, : self._end + 1].argmax(axis=1)


class _DecoderState:
    """What the decoder holds for a batch of windows, between two tokens."""

    def __init__(self, decoder: Session, frames: Floats, heads: int) -> None:
        self._decoder, self._frames, self._position = decoder, frames, 0
        nothing = np.zeros((len(frames), heads, 0, frames.shape[-1] // heads), np.float32)
        self._past = {each.name: nothing for each in decoder.get_inputs() if each.name.startswith("layers.")}

    def step(self, tokens: Sequence[int]) -> tuple[Floats, Floats]:
        """Give each window a token. Returns the logits of the next, and the alignment heads' attention."""
        latest = {
            "tokens": np.array(tokens, np.int64)[:, None],
            "position": np.array(self._position, np.int64),
        }
        logits, attention, *present = self._decoder.run(
            None, {**latest, "frames": self._frames, **self._past}
        )
        self._past = dict(zip(self._past, present, strict=True))
        self._position += 1
        return logits[:, 0], attention

    def keep(self, rows: list[int]) -> None:
        """Drop the other windows."""
        if len(rows) < len(self._frames):
            self._frames = self._frames[rows]
            self._past = {name: past[rows] for name, past in self._past.items()}


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
