# The public API. Each name is imported when it is first used, so that `vidtag --help` is instant.

from .api import Localizer, evaluate, export, localize
from .core.arrays import Floats, Image, Ints, Mask, unit
from .core.collection import Block, Candidates, Collection, Metric, Neighbours, Scores, SecondModel
from .core.corrections import Correction
from .core.frame import Frame, Transition
from .core.geometry import Box
from .core.labelled_video import LabelledVideo
from .core.labels import Labels
from .core.media import Photo, Video
from .core.profile import Profile
from .core.protocols import (
    Evaluator,
    Exporter,
    FeatureExtractor,
    HasBatchSize,
    HasBetter,
    HasDelay,
    HasExtensions,
    HasFallback,
    HasFolder,
    HasKeepSeconds,
    HasMeanings,
    HasMetric,
    HasModel,
    HasNeeds,
    HasNotice,
    HasOnline,
    HasProfile,
    HasSamplesPictures,
    HasSearchesAMinute,
    HasSkipsFrames,
    HasSubject,
    HasThreadSafe,
    HasVersion,
    HasWholeCollection,
    NeighbourIndex,
    PhotoSource,
    Refiner,
    ShotDetector,
    SupportsAvailable,
    SupportsCalibrate,
    SupportsFileNames,
    SupportsFiles,
    SupportsFit,
    SupportsMembers,
    SupportsRegions,
    SupportsRestore,
    SupportsSpokenLanguage,
    SupportsTeach,
    SupportsTeachPhotos,
    SupportsTexts,
    SupportsWriteAll,
    TagExpander,
    TagFilter,
    TextSource,
    VideoSource,
)
from .core.result import Keyframe, Mention, Result, Section, Shot, Span, TagResult, VideoFacts
from .core.tag_list import TagList
from .core.tags import CANNOT_BE_JUDGED, Tag, distinct, split_tags, tag_key
from .core.timed_text import Line, TimedText, Transcript, Word
from .core.trial import Trial, ratio
from .evaluation.comparison import Evaluation
from .evaluation.video_dataset import read_dataset
from .exporting.media_files import MEDIA_MARK
from .exporting.sheets import write_sheet
from .inputs.photos import load_image, read_photo_folder, to_jpeg
from .inputs.vocabulary import everyday_words, specific_words
from .library.api import Library
from .library.catalog import IndexedVideo
from .library.planning import Outcome
from .library.search import Hit
from .plugins.hookspecs import Offer, hookimpl
from .plugins.options import named
from .plugins.settings import Settings
from .scoring.sections.finder import sections_of
from .scoring.spans import merge_spans
from .scoring.verdicts import at_threshold
from .services import Rate, Service, Unavailable
from .services.model_hub import download_model, expect_model
from .support.cache import Cache, cache_key
from .support.errors import PluginError, ServiceError, Throttled, VidtagError
from .support.files import atomic_path, home, read_text
from .support.parallel import cores, in_parallel
from .support.privacy import without_folders
from .support.private_strings import is_private
from .support.progress import log, progress, show_progress
from .support.text import clock, printable
from .terminal.scores import score_text
from .video.container import open_video
from .video.footage import Footage
from .video.sampling import sample_pictures

__all__ = [
    "CANNOT_BE_JUDGED",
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
    "HasBatchSize",
    "HasBetter",
    "HasDelay",
    "HasExtensions",
    "HasFallback",
    "HasFolder",
    "HasKeepSeconds",
    "HasMeanings",
    "HasMetric",
    "HasModel",
    "HasNeeds",
    "HasNotice",
    "HasOnline",
    "HasProfile",
    "HasSamplesPictures",
    "HasSearchesAMinute",
    "HasSkipsFrames",
    "HasSubject",
    "HasThreadSafe",
    "HasVersion",
    "HasWholeCollection",
    "Hit",
    "Image",
    "IndexedVideo",
    "Ints",
    "Keyframe",
    "LabelledVideo",
    "Labels",
    "Library",
    "Line",
    "Localizer",
    "Mask",
    "Mention",
    "Metric",
    "NeighbourIndex",
    "Neighbours",
    "Offer",
    "Outcome",
    "Photo",
    "PhotoSource",
    "PluginError",
    "Profile",
    "Rate",
    "Refiner",
    "Result",
    "Scores",
    "SecondModel",
    "Section",
    "Service",
    "ServiceError",
    "Settings",
    "Shot",
    "ShotDetector",
    "Span",
    "SupportsAvailable",
    "SupportsCalibrate",
    "SupportsFileNames",
    "SupportsFiles",
    "SupportsFit",
    "SupportsMembers",
    "SupportsRegions",
    "SupportsRestore",
    "SupportsSpokenLanguage",
    "SupportsTeach",
    "SupportsTeachPhotos",
    "SupportsTexts",
    "SupportsWriteAll",
    "Tag",
    "TagExpander",
    "TagFilter",
    "TagList",
    "TagResult",
    "TextSource",
    "Throttled",
    "TimedText",
    "Transcript",
    "Transition",
    "Trial",
    "Unavailable",
    "Video",
    "VideoFacts",
    "VideoSource",
    "VidtagError",
    "Word",
    "at_threshold",
    "atomic_path",
    "cache_key",
    "clock",
    "cores",
    "distinct",
    "download_model",
    "evaluate",
    "everyday_words",
    "expect_model",
    "export",
    "home",
    "hookimpl",
    "in_parallel",
    "is_private",
    "load_image",
    "localize",
    "log",
    "merge_spans",
    "named",
    "open_video",
    "printable",
    "progress",
    "ratio",
    "read_dataset",
    "read_photo_folder",
    "read_text",
    "sample_pictures",
    "score_text",
    "sections_of",
    "show_progress",
    "specific_words",
    "split_tags",
    "tag_key",
    "to_jpeg",
    "unit",
    "without_folders",
    "write_sheet",
]
