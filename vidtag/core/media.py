"""Videos and photos, as their sources describe them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Video:
    source: str
    """The path or address as the user gave it."""
    path: Path
    """The file to decode."""
    title: str = ""
    tags: tuple[str, ...] = ()
    category: str | None = None
    language: str | None = None
    channel: str | None = None
    url: str | None = None
    """The video's page, if it has one."""
    public: bool = False
    """Whether it was fetched from the web, so that its tags are no secret."""
    fetch_sound: Callable[[], Path | None] | None = field(default=None, compare=False, repr=False)
    """Set if `path` lacks the sound. Gives a file that holds it, or None if the video has no sound."""
    fetch_captions: Callable[[], Path | None] | None = field(default=None, compare=False, repr=False)
    """Gives an SRT, WebVTT or ASS file in the spoken language, or None if there is none.

    If `language` is None, it is the source's best guess, and its reader checks the language.
    Both functions download only when first called, may run in any thread, and raise `VidtagError`.
    """


@dataclass(frozen=True)
class Photo:
    id: str
    """Unique among all sources, and the same only for the same pixels."""
    location: str
    """The image's path or address."""
    tags: tuple[str, ...] = ()
    owner: str | None = None
    title: str | None = None
    author: str | None = None
    """The name to credit."""
    licence: str | None = None
    page: str | None = None
    """The address that credit links to."""
