"""One file's or track's captions, checked and ready to be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vidtag import Line
from vidtag_plugins.sources.languages import base_language
from vidtag_plugins.text_sources.captions.coverage import covered_share
from vidtag_plugins.text_sources.captions.cues import Cue
from vidtag_plugins.text_sources.captions.non_speech import is_tag_export, is_telemetry
from vidtag_plugins.text_sources.captions.rolling import is_rolling, without_repeats
from vidtag_plugins.text_sources.captions.speech import is_credit, spoken_lines

# Less text than this does not show its language. More than the sample adds nothing.
_MIN_SAMPLE_BYTES = 100
_MAX_SAMPLE_CHARACTERS = 5000
# Languages that are too alike in writing to be told apart reliably.
_ALIKE_IN_WRITING = ({"id", "ms"}, {"bs", "hr", "sr"}, {"zh", "yue", "wuu"}, {"en", "pcm"})


@dataclass(frozen=True)
class Candidate:
    lines: tuple[Line, ...]
    label: str | None
    """The language that the file's name or the track's tag gives."""
    is_automatic: bool
    coverage: float

    @cached_property
    def language(self) -> str | None:
        """The label, or else the language that the text is written in. None if it is too short to tell."""
        if self.label:
            return self.label
        sample = " ".join(line.text for line in self.lines)[:_MAX_SAMPLE_CHARACTERS]
        if len(sample.encode()) < _MIN_SAMPLE_BYTES:
            return None
        import py3langid

        return base_language(py3langid.classify(sample.lower())[0])

    def may_be_in(self, language: str) -> bool:
        if self.label:
            return self.label == language
        if self.language in (None, language):
            return True
        return any({self.language, language} <= group for group in _ALIKE_IN_WRITING)

    @property
    def rank(self) -> tuple[bool, float, bool, bool]:
        """Higher is better: written by a person, then fuller, then labelled, then with word times."""
        has_word_times = any(line.words for line in self.lines)
        return not self.is_automatic, round(self.coverage, 1), self.label is not None, has_word_times


def make_candidate(
    cues: Sequence[Cue], label: str | None, duration: float | None, video_tags: Sequence[str]
) -> Candidate | None:
    """None if the cues hold no speech."""
    cues = _tidy(cues, duration)
    with_text = [cue for cue in cues if cue.rows]
    if is_tag_export(with_text, video_tags) or is_telemetry(with_text):
        return None
    rolling = is_rolling(cues)
    if rolling:
        cues = without_repeats(cues)
    lines = spoken_lines(cues)
    if not lines:
        return None
    # A description such as [Music] counts, as it shows that the captions go on there.
    covering = [cue for cue in cues if cue.rows and not is_credit(cue)]
    coverage = covered_share(covering, duration) if duration else 1.0
    return Candidate(tuple(lines), label, rolling, coverage)


def _tidy(cues: Sequence[Cue], duration: float | None) -> list[Cue]:
    """The cues within the video, in order, and each once: ASS repeats an event for each layer."""
    tidied = []
    for cue in sorted(dict.fromkeys(cues), key=lambda cue: cue.start):
        if cue.end < 0 or (duration and cue.start >= duration):
            continue
        start = max(0.0, cue.start)
        tidied.append(replace(cue, start=start, end=max(start, cue.end)))
    return tidied
