"""Runs a plugin through the promises of its kind, inside the same checks as a real run."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from vidtag.plugins.engine import Engine
from vidtag.plugins.registry import PluginInfo
from vidtag.plugins.settings import Settings
from vidtag.support.errors import unknown
from vidtag.testing import media_checks, scoring_checks, tag_checks
from vidtag.testing.subject import Subject

CHECKS: dict[str, Callable[[Subject], None]] = {
    "source": media_checks.source,
    "detector": media_checks.detector,
    "feature": media_checks.feature,
    "filter": tag_checks.tag_filter,
    "expander": tag_checks.expander,
    "photo-source": tag_checks.photo_source,
    "index": scoring_checks.index,
    "refiner": scoring_checks.refiner,
    "evaluator": scoring_checks.evaluator,
    "exporter": media_checks.exporter,
}


def check(
    kind: str,
    plugin: str | Callable[..., Any],
    options: Mapping[str, Any] | None = None,
    *,
    example: str | None = None,
    **settings: Any,
) -> None:
    """Raise `PluginError` at the first promise that a plugin breaks.

    kind: as `vidtag plugins` names it, such as "feature" or "refiner".
    plugin: its class, or the name that it is registered under.
    example: what a source should fetch, or a tag that a photo source or an expander knows.
    The other keyword arguments are the fields of `Settings`.
    """
    if kind not in CHECKS:
        raise unknown("kind", kind, CHECKS)
    base = Settings(**{"fresh": True, **settings})
    if isinstance(plugin, str):
        base = replace(base, options={**base.options, plugin: options or {}})
        engine, given = Engine(base), {}
        entry = engine.registry.find(kind, plugin)
    else:
        engine, given = Engine(base), dict(options or {})
        entry = PluginInfo(kind, plugin.__name__, plugin.__module__, "", plugin)

    def build() -> Any:
        # An engine builds each feature extractor only once.
        return (Engine(base) if kind == "feature" else engine).build_entry(entry, given)

    with tempfile.TemporaryDirectory() as folder:
        CHECKS[kind](Subject(entry, build, example, Path(folder)))
