"""Typical photos: the centres of clusters of a large photo collection, kept in the model's profile."""

import base64
from typing import Any

import numpy as np

from vidtag import Floats, Profile, unit

PART = "typical_photos"
CLUSTERS = 256
FEWEST_PHOTOS = 100
_PHOTOS_PER_CLUSTER = 4


def typical_photos(profile: Profile) -> Floats | None:
    """The centres as unit vectors, if the profile has any."""
    if (part := profile.parts.get(PART)) is None:
        return None
    directions = np.frombuffer(base64.b64decode(part["directions"]), np.int8)
    return unit(directions.reshape(part["count"], -1))


def fit_typical_photos(photos: Floats) -> dict[str, Any]:
    """The profile's part for these photo vectors. Each centre is stored as 8-bit integers, in base 64."""
    from sklearn.cluster import KMeans

    count = min(CLUSTERS, len(photos) // _PHOTOS_PER_CLUSTER)
    centres = KMeans(count, n_init=1, random_state=0).fit(photos).cluster_centers_
    peaks = np.abs(centres).max(axis=1, keepdims=True).clip(1e-12)
    directions = np.rint(centres * (127 / peaks)).astype(np.int8)
    return {"count": count, "directions": base64.b64encode(directions.tobytes()).decode()}
