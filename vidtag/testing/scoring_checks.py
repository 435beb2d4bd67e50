"""Conformance checks for neighbour indexes, refiners and evaluators."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from vidtag.core.arrays import Floats, Ints
from vidtag.core.collection import Block, Collection, Metric
from vidtag.core.protocols import SupportsRestore, SupportsTeach
from vidtag.plugins.checked import CheckedEvaluator, CheckedIndex, CheckedRefiner
from vidtag.plugins.options import parameters
from vidtag.testing.items import BLOCK, candidates, keyframes, photos
from vidtag.testing.outcomes import trials
from vidtag.testing.shapes import SHAPES
from vidtag.testing.under_test import PluginUnderTest

_TAGS = (*SHAPES, "holiday", "a tag that nothing carries")


def check_index(tested: PluginUnderTest[CheckedIndex]) -> None:
    stored, queries = photos().blocks[BLOCK].vectors, keyframes().blocks[BLOCK].vectors
    for metric in get_args(Metric):
        block = Block(stored, metric)
        with tested.given(f"the metric {metric}"):
            plugin = tested.build().fit(block)
            found = plugin.search(queries, 5)
            _require_ranking(tested, found.rows, found.distances)
            nearest = plugin.search(stored[:8], 1).rows[:, 0]
            tested.require((nearest == np.arange(8)).mean() > 0.5, "find a stored vector as its own nearest")
            again = tested.build().fit(block).search(queries, 5)
            tested.require(np.array_equal(again.rows, found.rows), "find the same neighbours each time")
    with tested.given("no queries"):
        plugin.search(queries[:0], 5)
    for size in (3, 0):
        with tested.given(f"a second fit on {size} vectors, and k = 5"):
            found = plugin.fit(Block(stored[:size])).search(queries, 5)
            _require_ranking(tested, found.rows, found.distances)


def _require_ranking(tested: PluginUnderTest[CheckedIndex], rows: Ints, distances: Floats) -> None:
    tested.require((np.isinf(distances) == (rows < 0)).all(), "pad with the row -1 at infinite distance")
    tested.require((distances[:, :-1] <= distances[:, 1:]).all(), "put the nearest first")
    tested.require(all(len({*row[row >= 0]}) == (row >= 0).sum() for row in rows), "give no row twice")


def check_refiner(tested: PluginUnderTest[CheckedRefiner]) -> None:
    plugin, tags = tested.build(), candidates(_TAGS)
    reference = _videos() if "time" in plugin.needs else photos()
    queries = reference if plugin.whole_collection else keyframes()
    before = reference.digest(), queries.digest()
    scores = plugin.fit(reference).score(queries, tags).values
    tested.require((reference.digest(), queries.digest()) == before, "leave the collections as they are")
    with tested.given("no queries"):
        plugin.score(queries.take([]), tags)
    with tested.given("no tags"):
        plugin.score(queries, candidates([]))
    with tested.given("one query and one tag"):
        plugin.score(queries.take([0]), candidates(SHAPES[:1]))
    if not plugin.whole_collection:  # those learn from the candidates' matrix, perhaps from a random start
        reversed_scores = plugin.score(queries, candidates(_TAGS[::-1])).values[:, ::-1]
        tested.require_close(
            reversed_scores, scores, "score a tag alike wherever it stands among the candidates", 1e-3
        )
    if plugin.keeps_fit:
        restored = tested.build().plugin_as(SupportsRestore)
        restored.restore(reference, plugin.plugin_as(SupportsRestore).fitted())
        tested.require_close(restored.score(queries, tags).values, scores, "score alike after restore")
    again = tested.build().fit(reference).score(queries, tags).values
    tested.require_close(again, scores, "give the same scores each time; seed what is random")
    _check_small_references(tested, plugin)
    again = plugin.fit(reference).score(queries, tags).values
    tested.require_close(again, scores, "start afresh at each fit")
    if not plugin.whole_collection and "time" not in plugin.needs:
        with tested.given("photos that are in the reference"):
            _check_no_self_vote(tested, plugin)
    if plugin.plugin_has(SupportsTeach):
        with tested.given("corrections"):
            _check_teach(tested, reference, queries)


def _check_teach(tested: PluginUnderTest[CheckedRefiner], reference: Collection, queries: Collection) -> None:
    """Teach it copies of the queries, with one tag confirmed and another rejected, and then the reverse."""
    tested.require(
        "base" in parameters(tested.info), "have a `base` option, for the refiner that it corrects"
    )
    first_tag, second_tag = SHAPES[:2]
    tags = candidates([first_tag, second_tag])
    copies = replace(queries, ids=[f"example {row}" for row in range(len(queries))])

    def scores_after_teaching(plugin: CheckedRefiner, confirmed: str, rejected: str) -> Floats:
        examples = replace(copies, tags=[(confirmed,)] * len(copies))
        before = examples.digest()
        plugin.learn_from(examples, [[rejected]] * len(copies), ["a pet's name"])
        scores = plugin.fit(reference).score(queries, tags).values
        tested.require(examples.digest() == before, "leave the examples as they are")
        return scores

    plugin = tested.build()
    first_confirmed = scores_after_teaching(plugin, first_tag, second_tag)
    second_confirmed = scores_after_teaching(plugin, second_tag, first_tag)
    from_scratch = scores_after_teaching(tested.build(), second_tag, first_tag)
    tested.require_close(second_confirmed, from_scratch, "forget the earlier examples at each teach")
    first_change, second_change = (second_confirmed - first_confirmed).mean(axis=0)
    tested.require(first_change <= second_change + 1e-6, "score a tag no lower when confirmed than rejected")


def _videos() -> Collection:
    """Keyframes that can stand in for photos. No shape is in every video."""
    parts = [keyframes(np.roll(SHAPES, n)[:2].tolist(), seed=10 + n) for n in range(8)]
    joined = Collection.joined(parts)
    return replace(joined, owners=joined.videos)


def _check_small_references(tested: PluginUnderTest[CheckedRefiner], plugin: CheckedRefiner) -> None:
    cases = {"a reference of one photo": photos(1)}
    if "owners" not in plugin.needs:
        cases["photos without owners"] = replace(photos(12), owners=None)
    if not plugin.needs & {"photos", "owners"}:
        cases['no photos (if it cannot do without, set needs = ("photos",))'] = Collection.empty()
    for case, reference in cases.items():
        with tested.given(case, may_refuse=bool(len(reference))):
            queries = reference if plugin.whole_collection else keyframes()
            plugin.fit(reference).score(queries, candidates(_TAGS))


def _check_no_self_vote(tested: PluginUnderTest[CheckedRefiner], plugin: CheckedRefiner) -> None:
    """A tag that only one photo carries must help that photo less than it helps a copy under another id."""
    plain, tag = photos(), "one of a kind"
    marked = replace(plain, tags=[(*plain.tags[0], tag), *plain.tags[1:]])
    pair = replace(plain.take([0, 0]), ids=[plain.ids[0], "a copy"], owners=None)
    without, scores = (plugin.fit(reference).score(pair, candidates([tag])) for reference in (plain, marked))
    own_gain, copy_gain = (scores.values - without.values)[:, 0]
    promise = "keep a photo from voting for itself; `queries.rows_in(reference)` finds it"
    tested.require(copy_gain < 1e-6 or own_gain < copy_gain - 1e-7, promise)
    tested.require(scores.neighbours is None or 0 not in scores.neighbours[0], promise)


def check_evaluator(tested: PluginUnderTest[CheckedEvaluator]) -> None:
    plugin = tested.build()
    subjects: list[Literal["video", "photos"]] = ["video", "photos"]
    suited = [each for each in subjects if plugin.suits(each)]
    tested.require(suited, 'have the `subject` "video" or "photos", or none')
    for each in suited:
        (trial,) = usual = trials(each)
        cases = {
            f"a trial of {each}": usual,
            "the same trial twice": usual * 2,
            "a trial in which nothing was found": trials(each, found=False),
            "a trial in which nothing is judged": [replace(trial, judged=np.zeros_like(trial.judged))],
        }
        first = plugin.evaluate(usual)
        tested.require(first, "return at least one figure")
        for case, given in cases.items():
            with tested.given(case):
                plugin.evaluate(given)
        tested.require(plugin.evaluate(usual) == first, "give the same figures each time")
