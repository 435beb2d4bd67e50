"""The promises of the plugins that work on vectors and scores."""

from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.collection import Block, Collection, Metric
from vidtag.testing.items import BLOCK, candidates, keyframes, photos
from vidtag.testing.outcomes import trials
from vidtag.testing.shapes import SHAPES
from vidtag.testing.subject import Subject

_TAGS = (*SHAPES, "holiday", "a tag that nothing carries")


def index(subject: Subject) -> None:
    stock, queries = photos().blocks[BLOCK].vectors, keyframes().blocks[BLOCK].vectors
    for metric in get_args(Metric):
        block = Block(stock, metric)
        with subject.given(f"the metric {metric}"):
            plugin = subject.build().fit(block)
            found = plugin.search(queries, 5)
            _require_ranking(subject, found.rows, found.distances)
            nearest = plugin.search(stock[:8], 1).rows[:, 0]
            subject.require((nearest == np.arange(8)).mean() > 0.5, "find a stored vector as its own nearest")
            again = subject.build().fit(block).search(queries, 5)
            subject.require(np.array_equal(again.rows, found.rows), "find the same neighbours each time")
    with subject.given("no queries"):
        plugin.search(queries[:0], 5)
    for size in (3, 0):
        with subject.given(f"a second fit on {size} vectors, and k = 5"):
            found = plugin.fit(Block(stock[:size])).search(queries, 5)
            _require_ranking(subject, found.rows, found.distances)


def _require_ranking(subject: Subject, rows: Any, distances: Floats) -> None:
    subject.require((np.isinf(distances) == (rows < 0)).all(), "pad with the row -1 at infinite distance")
    subject.require((distances[:, :-1] <= distances[:, 1:]).all(), "put the nearest first")
    subject.require(all(len({*row[row >= 0]}) == (row >= 0).sum() for row in rows), "give no row twice")


def refiner(subject: Subject) -> None:
    plugin, tags = subject.build(), candidates(_TAGS)
    reference = _videos() if "time" in plugin.needs else photos()
    queries = reference if plugin.whole_collection else keyframes()
    before = reference.digest(), queries.digest()
    scores = plugin.fit(reference).score(queries, tags).values
    subject.require((reference.digest(), queries.digest()) == before, "leave the collections as they are")
    with subject.given("no queries"):
        plugin.score(queries.take([]), tags)
    with subject.given("no tags"):
        plugin.score(queries, candidates([]))
    with subject.given("one query and one tag"):
        plugin.score(queries.take([0]), candidates(SHAPES[:1]))
    if not plugin.whole_collection:  # those learn from the candidates' matrix, perhaps from a random start
        turned = plugin.score(queries, candidates(_TAGS[::-1])).values[:, ::-1]
        subject.require_close(
            turned, scores, "score a tag alike wherever it stands among the candidates", 1e-3
        )
    if plugin.keeps_fit:
        restored = subject.build().plugin_object
        restored.restore(reference, plugin.fitted())
        subject.require_close(restored.score(queries, tags).values, scores, "score alike after restore")
    again = subject.build().fit(reference).score(queries, tags).values
    subject.require_close(again, scores, "give the same scores each time; seed what is random")
    _small_references(subject, plugin)
    again = plugin.fit(reference).score(queries, tags).values
    subject.require_close(again, scores, "start afresh at each fit")
    if not plugin.whole_collection and "time" not in plugin.needs:
        with subject.given("photos that are in the reference"):
            _no_vote_for_itself(subject, plugin)


def _videos() -> Collection:
    """Keyframes that can stand in for photos. No shape is in every video."""
    parts = [keyframes(np.roll(SHAPES, n)[:2].tolist(), seed=10 + n) for n in range(8)]
    joined = Collection.joined(parts)
    return replace(joined, owners=joined.videos)


def _small_references(subject: Subject, plugin: Any) -> None:
    cases = {"a reference of one photo": photos(1)}
    if "owners" not in plugin.needs:
        cases["photos without owners"] = replace(photos(12), owners=None)
    if not plugin.needs & {"photos", "owners"}:
        cases['no photos (if it cannot do without, set needs = ("photos",))'] = Collection.empty()
    for case, reference in cases.items():
        with subject.given(case, may_refuse=bool(len(reference))):
            plugin.fit(reference).score(
                reference if plugin.whole_collection else keyframes(), candidates(_TAGS)
            )


def _no_vote_for_itself(subject: Subject, plugin: Any) -> None:
    """A tag that only one photo carries must help that photo less than it helps a copy under another id."""
    plain, tag = photos(), "one of a kind"
    marked = replace(plain, tags=[(*plain.tags[0], tag), *plain.tags[1:]])
    pair = replace(plain.take([0, 0]), ids=[plain.ids[0], "a copy"], owners=None)
    without, scores = (plugin.fit(reference).score(pair, candidates([tag])) for reference in (plain, marked))
    own_gain, copy_gain = (scores.values - without.values)[:, 0]
    promise = "keep a photo from voting for itself; `queries.rows_in(reference)` finds it"
    subject.require(copy_gain < 1e-6 or own_gain < copy_gain - 1e-7, promise)
    subject.require(scores.neighbours is None or 0 not in scores.neighbours[0], promise)


def evaluator(subject: Subject) -> None:
    plugin = subject.build()
    subjects: list[Literal["video", "photos"]] = ["video", "photos"]
    suited = [each for each in subjects if plugin.suits(each)]
    subject.require(suited, 'have the `subject` "video" or "photos", or none')
    for each in suited:
        (trial,) = usual = trials(each)
        cases = {
            f"a trial of {each}": usual,
            "the same trial twice": usual * 2,
            "a trial in which nothing was found": trials(each, found=False),
            "a trial in which nothing is judged": [replace(trial, judged=np.zeros_like(trial.judged))],
        }
        first = plugin.evaluate(usual)
        subject.require(first, "return at least one figure")
        for case, given in cases.items():
            with subject.given(case):
                plugin.evaluate(given)
        subject.require(plugin.evaluate(usual) == first, "give the same figures each time")
