"""For plugins' authors: a conformance check for each kind, and small made-up data. Neither needs a model."""

from vidtag.testing.conformance import check
from vidtag.testing.items import candidates, keyframes, photos
from vidtag.testing.outcomes import result, trials
from vidtag.testing.shapes import SHAPES, picture, write_dataset, write_photos, write_video

__all__ = [
    "SHAPES",
    "candidates",
    "check",
    "keyframes",
    "photos",
    "picture",
    "result",
    "trials",
    "write_dataset",
    "write_photos",
    "write_video",
]
