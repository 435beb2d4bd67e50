"""TagProp (Guillaumin, Mensink, Verbeek and Schmid 2009)."""

from vidtag_plugins.refiners.tagprop.refiner import TagProp

__all__ = ["TagProp"]
