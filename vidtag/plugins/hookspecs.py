"""The hooks, one for each kind of plugin. Each runs once, when vidtag starts.

A hook returns its plugins by name. A value is the plugin's class, or "package.module:Class" to put
off the import until a run needs it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pluggy

from vidtag.core import protocols

hookimpl = pluggy.HookimplMarker("vidtag")
hookspec = pluggy.HookspecMarker("vidtag")

Offer = Mapping[str, Callable[..., object] | str]


class Hooks:
    @hookspec
    def vidtag_sources(self) -> Offer | None:
        """Video sources. The one that claims the user's input fetches it."""

    @hookspec
    def vidtag_detectors(self) -> Offer | None:
        """Shot detectors."""

    @hookspec
    def vidtag_features(self) -> Offer | None:
        """Feature extractors."""

    @hookspec
    def vidtag_text_sources(self) -> Offer | None:
        """Text sources, which find what is said or written."""

    @hookspec
    def vidtag_filters(self) -> Offer | None:
        """Tag filters."""

    @hookspec
    def vidtag_expanders(self) -> Offer | None:
        """Tag expanders."""

    @hookspec
    def vidtag_photo_sources(self) -> Offer | None:
        """Photo sources."""

    @hookspec
    def vidtag_indexes(self) -> Offer | None:
        """Neighbour indexes."""

    @hookspec
    def vidtag_refiners(self) -> Offer | None:
        """Refiners, which score tags."""

    @hookspec
    def vidtag_evaluators(self) -> Offer | None:
        """Evaluators."""

    @hookspec
    def vidtag_exporters(self) -> Offer | None:
        """Exporters."""


@dataclass(frozen=True)
class Kind:
    """A kind of plugin: the hook that registers it, and the protocol that it must follow."""

    hook: str
    protocol: type


KINDS = {
    "source": Kind("vidtag_sources", protocols.VideoSource),
    "detector": Kind("vidtag_detectors", protocols.ShotDetector),
    "feature": Kind("vidtag_features", protocols.FeatureExtractor),
    "text-source": Kind("vidtag_text_sources", protocols.TextSource),
    "filter": Kind("vidtag_filters", protocols.TagFilter),
    "expander": Kind("vidtag_expanders", protocols.TagExpander),
    "photo-source": Kind("vidtag_photo_sources", protocols.PhotoSource),
    "index": Kind("vidtag_indexes", protocols.NeighbourIndex),
    "refiner": Kind("vidtag_refiners", protocols.Refiner),
    "evaluator": Kind("vidtag_evaluators", protocols.Evaluator),
    "exporter": Kind("vidtag_exporters", protocols.Exporter),
}
