"""Looks up related tags and tagged photos for a video's tags."""

from vidtag.knowledge.lookup import Knowledge
from vidtag.knowledge.providers import KnowledgeProviders
from vidtag.knowledge.searches import unknown_queries

__all__ = ["Knowledge", "KnowledgeProviders", "unknown_queries"]
