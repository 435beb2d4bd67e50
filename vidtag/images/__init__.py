"""Refining, recommending and evaluating the tags of photos, with the refiners that video uses."""

from vidtag.images.comparison import evaluate
from vidtag.images.comparison_report import Comparison, Outcome
from vidtag.images.tagging import PhotoTags, ScoredTag, Tagging, recommend, refine

__all__ = ["Comparison", "Outcome", "PhotoTags", "ScoredTag", "Tagging", "evaluate", "recommend", "refine"]
