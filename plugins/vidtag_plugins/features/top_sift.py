"""TOP-SIFT: TOP-SURF (Thomee, Bakker and Lew 2010) with SIFT keypoints."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image, in_parallel, unit
from vidtag_plugins.features.pictures import grey, of_area
from vidtag_plugins.indexes.kmeans import k_means

_WORDS, _SIFT_LENGTH = 240, 128
_PIXELS, _MOST_KEYPOINTS = 128 * 128, 200
_K_MEANS_STEPS = 10


@dataclass
class TopSift:
    """240 values: the picture's most telling SIFT words, weighted by tf-idf. It learns the words from photos.

    Args:
        top: How many of the heaviest words a picture keeps.
        seed: Chooses the first words, which serve until `fit` learns better ones.
    """

    top: int = 100
    seed: int = 0

    metric = "cosine"
    thread_safe = True

    def __post_init__(self) -> None:
        if self.top < 1:
            raise ValueError("top must be at least 1")
        self.fit([])

    @property
    def model(self) -> str:
        digest = hashlib.sha256(self.words_.tobytes() + self.idf_.tobytes()).hexdigest()
        return f"top-sift {self.top} {digest[:16]}"

    def fit(self, images: Sequence[Image]) -> "TopSift":
        pictures = list(in_parallel(_descriptors, images))
        # Random words with SIFT's skewed values fill in if the photos yield too few clusters.
        self.words_ = unit(np.random.default_rng(self.seed).exponential(size=(_WORDS, _SIFT_LENGTH)))
        if pictures:
            centres, _ = k_means(np.concatenate(pictures), _WORDS, self.seed, _K_MEANS_STEPS)
            self.words_[: len(centres)] = unit(centres)
        document_counts = sum((self._word_counts(picture) > 0 for picture in pictures), np.zeros(_WORDS))
        # Smoothed, so that a word in every photo or in none still has a weight.
        self.idf_ = np.log((len(pictures) + 2) / (document_counts + 1))
        return self

    def embed_images(self, images: Sequence[Image]) -> Floats:
        weights = np.array([self._word_counts(_descriptors(image)) for image in images]) * self.idf_
        np.put_along_axis(weights, np.argsort(-weights, kind="stable")[:, self.top :], 0, axis=1)
        return unit(weights)

    def _word_counts(self, descriptors: Floats) -> Floats:
        return np.bincount((descriptors @ self.words_.T).argmax(axis=1), minlength=_WORDS).astype(np.float64)


def _descriptors(image: Image) -> Floats:
    """A unit vector for each keypoint."""
    _, found = cv2.SIFT.create(_MOST_KEYPOINTS).detectAndCompute(grey(of_area(image, _PIXELS)), None)
    return unit(np.zeros((0, _SIFT_LENGTH)) if found is None else found)
