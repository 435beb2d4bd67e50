"""A typed wrapper for each kind of plugin. It checks the plugin's answers and supplies its defaults.

A wrapper gives an optional method a name of its own, such as `list_members` for `members`. A plugin
that wraps another can then still ask `hasattr(self.base, "members")`.
"""

from vidtag.plugins.checked.detector import CheckedDetector
from vidtag.plugins.checked.evaluator import CheckedEvaluator
from vidtag.plugins.checked.expander import CheckedExpander
from vidtag.plugins.checked.exporter import CheckedExporter
from vidtag.plugins.checked.extractor import CheckedExtractor
from vidtag.plugins.checked.index import CheckedIndex
from vidtag.plugins.checked.photo_source import CheckedPhotoSource
from vidtag.plugins.checked.refiner import CheckedRefiner
from vidtag.plugins.checked.source import CheckedSource
from vidtag.plugins.checked.tag_filter import CheckedFilter
from vidtag.plugins.checked.text_source import CheckedTextSource
from vidtag.plugins.guard import Guarded

__all__ = [
    "WRAPPERS",
    "CheckedDetector",
    "CheckedEvaluator",
    "CheckedExpander",
    "CheckedExporter",
    "CheckedExtractor",
    "CheckedFilter",
    "CheckedIndex",
    "CheckedPhotoSource",
    "CheckedRefiner",
    "CheckedSource",
    "CheckedTextSource",
]

WRAPPERS: dict[str, type[Guarded]] = {
    "source": CheckedSource,
    "detector": CheckedDetector,
    "feature": CheckedExtractor,
    "text-source": CheckedTextSource,
    "filter": CheckedFilter,
    "expander": CheckedExpander,
    "photo-source": CheckedPhotoSource,
    "index": CheckedIndex,
    "refiner": CheckedRefiner,
    "evaluator": CheckedEvaluator,
    "exporter": CheckedExporter,
}
