"""Runs the Whisper network with CTranslate2. Each call uses one thread, and calls can run side by side."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from vidtag import Floats, VidtagError, cores
from vidtag_plugins.text_sources.whisper import memory

MOST_WORKERS = 4
MOST_TOKENS = 224
"""Whisper writes no more than this for one window."""
SECONDS_PER_POSITION = 0.02
"""The step of the encoder's output, and so of token times."""

# Byte-level BPE spells each byte as one character: itself if it is printable, else one from U+0100 on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): b for n, b in enumerate(_UNPRINTABLE)}


@dataclass(frozen=True)
class Encoded:
    """The encoder's output for one window."""

    vectors: Floats
    seconds: float
    languages: dict[str, float]
    """The probability of each language."""

    @property
    def language(self) -> str:
        return max(self.languages, key=self.languages.__getitem__)


@dataclass(frozen=True)
class Decoded:
    """The text that the decoder wrote for one window."""

    ids: list[int]
    pieces: list[bytes]
    """The UTF-8 of each token. A character can be spread over several."""
    no_speech: float
    """The probability that nobody speaks."""


@dataclass(frozen=True)
class Token:
    piece: bytes
    start: float
    """Seconds into the window."""
    end: float
    probability: float


class Model:
    def __init__(self, folder: Path) -> None:
        memory.stop_keeping_large_blocks()
        try:
            # One thread a call wastes no time on waiting when the picture analysis takes the other cores.
            self.network = ctranslate2.models.Whisper(
                str(folder),
                compute_type="int8",
                inter_threads=min(cores(), MOST_WORKERS),
                intra_threads=1,
                max_queued_batches=-1,
            )
            self.token_ids = _read_token_ids(folder)
        except (RuntimeError, ValueError, OSError, MemoryError) as error:
            raise VidtagError(
                f"The Whisper model in {folder} cannot be loaded. Delete it and fetch it again."
            ) from error
        if not self.network.is_multilingual:
            raise VidtagError(f"The Whisper model in {folder} knows only English. Give a multilingual one.")
        self.spectrogram = FeatureExtractor(feature_size=self.network.n_mels)

    def knows_language(self, language: str) -> bool:
        return f"<|{language}|>" in self.token_ids

    def free_buffers(self) -> None:
        """Give the memory of finished work back to the system."""
        ctranslate2.clear_cpu_allocator_cache()
        memory.release_freed_memory()

    def encode(self, samples: Floats) -> Encoded:
        padded = np.pad(samples, (0, self.spectrogram.n_samples - len(samples)))
        output = self.network.encode(_storage([self.spectrogram(padded, padding=0)]))
        seconds = len(samples) / self.spectrogram.sampling_rate
        return Encoded(np.array(output)[0], seconds, self._languages(output))

    def detect_language(self, samples: Floats) -> dict[str, float]:
        """The probability of each language in a few seconds. Without padding to 30 s, this is quick."""
        return self._languages(_storage([self.spectrogram(samples)]))

    def start_decoding(self, windows: Sequence[Encoded], languages: Sequence[str]) -> "Decoding":
        """Start greedy decoding in the background. Four windows together take half the time of each alone."""
        vectors = _storage([window.vectors for window in windows])
        # Timestamp tokens would take a fifth more time, and `align` gives better times.
        prompts = [[*self._prompt(language), self.token_ids["<|notimestamps|>"]] for language in languages]
        results = self.network.generate(
            vectors,
            prompts,
            asynchronous=True,
            beam_size=1,
            return_no_speech_prob=True,
            max_length=2 * MOST_TOKENS,
        )
        return Decoding(results, vectors)

    def align(self, window: Encoded, language: str, decoded: Decoded) -> list[Token]:
        """When each token is said, from the attention of the model's alignment heads."""
        if not decoded.ids:
            return []
        spectrogram_frames = 2 * int(window.seconds / SECONDS_PER_POSITION)
        vectors = _storage([window.vectors])
        [result] = self.network.align(vectors, self._prompt(language), [decoded.ids], spectrogram_frames)
        # The path goes through each token, and then through the end of the text.
        indices, positions = np.array(result.alignments).T
        steps = np.searchsorted(indices, np.arange(len(decoded.ids) + 1))
        times = (positions[steps.clip(max=len(positions) - 1)] * SECONDS_PER_POSITION).tolist()
        fields = zip(decoded.pieces, times[:-1], times[1:], result.text_token_probs, strict=True)
        return [Token(*token) for token in fields]

    def _languages(self, features: Any) -> dict[str, float]:
        [ranking] = self.network.detect_language(features)
        return {token.strip("<|>"): probability for token, probability in ranking}

    def _prompt(self, language: str) -> list[int]:
        tokens = ("<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>")
        return [self.token_ids[token] for token in tokens]


@dataclass
class Decoding:
    """A batch that is being decoded in the background."""

    results: list[Any]
    vectors: Any
    """Held so that the input outlives the work on it."""

    def wait(self, check_cancelled: Callable[[], None]) -> list[Decoded]:
        while not all(result.done() for result in self.results):
            check_cancelled()
            time.sleep(0.01)
        return [_text_only(result.result()) for result in self.results]


def _text_only(result: Any) -> Decoded:
    tokens = zip(result.sequences_ids[0], result.sequences[0], strict=True)
    text = [(number, token) for number, token in tokens if not token.startswith("<|")]
    pieces = [bytes(_BYTE_OF[character] for character in token) for _, token in text]
    return Decoded([number for number, _ in text], pieces, result.no_speech_prob)


def _read_token_ids(folder: Path) -> dict[str, int]:
    """The ids of the control tokens, such as `<|transcribe|>`. Older models have a plain text list."""
    if (folder / "vocabulary.json").is_file():
        tokens = json.loads((folder / "vocabulary.json").read_bytes())
    else:
        tokens = (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")
    return {token: number for number, token in enumerate(tokens) if token.startswith("<|")}


def _storage(arrays: Sequence[Floats]) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(np.stack(arrays), dtype=np.float32))
