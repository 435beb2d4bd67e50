"""Loads saved results, and restores what exporters need: the video's path and the thumbnails."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from vidtag.core.clock import on_players_clock
from vidtag.core.corrections import CorrectionSet
from vidtag.core.result import Result, require_on_scale
from vidtag.core.tags import split_tags, tag_key
from vidtag.exporting.saved_corrections import up_to_date, with_corrections_recorded
from vidtag.scoring.verdicts import at_threshold, with_tags
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import read_text
from vidtag.support.progress import log, progress
from vidtag.video.identity import is_file_of, picture_start


def load_results(
    files: Sequence[Path],
    tags: Sequence[str] = (),
    threshold: float | None = None,
    video: Path | None = None,
    corrections_of: Callable[[Path], CorrectionSet] | None = None,
) -> list[Result]:
    """The results in `files`, with their videos found again, at another `threshold`, and with only `tags`.

    `corrections_of` gives today's corrections for a video's file.
    """
    results = [relinked(result, file.parent, video) for file in files for result in _read_results(file)]
    if video and not any(result.video.path == str(video.absolute()) for result in results):
        raise VidtagError(f"{video} is not the video that was analysed. Run `vidtag localize` on it.")
    if corrections_of:
        results = [up_to_date(each, corrections_of(Path(each.video.path or ""))) for each in results]
    if threshold is not None:
        unscored = (tag for result in results for tag in result.tags if not tag.scores)
        if any(not span.corrected for tag in unscored for span in tag.spans):
            raise VidtagError("The result has spans but not the scores behind them. Leave out --threshold.")
        for result in results:
            require_on_scale(result.scale, threshold)
        results = [at_threshold(result, threshold) for result in results]
    return _with_only_tags(results, tags) if tags else results


def relinked(result: Result, folder: Path, video: Path | None = None) -> Result:
    """The result with its video's present path, and on the player's clock. Unchanged if the video is gone.

    The video is looked for at `video`, at its saved path, and in the `folder` that holds the result.
    """
    saved = result.video.path or result.video.source
    # A video and its result often move together, and from one kind of system to another.
    places = filter(None, [video, Path(saved), folder / PureWindowsPath(saved).name])
    found = next((place for place in places if is_file_of(result.video, place)), None)
    if found is None:
        return result
    if result.video.picture_start is None:
        with suppress(VidtagError):  # Most formats can be exported without decoding the video.
            result = on_players_clock(result, picture_start(found))
    return replace(result, video=replace(result.video, path=str(found.absolute())))


def with_thumbnails(result: Result) -> Result:
    """The result with its keyframes' pictures, from the cache or else the video if it has none."""
    if result.thumbnails or not result.keyframes:
        return result
    from vidtag.inputs.photos import to_jpeg
    from vidtag.video.analyse import THUMBNAIL_SIDE, cached_thumbnails
    from vidtag.video.footage import Footage

    if cached := cached_thumbnails(result.video, result.keyframes):
        return replace(result, thumbnails=cached)
    try:
        footage = Footage.of(result.video)
    except VidtagError as error:
        log.warning("There will be no pictures: %s", error)
        return result
    thumbnails = []
    with progress("Fetching the keyframes", len(result.keyframes)) as advance:
        for picture in footage.pictures([keyframe.time for keyframe in result.keyframes]):
            thumbnails.append(to_jpeg(picture, THUMBNAIL_SIDE))
            advance()
    return replace(result, thumbnails=thumbnails)


def _read_results(file: Path) -> list[Result]:
    """A file holds one result, or a list of them if it was written for several videos."""
    texts = [read_text(file)]
    if texts[0].lstrip().startswith("["):
        with suppress(ValueError, RecursionError):  # `from_json` says what is wrong
            texts = list(map(json.dumps, json.loads(texts[0])))
    return [with_corrections_recorded(Result.from_json(text, str(file))) for text in texts]


def _with_only_tags(results: Sequence[Result], names: Sequence[str]) -> list[Result]:
    known = {tag_key(tag.tag) for result in results for tag in (*result.tags, *result.near_misses)}
    wanted = []
    for name in names:
        is_one_tag = tag_key(name) in known  # a tag may itself contain a comma
        wanted += [name] if is_one_tag else split_tags(name)
    if missing := [name for name in wanted if tag_key(name) not in known]:
        raise unknown("tag", missing[0], {tag.tag for result in results for tag in result.tags})
    keys = set(map(tag_key, wanted))
    return [
        with_tags(result, [tag for tag in (*result.tags, *result.near_misses) if tag_key(tag.tag) in keys])
        for result in results
    ]
