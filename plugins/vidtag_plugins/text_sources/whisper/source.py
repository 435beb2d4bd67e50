"""The `whisper` text source."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from vidtag import TimedText, Video, VidtagError, progress
from vidtag_plugins.text_sources.whisper.files import RELEASES, Size, expect, locate, require_model
from vidtag_plugins.text_sources.whisper.sound import Block, Sound
from vidtag_plugins.text_sources.whisper.voice import speech_frames
from vidtag_plugins.text_sources.whisper.windows import Window, pack

if TYPE_CHECKING:
    from vidtag_plugins.text_sources.whisper.model import Model


@dataclass
class Whisper:
    """Hears speech in any language with Whisper. Downloads the model once, when there is speech."""

    kind: ClassVar[str] = "said"
    fallback: ClassVar[bool] = True
    version: ClassVar[int] = 2

    size: Size = "base"
    """Larger models spell names better, and are slower."""
    folder: Path | None = None
    """A model to use instead: as OpenAI publishes it (safetensors), or as vidtag has converted it."""
    language: str | None = None
    """A code such as "en". Without it, the language is detected anew for each half minute of speech."""

    def __post_init__(self) -> None:
        if self.size not in RELEASES:
            raise VidtagError(f"Whisper has no size {self.size!r}. Choose from: {', '.join(RELEASES)}.")
        if self.folder:
            self.folder = self.folder.expanduser()
            require_model(self.folder)
        else:
            expect(self.size)
        if self.language:
            self.language = self.language.lower().replace("_", "-").partition("-")[0]  # "pt-BR" is "pt"

    def spoken_language(self, video: Video) -> str | None:
        """The `language` option, or else the language of the first half minute of speech, if there is any."""
        if self.language:
            return self.language
        sound = Sound(_sound_file(video))
        with progress("Finding the spoken language", sound.duration) as advance:
            first = next(_speech_windows(sound, advance), None)
            if first is None:
                return None
            return self._load_model().encode(first.samples()).language

    def read(self, video: Video, spoken_language: Callable[[], str | None]) -> TimedText | None:
        """All that is said, with word times. The model is not loaded unless there is speech."""
        sound = Sound(_sound_file(video))
        with progress("Listening", sound.duration) as advance:
            windows = _speech_windows(sound, advance)
            first = next(windows, None)
            if first is None:
                return TimedText(problem=sound.problem)
            from vidtag_plugins.text_sources.whisper.transcriber import Transcriber

            transcriber = Transcriber(self._load_model(), self.language, check_cancelled=lambda: advance(0))
            text = transcriber.transcribe(chain([first], windows))
        return replace(text, problem=sound.problem)

    def _load_model(self) -> Model:
        """It is not kept, as it loads in a tenth of a second and takes 250 MB."""
        from vidtag_plugins.text_sources.whisper.model import Model

        model = Model(locate(self.size, self.folder))
        if self.language and not model.knows_language(self.language):
            raise VidtagError(
                f"Whisper knows no language {self.language!r}. Give a code such as en, or leave it out."
            )
        return model


def _sound_file(video: Video) -> Path:
    """The video's own file, unless its sound has to be fetched apart from it."""
    fetched = video.fetch_sound() if video.fetch_sound else None
    return fetched or video.path


def _speech_windows(sound: Sound, advance: Callable[[float], None]) -> Iterator[Window]:
    """The speech in the track that a player would choose or, if that is silent, in the next."""
    for track in sound.tracks:
        has_speech = False
        for window in pack(speech_frames(_reporting(sound.blocks(track), advance))):
            has_speech = True
            yield window
        # Cameras write a track for each input, whether or not a microphone is plugged into it.
        if has_speech or not sound.is_silent:
            return


def _reporting(blocks: Iterator[Block], advance: Callable[[float], None]) -> Iterator[Block]:
    """Pass the blocks on, and report how far into the sound they have come."""
    done = 0.0
    for block in blocks:
        advance(max(0.0, block.end - done))
        done = max(done, block.end)
        yield block
