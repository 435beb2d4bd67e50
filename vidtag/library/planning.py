"""Which of the user's videos need work. The rest are recognised from their size, date and fingerprint."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from vidtag.errors import VidtagError, one_line
from vidtag.files import fingerprint
from vidtag.library import catalog
from vidtag.library.catalog import Location
from vidtag.library.database import reading, writing
from vidtag.media import Video
from vidtag.pipeline import Localizer, Tags
from vidtag.reporting import progress


@dataclass(frozen=True)
class Outcome:
    """What `index` did with one video."""

    source: str
    status: Literal["indexed", "unchanged", "moved", "failed"]
    """A copy of an indexed video counts as moved."""
    problem: str | None = None
    """Why it failed, or why it will be redone."""


@dataclass(frozen=True)
class Job:
    source: str
    size: int = 0
    """In bytes, if it is known."""
    copies: list[Location] = field(default_factory=list)
    """Other files in this run with the same contents."""


def failure(source: str, error: Exception) -> Outcome:
    if isinstance(error, VidtagError):
        return Outcome(source, "failed", str(error))
    if isinstance(error, OSError):
        return Outcome(source, "failed", f"Cannot read {source}: {error.strerror or error}. Check the file.")
    return Outcome(source, "failed", f"{one_line(error)}. To see where, localize it with --debug.")


def whole_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Plan:
    """The `jobs` to do, and the `outcomes` of the videos that need none. Making it records the moves."""

    def __init__(self, library: Path, localizer: Localizer, recipe: str, sources: Iterable[str], tags: Tags):
        self.outcomes: list[Outcome] = []
        self._localizer, self._tags = localizer, tags
        self._addresses: list[str] = []
        self._files: dict[str, list[Location]] = {}  # by fingerprint
        self._moves: list[tuple[str, Video, Location]] = []
        self._finished = _Finished(library, None if localizer.engine.settings.fresh else recipe)
        members = list(dict.fromkeys(self._members(sources)))
        with progress("Looking for changes", len(members)) as advance:
            for source in members:
                try:
                    self._consider(source)
                except (VidtagError, OSError) as error:
                    self.outcomes.append(failure(source, error))
                advance()
        if self._moves:
            with writing(library) as db:  # all at once, as two files may have swapped names
                for known, video, location in self._moves:
                    catalog.move(db, known, location, video.title, video.category)
                catalog.drop_homeless(db)

    @property
    def jobs(self) -> list[Job]:
        """Of a video's copies, one that has tags is read: "clip copy.mp4" lacks the .info.json."""
        groups = (sorted(copies, key=lambda copy: not copy.tags) for copies in self._files.values())
        return [*(Job(first.source, first.size, rest) for first, *rest in groups), *map(Job, self._addresses)]

    def _members(self, sources: Iterable[str]) -> Iterator[str]:
        for source in sources:
            try:
                plugin = self._localizer.engine.source_for(source)
                for member in plugin.members(source) if hasattr(plugin, "members") else [source]:
                    yield catalog.canonical(member)
            except (VidtagError, OSError) as error:
                self.outcomes.append(failure(source, error))

    def _consider(self, source: str) -> None:
        if source != source.encode(errors="replace").decode():
            raise VidtagError(f"The name of {source} is not valid Unicode. Rename it.")
        if Path(source).is_absolute():
            self._consider_file(self._localizer.fetch(source, self._tags))
        elif source in self._finished.places:  # a URL is taken to stay the same, or it would be downloaded
            self.outcomes.append(Outcome(source, "unchanged"))
        else:
            self._addresses.append(source)

    def _consider_file(self, video: Video) -> None:
        here = Location.of(video)
        known, before = self._finished.places.get(video.source, (None, None))
        if known and before == here:
            self.outcomes.append(Outcome(video.source, "unchanged"))
            if self._finished.described[known] != (video.title, video.category):
                self._moves.append((known, video, here))
            return
        identity = fingerprint(video.path)
        if before and identity == known:
            # The fingerprint would miss a small edit, so a file with a new date is read in full.
            same = before.tags == here.tags and whole_hash(video.path) == self._finished.hashes[identity]
        else:
            same = identity in self._finished.hashes and here.tags in [(), *self._finished.tags[identity]]
        if same:
            self._moves.append((identity, video, here))
            self.outcomes.append(Outcome(video.source, "unchanged" if identity == known else "moved"))
        else:
            self._files.setdefault(identity, []).append(here)


class _Finished:
    """The videos that are whole, lack nothing and were indexed with this recipe."""

    def __init__(self, library: Path, recipe: str | None) -> None:
        sql = "select * from videos where recipe = ? and not partial and lacking = '[]'"
        with reading(library) as db:
            rows: list[dict[str, Any]] = list(db.query(sql, [recipe]))
            locations = {row["id"]: catalog.locations(db, row["id"]) for row in rows}
        self.hashes = {row["id"]: row["sha256"] for row in rows}
        self.described = {row["id"]: (row["title"], row["category"]) for row in rows}
        self.places = {at.source: (video, at) for video, places in locations.items() for at in places}
        self.tags = {video: [at.tags for at in places] for video, places in locations.items()}
