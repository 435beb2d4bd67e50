# The public API. Each name is imported when it is first used, so that `vidtag --help` is instant.

from .arrays import Floats, Image, Ints, Mask, unit
from .cache import Cache, cache_key
from .collection import Block, Candidates, Collection, Metric, Neighbours, Scores
from .errors import PluginError, ServiceError, Throttled, VidtagError
from .evaluation.comparison import Evaluation, evaluate
from .evaluation.dataset import read_dataset
from .evaluation.labels import Labels
from .evaluation.trial import Trial, ratio
from .exporting import export
from .exporting.footage import Footage
from .exporting.media_files import MEDIA_MARK
from .exporting.privacy import without_folders
from .exporting.sheets import write_sheet
from .files import atomic_path, home, read_text
from .library.api import Library
from .library.catalog import IndexedVideo
from .library.overrides import Correction
from .library.planning import Outcome
from .library.search import Hit
from .media import Photo, Video
from .parallel import cores, in_parallel
from .photos import load_image, read_photo_folder, to_jpeg
from .pipeline import Localizer, localize
from .plugins.hookspecs import Offer, hookimpl
from .plugins.options import named
from .protocols import (
    Evaluator,
    Exporter,
    FeatureExtractor,
    NeighbourIndex,
    PhotoSource,
    Refiner,
    ShotDetector,
    TagExpander,
    TagFilter,
    VideoSource,
)
from .reporting import log, printable, progress, show_progress
from .result import Box, Keyframe, Result, Shot, Span, TagResult, VideoFacts
from .services import Rate, Service, Unavailable
from .services.model_hub import download_model
from .settings import Settings
from .spans import at_threshold
from .tags import Tag, distinct, split_tags, tag_key
from .terminal.text import clock, score_text
from .video.container import open_video
from .video.frame import Frame, Transition
from .vocabulary import everyday_words

__all__ = [
    "MEDIA_MARK",
    "Block",
    "Box",
    "Cache",
    "Candidates",
    "Collection",
    "Correction",
    "Evaluation",
    "Evaluator",
    "Exporter",
    "FeatureExtractor",
    "Floats",
    "Footage",
    "Frame",
    "Hit",
    "Image",
    "IndexedVideo",
    "Ints",
    "Keyframe",
    "Labels",
    "Library",
    "Localizer",
    "Mask",
    "Metric",
    "NeighbourIndex",
    "Neighbours",
    "Offer",
    "Outcome",
    "Photo",
    "PhotoSource",
    "PluginError",
    "Rate",
    "Refiner",
    "Result",
    "Scores",
    "Service",
    "ServiceError",
    "Settings",
    "Shot",
    "ShotDetector",
    "Span",
    "Tag",
    "TagExpander",
    "TagFilter",
    "TagResult",
    "Throttled",
    "Transition",
    "Trial",
    "Unavailable",
    "Video",
    "VideoFacts",
    "VideoSource",
    "VidtagError",
    "at_threshold",
    "atomic_path",
    "cache_key",
    "clock",
    "cores",
    "distinct",
    "download_model",
    "evaluate",
    "everyday_words",
    "export",
    "home",
    "hookimpl",
    "in_parallel",
    "load_image",
    "localize",
    "log",
    "named",
    "open_video",
    "printable",
    "progress",
    "ratio",
    "read_dataset",
    "read_photo_folder",
    "read_text",
    "score_text",
    "show_progress",
    "split_tags",
    "tag_key",
    "to_jpeg",
    "unit",
    "without_folders",
    "write_sheet",
]
