"""Turns windows of speech into timed text, on every core."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from vidtag import TimedText, Word, cores, in_parallel
from vidtag_plugins.text_sources.whisper import checks
from vidtag_plugins.text_sources.whisper.languages import split_by_language
from vidtag_plugins.text_sources.whisper.model import MOST_TOKENS, Decoded, Encoded, Model
from vidtag_plugins.text_sources.whisper.windows import Window, pack
from vidtag_plugins.text_sources.whisper.words import group_lines, group_words

BATCH_WINDOWS = 6
KNOWN_LANGUAGE_ODDS = 3
_TOKENS_BETWEEN_CHECKS = 8
_MOST_DECODERS = 4
"""Each takes 150 MB, with the batches that wait for it."""


@dataclass(frozen=True)
class _Job:
    window: Window
    encoded: Encoded
    language: str


class _Heard(NamedTuple):
    words: list[Word]
    language: str
    retries: list[Window]


class Transcriber:
    """Transcribes one video. `check_cancelled` is called between steps, and may raise to stop the work."""

    def __init__(self, model: Model, language: str | None, check_cancelled: Callable[[], None]) -> None:
        self.model = model
        self.language = language
        self.check_cancelled = check_cancelled
        self.chosen_languages: set[str] = set()

    def transcribe(self, windows: Iterable[Window]) -> TimedText:
        words: list[Word] = []
        words_by_language: Counter[str] = Counter()
        decoders = min(max(cores() // 2, 1), _MOST_DECODERS)  # the other cores encode
        while windows:
            retries = []
            for batch in in_parallel(self._decode, self._batches(windows), decoders):
                for heard in batch:
                    words += heard.words
                    words_by_language[heard.language] += len(heard.words)
                    retries += heard.retries
            windows = retries
        if not words:
            return TimedText()
        words.sort(key=lambda word: word.start)
        [(language, _)] = words_by_language.most_common(1)
        return TimedText(tuple(group_lines(words)), language)

    def _batches(self, windows: Iterable[Window]) -> Iterator[list[_Job]]:
        jobs = (
            _Job(part, encoded, self.language or self._choose_language(encoded))
            for parts in in_parallel(self._encode, windows)
            for part, encoded in parts
        )
        while batch := list(islice(jobs, BATCH_WINDOWS)):
            yield batch

    def _encode(self, window: Window) -> list[tuple[Window, Encoded]]:
        """The window, or else its part in each language."""
        self.check_cancelled()
        encoded = self.model.encode(window.samples())
        parts = [window] if self.language else split_by_language(window, encoded, self.model)
        if len(parts) == 1:
            return [(window, encoded)]
        return [(part, self.model.encode(part.samples())) for part in parts]

    def _choose_language(self, encoded: Encoded) -> str:
        """The likeliest language. In doubt, one that the video has used already."""
        weights = {
            language: probability * (KNOWN_LANGUAGE_ODDS if language in self.chosen_languages else 1)
            for language, probability in encoded.languages.items()
        }
        language = max(weights, key=weights.__getitem__)
        self.chosen_languages.add(language)
        return language

    def _decode(self, jobs: list[_Job]) -> list[_Heard]:
        texts = self.model.decode(
            [job.encoded for job in jobs], [job.language for job in jobs], self._goes_on
        )
        return [self._checked(job, decoded) for job, decoded in zip(jobs, texts, strict=True)]

    def _goes_on(self, text: Decoded) -> bool:
        if len(text.ids) % _TOKENS_BETWEEN_CHECKS:
            return True
        self.check_cancelled()
        return checks.length_without_loop(text.ids) == len(text.ids)

    def _checked(self, job: _Job, decoded: Decoded) -> _Heard:
        """The window's words without loops or inventions, and the speech that must be heard again."""
        length = checks.length_without_loop(decoded.ids)
        tokens = self.model.align(job.encoded, decoded.first(length))
        is_invented = checks.is_invented(tokens, job.encoded.no_speech, looped=length < len(decoded.ids))
        words = [] if is_invented else group_words(tokens)
        # Whisper can skip sentences or stop early. They get one more attempt, or more if there
        # was only no room for them, as happens in scripts that take many tokens a word.
        retries = []
        if not job.window.is_retry or (words and length >= MOST_TOKENS):
            retries = list(pack(checks.skipped_speech(job.window, words), is_retry=True))
        return _Heard([job.window.on_player_clock(word) for word in words], job.language, retries)
