# The public API. Each name is imported when it is first used, so that `vidtag --help` is instant.

from .arrays import Floats, Image, Ints, Mask, unit
from .cache import Cache, cache_key
from .collection import Block, Candidates, Collection, Metric, Neighbours, Scores
from .errors import PluginError, ServiceError, VidtagError
from .evaluation.trial import Trial
from .files import atomic_path, home, read_text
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
from .reporting import log, progress, show_progress
from .result import Box, Keyframe, Result, Shot, Span, TagResult, VideoFacts
from .settings import Settings
from .spans import at_threshold
from .tags import Tag, split_tags, tag_key
from .video.container import open_video
from .video.frame import Frame, Transition
from .vocabulary import everyday_words

__all__ = [
    "Block",
    "Box",
    "Cache",
    "Candidates",
    "Collection",
    "Evaluator",
    "Exporter",
    "FeatureExtractor",
    "Floats",
    "Frame",
    "Image",
    "Ints",
    "Keyframe",
    "Localizer",
    "Mask",
    "Metric",
    "NeighbourIndex",
    "Neighbours",
    "Offer",
    "Photo",
    "PhotoSource",
    "PluginError",
    "Refiner",
    "Result",
    "Scores",
    "ServiceError",
    "Settings",
    "Shot",
    "ShotDetector",
    "Span",
    "Tag",
    "TagExpander",
    "TagFilter",
    "TagResult",
    "Transition",
    "Trial",
    "Video",
    "VideoFacts",
    "VideoSource",
    "VidtagError",
    "at_threshold",
    "atomic_path",
    "cache_key",
    "cores",
    "everyday_words",
    "home",
    "hookimpl",
    "in_parallel",
    "load_image",
    "localize",
    "log",
    "named",
    "open_video",
    "progress",
    "read_photo_folder",
    "read_text",
    "show_progress",
    "split_tags",
    "tag_key",
    "to_jpeg",
    "unit",
]
