"""Errors, limits, files, the cache, threads and progress. Nothing here knows about videos or tags."""
