"""Running the text sources on a video, in the background and through the cache."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event
from typing import get_args

from vidtag.core.media import Video
from vidtag.core.timed_text import TextKind, Transcript
from vidtag.plugins.checked import CheckedTextSource
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.errors import VidtagError
from vidtag.support.hashing import content_hash
from vidtag.support.progress import cancellable, log
from vidtag.video.shared_decode import SharedDecode

_NO_ANSWER = b"none"


@dataclass
class Transcription:
    """What the text sources gave, and what they could not."""

    transcripts: list[Transcript] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    """The sources that failed, where no other took their place."""
    notices: list[str] = field(default_factory=list)


class BackgroundTranscription:
    """Speech and writing, each being read in a thread of its own."""

    def __init__(self, parts: Sequence[Future[Transcription]], sha256: str, decode: SharedDecode) -> None:
        self._parts = parts
        self._sha256 = sha256
        self.decode = decode
        """For the analysis. A source that reads pictures waits for it to be used, or for `finish`."""

    def finish(self) -> Transcription:
        """Wait for both, and return all that they found."""
        self.decode.close()
        whole = Transcription()
        for part in (future.result() for future in self._parts):
            whole.transcripts += part.transcripts
            whole.lacking += part.lacking
            whole.notices += part.notices
        if whole.transcripts:
            documents = [transcript.to_json() for transcript in whole.transcripts]
            Cache("transcripts").put(cache_key("latest", self._sha256), json.dumps(documents).encode())
        return whole


@contextmanager
def transcribing(engine: Engine, video: Video) -> Iterator[BackgroundTranscription]:
    """Start the engine's text sources. Leaving the block stops whichever are still at work."""
    sources, sha256, cancelled = engine.text_sources, content_hash(video.path), Event()
    decode = SharedDecode(video.path)
    reader = _Reader(sources, video, sha256, engine.settings.fresh, decode)
    if reader.sharer is None:
        decode.close()

    def read(kind: TextKind) -> Transcription:
        with cancellable(cancelled):
            return reader.read_kind(kind)

    with ThreadPoolExecutor(thread_name_prefix="vidtag text") as pool:
        try:
            parts = [pool.submit(read, kind) for kind in get_args(TextKind)]
            yield BackgroundTranscription(parts, sha256, decode)
        finally:
            cancelled.set()
            decode.close()


def cached_transcripts(sha256: str) -> list[Transcript]:
    """Those of the latest run on the file with this hash, or none if they are no longer cached."""
    stored = Cache("transcripts").get(cache_key("latest", sha256))
    return [Transcript.from_json(document) for document in json.loads(stored or "[]")]


@dataclass
class _Reader:
    sources: Sequence[CheckedTextSource]
    video: Video
    sha256: str
    fresh: bool
    decode: SharedDecode
    _could_not_listen: bool = False

    @cached_property
    def sharer(self) -> CheckedTextSource | None:
        """The source that is offered the scan's decode. It must be the first, or the scan would sit idle."""
        return next((source for source in self._in_turn("written")[:1] if source.samples_pictures), None)

    def read_kind(self, kind: TextKind) -> Transcription:
        """Each source of this kind in turn. A fallback runs only if no other has answered."""
        found = Transcription()
        failed = []
        chosen = self._in_turn(kind)
        for source in chosen:
            if source.fallback and found.transcripts:
                continue
            try:
                with self.decode.on_offer() if source is self.sharer else nullcontext():
                    transcript = self._read(source)
            except VidtagError as error:
                log.debug("The text source %r failed.", source.name, exc_info=True)
                failed.append(source.name)
                found.notices.append(str(error))
                continue
            if transcript:
                found.transcripts.append(transcript)
                found.notices += filter(None, [transcript.text.problem])
        has_stand_in = any(
            each.source in (s.name for s in chosen if s.fallback) for each in found.transcripts
        )
        found.lacking = [] if has_stand_in else failed
        return found

    def _in_turn(self, kind: TextKind) -> list[CheckedTextSource]:
        chosen = [source for source in self.sources if source.kind == kind]
        return sorted(chosen, key=lambda source: source.fallback)

    def _read(self, source: CheckedTextSource) -> Transcript | None:
        files = [(path.name, content_hash(path)) for path in source.list_files(self.video)]
        listeners = None if source.kind == "written" or source.fallback else self._listeners
        cache, key = (
            Cache("transcripts"),
            cache_key(self.sha256, source, files, self.video.language, listeners),
        )
        if not self.fresh and (stored := cache.get(key)):
            return None if stored == _NO_ANSWER else Transcript.from_json(stored)
        text = source.read(self.video, lambda: self._spoken_language)
        transcript = None if text is None else Transcript(source.name, source.kind, text)
        # A site's captions may come later, and a guess at the language may be wrong.
        is_final = not self._could_not_listen and (transcript or not self.video.fetch_captions)
        if is_final:
            cache.put(key, transcript.to_json().encode() if transcript else _NO_ANSWER)
        return transcript

    @property
    def _listeners(self) -> list[CheckedTextSource]:
        return [source for source in self.sources if source.detects_language]

    @cached_property
    def _spoken_language(self) -> str | None:
        for source in self._listeners:
            try:
                return source.detect_language(self.video)
            except VidtagError as error:
                log.debug("The spoken language is unknown: %s", error)
                self._could_not_listen = True
        return None
