"""Finding the subtitle files beside a video."""

import time
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from vidtag_plugins.sources.folders import SUBTITLE_ENDINGS, VIDEO_ENDINGS
from vidtag_plugins.sources.languages import base_language, is_translation_code

_COARSEST_DATE_SECONDS = 3
# Labels that do not make a file less than full captions. "sdh" would otherwise be Southern Kurdish.
_NEUTRAL_LABELS = {"sdh", "cc", "default", "full", "auto", "und"}
_PARTIAL_LABELS = {"forced", "foreign", "signs", "songs", "commentary"}


@dataclass(frozen=True)
class Sidecar:
    path: Path
    language: str | None
    is_original: bool
    """Whether it is named like clip.de-orig.vtt: YouTube's automatic captions in the spoken language."""


def find_sidecars(video: Path) -> list[Sidecar]:
    """The files named like clip.srt or clip.en.vtt, for clip.mp4, whose names do not rule them out."""
    stem = _name_parts(video.stem)
    try:
        neighbours = _files_by_first_part(video.parent).get(stem[0], [])
    except OSError:  # a folder may allow its files to be read, but not listed
        return []
    namesakes = [path for path in neighbours if _name_parts(path.stem)[: len(stem)] == stem]
    # clip.de.srt belongs to clip.de.mp4, if there is one.
    videos = [_name_parts(path.stem) for path in namesakes if path.suffix.lower() in VIDEO_ENDINGS]
    other_stems = [other for other in videos if other != stem]

    sidecars = []
    for path in namesakes:
        parts = _name_parts(path.stem)
        if path.suffix.lower() not in SUBTITLE_ENDINGS or not path.is_file():
            continue
        if any(parts[: len(other)] == other for other in other_stems):
            continue
        labels = path.stem.split(".")[len(stem) :]
        if labels and f".{labels[0]}".lower() == video.suffix.lower():  # clip.mp4.srt
            del labels[0]
        if sidecar := _from_labels(path, labels):
            sidecars.append(sidecar)
    return sidecars


def _files_by_first_part(folder: Path) -> dict[str, list[Path]]:
    """The folder's files by the start of their names. Indexing asks for this once for each video."""
    modified = folder.stat().st_mtime
    # A second change within the file system's resolution would leave the date as it is.
    is_settled = time.time() - modified > _COARSEST_DATE_SECONDS
    return (_listing if is_settled else _listing.__wrapped__)(folder.absolute(), modified)


@lru_cache(maxsize=4)
def _listing(folder: Path, modified: float) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        files.setdefault(_name_parts(path.stem)[0], []).append(path)
    return files


def _name_parts(name: str) -> list[str]:
    return unicodedata.normalize("NFC", name).casefold().split(".")


def _from_labels(path: Path, labels: list[str]) -> Sidecar | None:
    """None if a label is no language, as in clip.part2.srt, or marks forced or translated subtitles."""
    labels = [label for label in labels if label.lower() not in _NEUTRAL_LABELS]
    if not labels:
        return Sidecar(path, None, is_original=False)
    code, *others = labels
    subtags = code.lower().split("-")
    # After a language, "hi" means hearing impaired.
    if any(label.lower() != "hi" for label in others) or _PARTIAL_LABELS.intersection(subtags):
        return None
    language = base_language(code)
    if language is None or is_translation_code(code):
        return None
    return Sidecar(path, language, is_original=subtags[-1] == "orig")
