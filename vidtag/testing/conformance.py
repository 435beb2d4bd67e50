"""Checks that a plugin follows the protocol of its kind, inside the same wrapper as in a real run."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from vidtag.plugins.engine import Engine
from vidtag.plugins.guard import Guarded
from vidtag.plugins.registry import PluginInfo
from vidtag.plugins.settings import Settings
from vidtag.support.errors import unknown
from vidtag.testing import media_checks, scoring_checks, tag_checks, text_checks
from vidtag.testing.under_test import PluginUnderTest

CHECKS: dict[str, Callable[[PluginUnderTest[Any]], None]] = {
    "source": media_checks.check_source,
    "detector": media_checks.check_detector,
    "feature": media_checks.check_feature,
    "text-source": text_checks.check_text_source,
    "filter": tag_checks.check_tag_filter,
    "expander": tag_checks.check_expander,
    "photo-source": tag_checks.check_photo_source,
    "index": scoring_checks.check_index,
    "refiner": scoring_checks.check_refiner,
    "evaluator": scoring_checks.check_evaluator,
    "exporter": media_checks.check_exporter,
}


def check(
    kind: str,
    plugin: str | Callable[..., object],
    options: Mapping[str, Any] | None = None,
    *,
    example: str | None = None,
    **settings: Any,
) -> None:
    """Raise `PluginError` at the first promise that a plugin breaks.

    kind: as `vidtag plugins` names it, such as "feature" or "refiner".
    plugin: its class, or the name that it is registered under.
    example: what a source should fetch, a video file in which a text source finds text,
        or a tag that a photo source or an expander knows.
    The other keyword arguments are the fields of `Settings`.
    """
    if kind not in CHECKS:
        raise unknown("kind", kind, CHECKS)
    base = Settings(**{"fresh": True, **settings})
    if isinstance(plugin, str):
        base = replace(base, options={**base.options, plugin: options or {}})
        engine, given = Engine(base), {}
        info = engine.registry.find(kind, plugin)
    else:
        engine, given = Engine(base), dict(options or {})
        info = PluginInfo(kind, plugin.__name__, plugin.__module__, "", plugin)

    def build() -> Guarded:
        # An engine builds each feature extractor only once.
        return (Engine(base) if kind == "feature" else engine).build_plugin(info, given)

    with tempfile.TemporaryDirectory() as folder:
        CHECKS[kind](PluginUnderTest(info, build, example, Path(folder)))
