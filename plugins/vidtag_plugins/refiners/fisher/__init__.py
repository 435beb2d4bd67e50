"""The system of the poster "Tag recommendation for photos"."""

from vidtag_plugins.refiners.fisher.refiner import FisherSvm

__all__ = ["FisherSvm"]
