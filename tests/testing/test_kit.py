"""The conformance kit catches the mistakes that it is there for."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import vidtag
from vidtag import Neighbours, Photo, PluginError, Scores, Tag, Transition, Video, testing

ticks = count()


def plugin(**members):
    return type("Mine", (), members)


def feature(embed, **members):
    return "feature", plugin(embed_images=embed, **members)


def means(self, images):
    return np.array([image.mean(axis=(0, 1)) for image in images])


def blanked(self, images):
    vectors = means(self, images)
    images[0][:] = 0
    return vectors


def unseeded(self):
    self.weights = np.random.default_rng().random((3, 3))


def refiner(values, needs=("photos",)):
    return "refiner", plugin(
        needs=needs,
        fit=lambda self, reference: setattr(self, "photos", reference),
        score=lambda self, queries, tags: Scores(values(self.photos, queries, tags), "score"),
    )


def votes(photos, queries, tags):
    (name,) = photos.blocks
    return queries.blocks[name].vectors @ photos.blocks[name].vectors.T @ photos.carries(tags.tags)


def unsorted(self, vectors, k):
    return Neighbours(np.tile(np.arange(k), (len(vectors), 1)), np.tile(-np.arange(k), (len(vectors), 1)))


def late(self, frames):
    return [Transition(1.0)] if len(list(frames)) > 10 else []


def teachable(weight=1, forgets=True, takes_base=True):
    def teach(self, examples, rejected, unknown):
        self.confirmed = [*(() if forgets else self.confirmed), *examples.tags[0]]

    def score(self, queries, tags):
        row = [weight * (tag in self.confirmed) for tag in tags.tags]
        return Scores(np.tile(row, (len(queries), 1)), "score")

    options = {"__init__": lambda self, base=None: None} if takes_base else {}
    return "refiner", plugin(confirmed=(), teach=teach, fit=lambda *_: None, score=score, **options)


MISTAKES = {
    "no lower when confirmed": teachable(weight=-1),
    "forget the earlier examples": teachable(forgets=False),
    "`base` option": teachable(takes_base=False),
    "one vector in any batch": feature(lambda self, images: (v := means(self, images)) - v.mean(axis=0)),
    "tell different pictures apart": feature(lambda self, images: np.ones((len(images), 2))),
    "leave the pictures": feature(blanked),
    "same vectors each time": feature(
        lambda self, images: means(self, images) @ self.weights, __init__=unseeded
    ),
    "one pixel": feature(lambda self, images: [image[48, 80] for image in images]),
    "voting for itself": refiner(votes),
    "no photos": refiner(votes, needs=()),
    "no queries": refiner(lambda *given: (v := votes(*given)) / v.max()),
    "wherever it stands": refiner(lambda *given: (v := votes(*given)) + np.arange(v.shape[1])),
    "nearest first": ("index", plugin(fit=lambda self, block: None, search=unsorted)),
    "longer `delay`": ("detector", plugin(detect=late)),
    "origin and source": ("filter", plugin(filter=lambda self, tags, video: [Tag(t.text) for t in tags])),
    "with no video": ("filter", plugin(filter=lambda self, tags, video: [t for t in tags if video.title])),
    "same tags": ("expander", plugin(expand=lambda self, tags, video: [Tag(f"tag {next(ticks)}")])),
    "no more photos": ("photo-source", plugin(search=lambda *_: [Photo("a", "a")] * 9, load=bytes)),
    "nothing was found": ("evaluator", plugin(evaluate=lambda _, t: {"x": 1 / int(t[0].chosen.sum())})),
    "same text": ("exporter", plugin(write=lambda self, result, path: path.write_text(f"{next(ticks)}"))),
    "that it fetched": ("source", plugin(claims=bool, fetch=lambda _, source: Video(source, Path("gone")))),
}


@pytest.mark.parametrize("promise", MISTAKES)
def test_a_mistake_is_caught(promise):
    with pytest.raises(PluginError, match=promise):
        testing.check(*MISTAKES[promise])


def test_a_refiner_that_follows_corrections_passes():
    testing.check(*teachable())


def test_options_reach_a_class_or_a_named_plugin():
    def refuse(self, k):
        raise ValueError(f"k is {k}")

    for candidate in (plugin(__init__=refuse), "tagrel"):
        with pytest.raises(vidtag.VidtagError, match="are wrong: k"):
            testing.check("refiner", candidate, {"k": 0})


def test_the_made_up_video_result_and_labels_agree(shapes, quick):
    found = vidtag.localize(shapes / "clip0.mp4", testing.SHAPES, **quick)
    made_up = testing.result()
    assert found.shots == made_up.shots
    assert replace(found.video, source="", title="", path=None, fingerprint=None, sha256=None) == replace(
        made_up.video, source="", title=""
    )
    assert vidtag.read_dataset(shapes).labels["clip0.mp4"].spans["blue square"] == ((2, 4),)
