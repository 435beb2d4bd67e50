"""Neighbour indexes."""

from vidtag import Offer, hookimpl


@hookimpl
def vidtag_indexes() -> Offer:
    return {
        "exact": f"{__name__}.exact:ExactIndex",
        "kmeans": f"{__name__}.kmeans:KMeansIndex",
    }
