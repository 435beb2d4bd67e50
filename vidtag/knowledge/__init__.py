"""What others know about a video's tags: related tags, and tagged photos."""

from vidtag.knowledge.gatherer import Gatherer, Knowledge

__all__ = ["Gatherer", "Knowledge"]
