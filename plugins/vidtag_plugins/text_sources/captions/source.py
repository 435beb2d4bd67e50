"""Choosing the captions that are in a video's spoken language."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from vidtag import TimedText, Video, VidtagError, log, open_video
from vidtag_plugins.sources.languages import base_language
from vidtag_plugins.text_sources.captions.candidates import Candidate, make_candidate
from vidtag_plugins.text_sources.captions.cues import Cue
from vidtag_plugins.text_sources.captions.parsing import read_cues
from vidtag_plugins.text_sources.captions.sidecars import Sidecar, find_sidecars
from vidtag_plugins.text_sources.captions.tracks import (
    SubtitleTrack,
    playing_seconds,
    read_tracks,
    sound_language,
)


class _Subtitles(NamedTuple):
    """What came of reading one file or track."""

    name: str
    label: str | None
    cues: Sequence[Cue] = ()
    error: VidtagError | None = None


@dataclass
class Captions:
    """What is said, from the site's captions, a subtitle track, or a subtitle file beside the video."""

    kind: ClassVar[str] = "said"

    language: str | None = None
    """The spoken language, such as "de", for videos that do not state it or state it wrongly."""
    min_coverage: float = 0.4
    """The share of the video that captions must cover to stand for all of its speech."""

    def __post_init__(self) -> None:
        if self.language and not base_language(self.language):
            raise ValueError(f"language must be a code such as en or pt-BR, not {self.language!r}")
        if not 0 <= self.min_coverage <= 1:
            raise ValueError("min_coverage must be from 0 to 1")

    def files(self, video: Video) -> list[Path]:
        """The files beside the video that `read` may read."""
        return [sidecar.path for sidecar in find_sidecars(video.path)]

    def read(self, video: Video, spoken_language: Callable[[], str | None]) -> TimedText | None:
        """The best captions in the spoken language, or None if there are none.

        `spoken_language` listens to the video. It is called only if its answer could change the result.
        Raises `VidtagError` if captions that might have served are unreadable, and no others serve.
        """
        sidecars = find_sidecars(video.path)
        with open_video(video.path) as container:
            duration = playing_seconds(container)
            sound = sound_language(container)
            tracks = read_tracks(container)
        found = list(_read_all(video, sidecars, tracks))
        candidates = list(self._full_captions(found, duration, video))

        stated = self._stated_languages(video, sound, sidecars)
        language = stated[0] if stated else None
        # Many programs tag all sound as English, so that tag alone is no reason to refuse captions.
        is_default_tag = sound == "en" and not self._stated_languages(video, None, sidecars)
        is_doubtful = len(stated) != 1 or (is_default_tag and not _choose(candidates, language))
        if is_doubtful and any(candidate.language for candidate in candidates):
            language = base_language(spoken_language()) or language
        if best := _choose(candidates, language):
            return TimedText(best.lines, language or best.language)
        for subtitles in found:
            if subtitles.error and (language is None or subtitles.label in (None, language)):
                raise subtitles.error
        return None

    def _stated_languages(self, video: Video, sound: str | None, sidecars: Sequence[Sidecar]) -> list[str]:
        """The distinct languages that the video is said to be in, the most trusted first."""
        if chosen := base_language(self.language):
            return [chosen]
        originals = {sidecar.language for sidecar in sidecars if sidecar.is_original}
        original = originals.pop() if len(originals) == 1 else None  # each dub has its own
        return list(dict.fromkeys(filter(None, [base_language(video.language), original, sound])))

    def _full_captions(
        self, found: Sequence[_Subtitles], duration: float | None, video: Video
    ) -> Iterator[Candidate]:
        for name, label, cues, _ in found:
            candidate = make_candidate(cues, label, duration, video.tags) if cues else None
            if candidate is None:
                log.debug("No speech was read from %s.", name)
            elif candidate.coverage < self.min_coverage:
                log.debug("Too little of the video is covered by %s. See captions.min_coverage.", name)
            else:
                yield candidate


def _read_all(
    video: Video, sidecars: Sequence[Sidecar], tracks: Sequence[SubtitleTrack]
) -> Iterator[_Subtitles]:
    """The site's captions, the files, and the tracks. Among equally good ones, the first is used."""
    if video.fetch_captions:
        try:
            if path := video.fetch_captions():
                yield _read_file(path, base_language(video.language))
        except VidtagError as error:
            yield _Subtitles(video.source, None, error=error)
    for sidecar in sidecars:
        yield _read_file(sidecar.path, sidecar.language)
    for track in tracks:
        name = f"track {track.index} of {video.source}"
        if track.is_damaged:
            message = f"Subtitle {name} is damaged. Fetch the video again, or put an SRT file beside it."
            yield _Subtitles(name, track.language, error=VidtagError(message))
        else:
            yield _Subtitles(name, track.language, track.cues)


def _read_file(path: Path, label: str | None) -> _Subtitles:
    try:
        return _Subtitles(str(path), label, read_cues(path))
    except VidtagError as error:
        return _Subtitles(str(path), label, error=error)


def _choose(candidates: Sequence[Candidate], language: str | None) -> Candidate | None:
    """The best candidate in `language`. If that is unknown, the best, provided that all share a language."""
    if language is None and len({candidate.language for candidate in candidates} - {None}) > 1:
        return None
    ranked = sorted(candidates, key=lambda candidate: candidate.rank, reverse=True)
    return next((each for each in ranked if language is None or each.may_be_in(language)), None)
