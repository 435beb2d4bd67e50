"""Plugins for videos of flat colours, whose right answers are known exactly."""

from dataclasses import dataclass

import numpy as np

from vidtag import Scores, hookimpl

PAINTS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0)}


@dataclass
class Paint:
    """The mean colour."""

    def embed_images(self, images):
        return np.array([image.mean(axis=(0, 1)) for image in images])

    def embed_texts(self, texts):
        return np.array([PAINTS.get(text.lower(), (-1, -1, -1)) for text in texts], float)


@dataclass
class Match:
    """The squared cosine between colours: 1 for the same, and a half for yellow against red or green."""

    needs = ("text",)

    def fit(self, reference):
        pass

    def score(self, queries, candidates):
        cosines = queries.blocks["paint"].vectors @ candidates.vectors().T
        return Scores(cosines.clip(0, 1) ** 2, threshold=0.75)


@dataclass
class Everywhere:
    """Every tag at every time."""

    def fit(self, reference):
        pass

    def score(self, queries, candidates):
        return Scores(np.full((len(queries), len(candidates)), 4.0), "votes")


@dataclass
class Elsewhere:
    """The number of reference videos that carry the tag."""

    def fit(self, reference):
        self.videos_ = reference.take(np.unique(reference.videos, return_index=True)[1])

    def score(self, queries, candidates):
        return Scores(np.tile(self.videos_.carries(candidates.tags).sum(axis=0), (len(queries), 1)), "score")


@dataclass
class Broken:
    """Always raises."""

    def fit(self, reference):
        raise RuntimeError("no paint")

    score = evaluate = fit


@dataclass
class Chosen:
    """How many answers were given."""

    def evaluate(self, trials):
        return {"chosen": sum(trial.chosen.sum() for trial in trials), "f1": None}


@hookimpl
def vidtag_features():
    return {"paint": Paint}


@hookimpl
def vidtag_refiners():
    return {"match": Match, "everywhere": Everywhere, "elsewhere": Elsewhere, "broken": Broken}


@hookimpl
def vidtag_evaluators():
    return {"chosen": Chosen, "broken": Broken}
