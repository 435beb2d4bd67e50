"""What others know about a video's tags: related tags, and tagged photos."""

from vidtag.knowledge.gatherer import Gatherer
from vidtag.knowledge.gathering import Knowledge

__all__ = ["Gatherer", "Knowledge"]
