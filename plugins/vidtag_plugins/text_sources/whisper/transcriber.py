"""Turns windows of speech into timed text, a batch at a time."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from vidtag import TimedText, Word, in_parallel
from vidtag_plugins.text_sources.whisper import checks
from vidtag_plugins.text_sources.whisper.languages import split_by_language
from vidtag_plugins.text_sources.whisper.model import MOST_TOKENS, Decoded, Decoding, Encoded, Model
from vidtag_plugins.text_sources.whisper.windows import Window, pack
from vidtag_plugins.text_sources.whisper.words import group_lines, group_words

BATCH_WINDOWS = 4
KNOWN_LANGUAGE_ODDS = 3


@dataclass(frozen=True)
class _Job:
    window: Window
    encoded: Encoded
    language: str


class Transcriber:
    """Transcribes one video. `check_cancelled` is called between steps, and may raise to stop the work."""

    def __init__(self, model: Model, language: str | None, check_cancelled: Callable[[], None]) -> None:
        self.model = model
        self.language = language
        self.check_cancelled = check_cancelled
        self.words: list[Word] = []
        self.retries: deque[Window] = deque()
        self.chosen_languages: set[str] = set()
        self.words_by_language: Counter[str] = Counter()

    def transcribe(self, windows: Iterator[Window]) -> TimedText:
        try:
            running = self._start_decoding(self._encode_batch(windows))
            while running:
                jobs, decoding = running
                # The next batch is encoded while this one is decoded, which keeps a second core busy.
                following = self._encode_batch(windows)
                # A batch takes 200 MB to decode, so two are never decoded at once.
                texts = decoding.wait(self.check_cancelled)
                self.model.free_buffers()
                running = self._start_decoding(following)
                self._finish_batch(jobs, texts)
                running = running or self._start_decoding(self._encode_batch(windows))  # any new retries
        finally:
            self.model.free_buffers()
        if not self.words:
            return TimedText()
        self.words.sort(key=lambda word: word.start)
        [(language, _)] = self.words_by_language.most_common(1)
        return TimedText(tuple(group_lines(self.words)), language)

    def _encode_batch(self, windows: Iterator[Window]) -> list[_Job]:
        batch = [self.retries.popleft() for _ in range(min(len(self.retries), BATCH_WINDOWS))]
        batch += islice(windows, BATCH_WINDOWS - len(batch))
        jobs: list[_Job] = []
        encodings = in_parallel(self.model.encode, (window.samples() for window in batch))
        for window, encoded in zip(batch, encodings, strict=True):
            self.check_cancelled()
            jobs += self._jobs(window, encoded)
        return jobs

    def _start_decoding(self, jobs: list[_Job]) -> tuple[list[_Job], Decoding] | None:
        if not jobs:
            return None
        return jobs, self.model.start_decoding([job.encoded for job in jobs], [job.language for job in jobs])

    def _jobs(self, window: Window, encoded: Encoded) -> Iterator[_Job]:
        """A job for each language in the window."""
        parts = [window] if self.language else split_by_language(window, encoded, self.model)
        for part in parts:
            if len(parts) > 1:
                self.check_cancelled()
                encoded = self.model.encode(part.samples())
            yield _Job(part, encoded, self.language or self._choose_language(encoded))

    def _choose_language(self, encoded: Encoded) -> str:
        """The likeliest language. In doubt, one that the video has used already."""
        weights = {
            language: probability * (KNOWN_LANGUAGE_ODDS if language in self.chosen_languages else 1)
            for language, probability in encoded.languages.items()
        }
        language = max(weights, key=weights.__getitem__)
        self.chosen_languages.add(language)
        return language

    def _finish_batch(self, jobs: list[_Job], texts: list[Decoded]) -> None:
        for job, decoded in zip(jobs, texts, strict=True):
            self.check_cancelled()
            words = self._checked_words(job, decoded)
            self.words += [job.window.on_player_clock(word) for word in words]
            self.words_by_language[job.language] += len(words)
            # Whisper can skip sentences or stop early. They get one more attempt, or more if there
            # was only no room for them, as happens in scripts that take many tokens a word.
            ran_out_of_tokens = len(checks.without_loop(decoded).ids) >= MOST_TOKENS
            if not job.window.is_retry or (words and ran_out_of_tokens):
                self.retries += pack(checks.skipped_speech(job.window, words), is_retry=True)

    def _checked_words(self, job: _Job, decoded: Decoded) -> list[Word]:
        """The window's words without loops or inventions, timed in seconds into the window."""
        trimmed = checks.without_loop(decoded)
        tokens = self.model.align(job.encoded, job.language, trimmed)
        if checks.is_invented(tokens, decoded.no_speech, looped=trimmed != decoded):
            return []
        return group_words(tokens)
