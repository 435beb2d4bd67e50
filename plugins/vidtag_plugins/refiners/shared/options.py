"""Checks of numeric options, for `__post_init__`."""

from math import inf


def require_positive(plugin: object, *options: str) -> None:
    for option in options:
        if not 0 < getattr(plugin, option) < inf:
            raise ValueError(f"{option} must be above 0")


def require_not_negative(plugin: object, *options: str) -> None:
    for option in options:
        if not 0 <= getattr(plugin, option) < inf:
            raise ValueError(f"{option} must be 0 or more")


def require_share(plugin: object, *options: str) -> None:
    for option in options:
        if not 0 < getattr(plugin, option) <= 1:
            raise ValueError(f"{option} must be above 0 and at most 1")
