"""A recipe is a hash of everything that decides a video's result. A video with another one is redone.

It leaves out vidtag's own version, secrets, and the options of plugins that indexing does not use.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from vidtag.core.media import Video
from vidtag.core.profile import Profile
from vidtag.core.tags import split_tags
from vidtag.pipeline import Pipeline, Tags
from vidtag.plugins.checked import CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.plugins.guard import Guarded
from vidtag.plugins.options import FROM_THE_RUN, is_secret
from vidtag.plugins.roles import roles
from vidtag.support.cache import cache_key
from vidtag.support.errors import VidtagError
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash


def recipe_of(pipeline: Pipeline, tags: Tags) -> str:
    """The recipe for local files. It is the same on every machine that has the same settings."""
    engine = pipeline.engine
    settings, choices = engine.settings, engine.choices
    detector = engine.build("detector", str(choices.detector))
    expanders = pipeline.providers.expanders
    plugins = [
        detector,
        *engine.extractors,
        *filter(None, [engine.second_opinion]),
        *engine.text_sources,
        *engine.filters,
        *expanders,
        pipeline.refiner,
    ]
    parts = {
        "plugins": plugins,
        "models": [extractor.model for extractor in engine.extractors if not extractor.learns],
        "corrections": choices.options.get(choices.correction_refiner or "", {}),
        "photos": _photo_source(pipeline),
        "photos_per_tag": settings.photos_per_tag,
        "thresholds": [choices.threshold, choices.suggestion_threshold],
        "vocabulary": None if settings.vocabulary is None else [tag.text for tag in pipeline.vocabulary],
        "tags": split_tags(tags) if isinstance(tags, str) else tags and list(tags),
        "online": settings.online,
        "fast": settings.fast,
    }
    return _hashed(parts)


def file_recipe(recipe: str, engine: Engine, video: Video) -> str:
    """The recipe for one local file, which also depends on any subtitles beside it."""
    files = []
    for source in engine.text_sources:
        # The source reports a file that it cannot read, and the video is indexed without it.
        with suppress(VidtagError, OSError):
            # The rest of the name gives the language, and stays when the video is renamed.
            files += [
                (path.name.removeprefix(video.path.stem), content_hash(path))
                for path in source.list_files(video)
            ]
    return f"{recipe}+{_hashed(sorted(files))}" if files else recipe


def download_recipe(recipe: str, source: Guarded) -> str:
    """The recipe for what this video source downloads, as its options choose the stream."""
    return f"{recipe}+{_hashed(source)}"


def _photo_source(pipeline: Pipeline) -> object:
    engine, source = pipeline.engine, pipeline.providers.source
    if not (engine.choices.photo_source or engine.settings.photos):
        # Which service is used depends on each machine's keys, so only the user's options count.
        return [engine.choices.options.get(name, {}) for name in roles().photo_services]
    folder = source.plugin_options.get("path")
    return [source, _listing(Path(folder)) if isinstance(folder, str | Path) else None]


def _listing(folder: Path) -> list[tuple[str, int, int]]:
    """Each file's name, size and date, so that new photos or tags count as a change."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith(".")]
    return [(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]


def _hashed(value: object) -> str:
    return cache_key(json.dumps(_plain(value), sort_keys=True))


def _plain(value: Any) -> Any:
    """The value as JSON types, without anything that differs from one process to the next."""
    if isinstance(value, Guarded):
        return _plain_plugin(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items() if not is_secret(str(name))}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if isinstance(value, Path):
        with suppress(OSError):  # a file, such as a list of words, counts by its contents
            if value.is_file() and value.stat().st_size:
                return fingerprint(value)
        return os.path.realpath(value)
    if isinstance(value, str | int | float | None):
        return value
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def _plain_plugin(plugin: Guarded) -> list[Any]:
    entry = plugin.plugin_info
    options = {name: value for name, value in plugin.plugin_options.items() if name not in FROM_THE_RUN}
    if entry.kind == "photo-source" and "path" in options:
        options["path"] = Path(options["path"])  # --photos may be relative here, and is absolute on a worker
    code = None if entry.built_in else [entry.version, plugin.plugin_source]
    plain = [entry.name, code, _plain(plugin.plugin_version), _plain(options)]
    if isinstance(plugin, CheckedExtractor) and _profile_counts(plugin):
        plain.append(plugin.profile.digest())
    return plain


def _profile_counts(extractor: CheckedExtractor) -> bool:
    """The profile that a built-in ships with is left out, like the rest of vidtag's own version."""
    if extractor.learns:  # its model is not known until it has seen the photos
        return False
    profile = extractor.profile
    if extractor.plugin_info.built_in:
        return profile != (extractor.plugin_profiles.declared(profile.model) or Profile(profile.model))
    return extractor.reads_text or profile != Profile(profile.model)
