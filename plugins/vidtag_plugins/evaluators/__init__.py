"""Evaluators."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_evaluators() -> Offer:
    return {}
