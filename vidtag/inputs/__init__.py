"""Readers for people's tables, word lists, times and photos."""
