"""The library, for Python programs and the commands alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from vidtag.core.corrections import Correction, CorrectionSet
from vidtag.core.result import Evidence, Result, VideoFacts, require_evidence
from vidtag.library import catalog, corrections, locations, search
from vidtag.library.catalog import IndexedVideo
from vidtag.library.conditions import Condition, conditions_of
from vidtag.library.correction_set import read_corrections
from vidtag.library.database import reading, writing
from vidtag.library.locations import canonical
from vidtag.library.phrasing import advice
from vidtag.library.queries import PictureQuery, TextQuery
from vidtag.library.search import Hit
from vidtag.library.upgrading import upgrade_for_file
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log
from vidtag.support.text import counted

if TYPE_CHECKING:
    from vidtag.library.planning import Outcome
    from vidtag.pipeline import Source, Tags


class Library:
    """Indexed videos and corrections. Nothing is opened, or created, until it is needed.

    With no `path` it is the user's own. The keyword arguments are the fields of `Settings`.
    """

    def __init__(self, path: Source | None = None, **settings: Any) -> None:
        chosen = Settings(**settings)
        self.path = replace(chosen, library=path or chosen.library).library_file
        self.settings = replace(chosen, library=self.path)

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.settings)

    def index(self, *sources: Source, tags: Tags = None, scheduler: str | None = None) -> list[Outcome]:
        """Add files, folders, URLs and playlists. A video that fails is reported, and the rest go on."""
        from vidtag.library.indexing import index  # a search should not wait for the pipeline to load

        return index(self.path, self.settings, [fspath(source) for source in sources], tags, scheduler)

    def videos(self) -> list[IndexedVideo]:
        with reading(self.path) as db:
            return catalog.listing(db)

    def result(self, source: Source) -> Result:
        """What `localize` said of an indexed video, under today's corrections."""
        with reading(self.path) as db:
            video = dict(locations.under(db, canonical(source))).get(canonical(source))
            if not video:
                raise self._absent(source)
            facts = catalog.facts(db, video)
        picture_start = self._upgrade(facts)
        with reading(self.path) as db:
            if result := catalog.result(db, video, picture_start):
                return result
        raise self._absent(source)

    def remove(self, *sources: Source) -> list[str]:
        """Take out videos, or all those under a folder, and name them. Files and corrections stay."""
        with reading(self.path) as db:
            for source in sources:
                if not (fspath(source) and locations.under(db, canonical(source))):
                    raise self._absent(source)
        with writing(self.path) as db:
            places = [place for source in sources for place in locations.under(db, canonical(source))]
            return locations.remove(db, places)

    def prune(self, *sources: Source) -> list[str]:
        """Take out the videos whose files were deleted or displaced, under `sources` or anywhere.

        It names them. Their corrections stay, as do videos whose folder is absent: its drive may come back.
        """
        with reading(self.path) as db:
            gone, unreachable = locations.find_missing(db)
            chosen = {place for source in sources for place in locations.under(db, canonical(source))}
        if sources:
            gone = [place for place in gone if place in chosen]
            unreachable = [place for place in unreachable if place in chosen]
        if unreachable:
            log.warning(
                f"Kept {counted(len(unreachable), 'video')} whose drive may be unplugged, such as "
                f"{unreachable[0][0]}. To take those out, use `vidtag index --remove FOLDER`."
            )
        if not gone:
            return []
        with writing(self.path) as db:
            return locations.remove(db, gone)

    def search(
        self,
        text: str | None = None,
        *,
        picture: Source | Sequence[Source] | None = None,
        folders: Source | Sequence[Source] = (),
        categories: str | Sequence[str] = (),
        limit: int = 20,
        only: Evidence | Sequence[Evidence] = (),
        with_tags: str | Sequence[str] = (),
        without_tags: str | Sequence[str] = (),
    ) -> list[Hit]:
        """The time ranges in which `text` is seen, said or written, or that look like `picture`, best first.

        `picture` may be several pictures of one thing.
        `only` narrows it to some of "seen", "said" and "written". Hits are cut to the times when all of
        `with_tags` are seen, and all of `without_tags` are clearly not.
        """
        kinds: set[Evidence] = {only} if isinstance(only, str) else set(only or get_args(Evidence))
        for kind in kinds:
            require_evidence(kind)
        if picture is not None and "seen" not in kinds:
            raise VidtagError("A picture is neither said nor written. Leave out --only.")
        pictures = [picture] if isinstance(picture, str | PathLike) else picture or []
        if (text is None) != bool(pictures):
            raise VidtagError("Give either words or a picture to search for.")
        if limit < 1:
            raise VidtagError(f"The limit is {limit}. Give 1 or more.")
        places = [canonical(f) for f in ([folders] if isinstance(folders, str | PathLike) else folders)]
        categories = [categories] if isinstance(categories, str) else categories
        with_tags = [with_tags] if isinstance(with_tags, str) else with_tags
        without_tags = [without_tags] if isinstance(without_tags, str) else without_tags
        # The model runs first, so that a writer never waits for it.
        conditions = self._conditions(with_tags, without_tags, by_picture=picture is not None)
        paths = list(map(Path, pictures))
        query = PictureQuery(self.engine, paths) if text is None else self._text_query(text, kinds)
        if line := advice(text if "seen" in kinds else None, with_tags):
            log.warning(line)
        with reading(self.path) as db:
            hits = search.search(db, query, kinds, places, categories, limit, conditions)
        starts = {video: self._upgrade(video) for video in {hit.video for hit in hits}}
        return [hit if (start := starts[hit.video]) is None else hit.on_players_clock(start) for hit in hits]

    def as_results(self, hits: Sequence[Hit], label: str) -> list[Result]:
        """The hits as `vidtag.export` takes them: a result for each video, with `label` as its one tag."""
        with reading(self.path) as db:
            return search.as_results(db, hits, label)

    def correct(
        self,
        source: Source,
        tag: str,
        start: float = 0,
        end: float = math.inf,
        *,
        present: bool = True,
        kind: Evidence = "seen",
    ) -> Correction:
        """Record that `tag` is, or is not, seen, said or written from `start` to `end`.

        The video need not be indexed.
        """
        from vidtag.core.labels import Judgement
        from vidtag.library.judgements import store_judgements

        judgement = Judgement(fspath(source), tag, start, end, present, kind)
        return store_judgements(self.path, self.engine, [judgement])[0]

    def correct_from(self, file: Source) -> list[Correction]:
        """Record the verdicts in a CSV file such as the result page saves: all of them, or none."""
        from vidtag.inputs.verdict_table import read_verdicts
        from vidtag.library.judgements import store_judgements

        return store_judgements(self.path, self.engine, read_verdicts(Path(file)), Path(file).parent)

    def corrections(self) -> list[Correction]:
        with reading(self.path) as db:
            return corrections.read(db)

    def forget(self, *ids: int) -> list[Correction]:
        """Take corrections back, and return them."""
        known = {correction.id: correction for correction in self.corrections()}
        if missing := [number for number in ids if number not in known]:
            raise VidtagError(f"There is no correction {missing[0]}. See `vidtag correct --list`.")
        with writing(self.path) as db:
            corrections.forget(db, ids)
            for video in {known[number].video for number in ids}:
                catalog.tabulate(db, video)
        return [known[number] for number in ids]

    def _text_query(self, text: str, kinds: set[Evidence]) -> TextQuery:
        query = TextQuery(self.engine, text, self._correction_set(), kinds)
        if query.is_filtered:
            log.warning(
                f'{text!r} is filtered ({query.tag.reason}). To look for it anyway, add --filters "".'
            )
        return query

    def _conditions(
        self, with_tags: Sequence[str], without_tags: Sequence[str], *, by_picture: bool
    ) -> list[Condition]:
        if not (with_tags or without_tags):
            return []
        engine = self.engine
        if by_picture and self.settings.threshold is not None:  # it was chosen for the pictures
            engine = Engine(replace(self.settings, threshold=None))
        return conditions_of(engine, self._correction_set(), with_tags, without_tags)

    def _correction_set(self) -> CorrectionSet:
        with reading(self.path) as db:
            return read_corrections(db) if self.settings.corrections else CorrectionSet()

    def _upgrade(self, video: VideoFacts) -> float | None:
        """If the video's times count from its first frame and its file is at hand, when that frame shows."""
        if video.picture_start is not None:
            return None
        file = upgrade_for_file(self.path, Path(str(video.path)), video.fingerprint)
        return file.picture_start if file else None

    def _absent(self, source: Source) -> VidtagError:
        return VidtagError(f"{fspath(source)!r} is not in the library. See `vidtag index --list`.")
