"""Exporters."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_exporters() -> Offer:
    return {}
