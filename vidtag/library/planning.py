"""Plans an `index` run. Unchanged and moved videos are recognised by size and dates, or by hash."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sqlite_utils import Database

from vidtag.core.media import Video
from vidtag.library import locations, upgrading
from vidtag.library.database import reading
from vidtag.library.locations import Location, canonical
from vidtag.library.recipes import download_recipe, file_recipe
from vidtag.library.throttling import Throttles, site_of
from vidtag.pipeline import Pipeline, Tags
from vidtag.support.errors import Throttled, VidtagError, one_line
from vidtag.support.files import fingerprint, fingerprint_of
from vidtag.support.hashing import content_hash
from vidtag.support.progress import progress


@dataclass(frozen=True)
class Outcome:
    """What `index` did with one video."""

    source: str
    status: Literal["indexed", "unchanged", "moved", "failed", "postponed"]
    """A copy of an indexed video counts as moved. A video is postponed if its site is limiting requests."""
    problem: str | None = None
    """Why it failed or was postponed, why it will be redone, or that it took another recording's path."""


@dataclass(frozen=True)
class Job:
    """A video to analyse."""

    source: str
    recipe: str
    size: int = 0
    """In bytes, if it is known."""
    copies: list[Location] = field(default_factory=list)
    """Other files in this run with the same contents."""
    site: str | None = None
    """Where it is downloaded from."""


@dataclass(frozen=True)
class Move:
    """An indexed video that was found in a new place, or with new dates or a new title."""

    id: str
    video: Video
    location: Location


def failure(source: str, error: Exception) -> Outcome:
    """The outcome to report for a video that raised `error`."""
    if isinstance(error, Throttled):
        return Outcome(source, "postponed", str(error))
    if isinstance(error, VidtagError):
        return Outcome(source, "failed", str(error))
    if isinstance(error, OSError):
        return Outcome(source, "failed", f"Cannot read {source}: {error.strerror or error}. Check the file.")
    return Outcome(source, "failed", f"{one_line(error)}. To see where, localize it with --debug.")


class Plan:
    """The `jobs` to do, the `moves` to record, and the `outcomes` of the videos that need no job."""

    def __init__(self, library: Path, pipeline: Pipeline, recipe: str, sources: Iterable[str], tags: Tags):
        self.outcomes: list[Outcome] = []
        self.moves: list[Move] = []
        self.throttles: Throttles = {}
        self.profiles = pipeline.engine.profiles
        self._library, self._pipeline, self._recipe, self._tags = library, pipeline, recipe, tags
        self._downloads: list[Job] = []
        self._file_recipes: dict[str, str] = {}
        self._files: dict[str, list[list[Location]]] = {}  # by fingerprint, the groups of identical files
        with reading(library) as db:
            self.before = Snapshot(db)
        video_sources = list(dict.fromkeys(self._list_videos(sources)))
        with progress("Looking for changes", len(video_sources)) as advance:
            for source in video_sources:
                try:
                    self._plan_source(source)
                except (VidtagError, OSError) as error:
                    self.outcomes.append(failure(source, error))
                advance()

    @property
    def jobs(self) -> list[Job]:
        """One job for each group of identical files, and then the downloads."""
        jobs = []
        # Known videos go first, so a renamed one has its new path before another file takes the old.
        for file_fingerprint in sorted(self._files, key=lambda key: key not in self.before.by_fingerprint):
            for copies in self._files[file_fingerprint]:
                # A copy that has tags is preferred, as "clip copy.mp4" lacks the .info.json.
                first, *rest = sorted(copies, key=lambda copy: (not copy.tags, self._lacks_subtitles(copy)))
                jobs.append(Job(first.source, self._file_recipes[first.source], first.size, rest))
        return jobs + self._downloads

    def _lacks_subtitles(self, location: Location) -> bool:
        return self._file_recipes[location.source] == self._recipe

    def _list_videos(self, sources: Iterable[str]) -> Iterator[str]:
        """The source of each single video, with folders and playlists expanded."""
        for source in sources:
            site = ""
            try:
                plugin = self._pipeline.engine.source_for(source)
                site = site_of(source, plugin.plugin_info.name)
                if site in self.throttles and source not in self.before.places:
                    raise Throttled(self.throttles[site])
                # An address in the library is a single video, so its site need not be asked.
                is_known = self.before.has_download(source)
                yield from map(canonical, [source] if is_known else plugin.list_members(source))
            except (VidtagError, OSError) as error:
                if isinstance(error, Throttled):
                    self.throttles[site] = str(error)
                self.outcomes.append(failure(source, error))

    def _plan_source(self, source: str) -> None:
        if source != source.encode(errors="replace").decode():
            raise VidtagError(f"The name of {source} is not valid Unicode. Rename it.")
        if Path(source).is_absolute():
            self._plan_file(self._pipeline.fetch(source, self._tags))
            return
        plugin = self._pipeline.engine.source_for(source)
        recipe = download_recipe(self._recipe, plugin)
        known, _ = self.before.places.get(source, (None, None))
        # A URL is taken to stay the same, or it would be downloaded. Its video may be a local file's too.
        if (
            known
            and self._is_finished(known)
            and known.recipe in (recipe, self._recipe, *map(self._recipe_at, known.locations))
        ):
            self.outcomes.append(Outcome(source, "unchanged"))
        else:
            self._downloads.append(Job(source, recipe, site=site_of(source, plugin.plugin_info.name)))

    def _plan_file(self, video: Video) -> None:
        location = Location.of(video)
        known, stored_location = self.before.places.get(video.source, (None, None))
        recipe = self._file_recipes[video.source] = file_recipe(self._recipe, self._pipeline.engine, video)

        def is_finished(indexed: KnownVideo) -> bool:
            return self._is_finished(indexed) and self._has_right_subtitles(indexed, video.source, recipe)

        if known and stored_location == location and is_finished(known):
            self.outcomes.append(Outcome(video.source, "unchanged"))
            if (known.title, known.category) != (video.title, video.category):
                self.moves.append(Move(known.id, video, location))
            return
        file_fingerprint = fingerprint(video.path)
        if file_fingerprint in self.before.outdated:
            upgrading.upgrade_for_file(self._library, video.path)
        # The fingerprint reads only samples, so a match is confirmed by the hash of the whole file.
        for match in filter(is_finished, self.before.by_fingerprint.get(file_fingerprint, ())):
            if stored_location and match is known:
                same_tags = location.tags == stored_location.tags
            else:
                same_tags = not location.tags or any(location.tags == other.tags for other in match.locations)
            if same_tags and content_hash(video.path) == match.sha256:
                self.moves.append(Move(match.id, video, location))
                self.outcomes.append(Outcome(video.source, "unchanged" if match is known else "moved"))
                return
        self._queue_file(video, location, file_fingerprint)

    def _queue_file(self, video: Video, location: Location, file_fingerprint: str) -> None:
        """Add the file to a group of identical ones, so that their contents are analysed only once."""
        groups = self._files.setdefault(file_fingerprint, [])
        for group in groups:
            if content_hash(Path(group[0].path)) == content_hash(video.path):
                group.append(location)
                return
        groups.append([location])

    def _has_right_subtitles(self, indexed: KnownVideo, source: str, recipe: str) -> bool:
        """Whether the video was indexed with the subtitles beside `source`, or else with a copy's."""
        if indexed.recipe == recipe:
            return True
        copies = [self._recipe_at(location) for location in indexed.locations if location.source != source]
        if recipe == self._recipe:  # a copy without subtitles must not undo what was read from them
            return any(copy != self._recipe for copy in copies)
        # Copies with different subtitles would otherwise replace each other at every run.
        return indexed.recipe != self._recipe and indexed.recipe in copies

    def _recipe_at(self, location: Location) -> str | None:
        """The recipe for the file at a known place. None for a download, or a file that is out of reach."""
        if not location.is_local or location.is_missing():
            return None
        return file_recipe(self._recipe, self._pipeline.engine, Video(location.source, Path(location.path)))

    def _is_finished(self, video: KnownVideo) -> bool:
        """Whether the video was indexed completely and with this run's recipe, so needs no new job."""
        fresh = self._pipeline.engine.settings.fresh
        return video.complete and video.recipe.startswith(self._recipe) and not fresh


@dataclass(frozen=True)
class KnownVideo:
    """What planning needs to know of a video that is already in the library."""

    id: str
    sha256: str
    recipe: str
    complete: bool
    title: str
    category: str | None
    locations: list[Location]


class Snapshot:
    """The library's videos as they were when the run began."""

    def __init__(self, db: Database) -> None:
        sql = "select id, sha256, recipe, not partial and lacking = '[]' as complete, title, category"
        videos = [
            KnownVideo(**row, locations=locations.read(db, row["id"]))
            for row in db.query(f"{sql} from videos")
        ]
        self.places = {location.source: (video, location) for video in videos for location in video.locations}
        self.by_fingerprint: dict[str, list[KnownVideo]] = {}
        for video in videos:
            self.by_fingerprint.setdefault(fingerprint_of(video.id), []).append(video)
        self.displaced = locations.displaced(db)
        self.outdated = upgrading.outdated(db)

    def has_download(self, source: str) -> bool:
        return source in self.places and not self.places[source][1].is_local

    def others_at(self, source: str, sha256: str) -> list[str]:
        """The id of the video that was at `source`, unless it is the file with this hash."""
        known, _ = self.places.get(source, (None, None))
        return [known.id] if known and known.sha256 != sha256 else []
