"""Looks up related tags and tagged photos for a video's tags."""

from vidtag.knowledge.lookup import Knowledge
from vidtag.knowledge.providers import KnowledgeProviders

__all__ = ["Knowledge", "KnowledgeProviders"]
