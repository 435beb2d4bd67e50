"""What others know about a video's tags: related tags, and tagged photos."""

from vidtag.knowledge.lookup import Knowledge
from vidtag.knowledge.providers import KnowledgeProviders

__all__ = ["Knowledge", "KnowledgeProviders"]
