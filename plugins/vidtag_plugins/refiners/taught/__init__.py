"""The refiner that learns tags from example pictures."""

from vidtag_plugins.refiners.taught.refiner import Taught

__all__ = ["Taught"]
