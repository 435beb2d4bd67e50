"""F1 on the other shots, without and with 1, 3 and 5 corrections a tag.

    python benchmarks/corrections.py DATA [--library FILE]

A simulated user corrects labelled moments in a random order, one a shot, and those shots are not scored.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from vidtag.library.lessons import Example, Lessons

from search import Labelled, labelled_library
from vidtag import Candidates, Collection, Scores
from vidtag.library import vectors
from vidtag.library.database import reading
from vidtag.library.queries import TextQuery
from vidtag.library.ranking import collection_of

COUNTS = (1, 3, 5)
REPEATS = 4
NAMES = ("Rex", "Bella", "Mr Whiskers", "Luna", "Grandma Jo", "Max")
WANTED = {
    "mistakes": lambda claimed, visible: claimed != visible,
    "claimed or visible moments": lambda claimed, visible: claimed | visible,
    "visible moments": lambda claimed, visible: visible,
    "any moments": lambda claimed, visible: visible | True,
}


class Remembering:
    """The default scorer's answers, worked out once: for keyframes in their videos, and alone as examples."""

    def __init__(self, refiner, keyframes: Collection, candidates: Candidates) -> None:
        self.keyframes, self.columns = keyframes, {tag: n for n, tag in enumerate(candidates.tags)}
        self.together = refiner.score(keyframes, candidates)
        self.alone = refiner.score(
            replace(keyframes, videos=keyframes.ids, tags=[()] * len(keyframes)), candidates
        )

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        known = self.together if queries is self.keyframes else self.alone
        cells = np.ix_(queries.rows_in(self.keyframes), [self.columns[tag] for tag in candidates.tags])
        return Scores(known.values[cells], threshold=known.threshold)


@dataclass
class Classroom:
    data: Labelled
    tags: list[str]

    def __post_init__(self) -> None:
        self.engine, moments = self.data.library.engine, self.data.moments
        query, parts = TextQuery(self.engine, "anything"), []
        with reading(self.data.library.path) as db:
            for video in dict.fromkeys(moment.video for moment in moments):
                frames = vectors.keyframes(db, video)
                parts.append(collection_of(db, query, video, frames, range(len(frames))))
        self.keyframes = Collection.joined(parts)
        self.block = self.keyframes.blocks[query.extractor.name]
        self.base = Remembering(query.refiner, self.keyframes, self.engine.candidates(self.tags))
        self.rows = np.array([self.keyframes.videos.index(m.video) + max(m.keyframe, 0) for m in moments])
        self.videos = np.array([moment.video for moment in moments])
        self.shots = np.array([f"{moment.video} {moment.shot}" for moment in moments])

    def claimed(self, tag: str, labels: np.ndarray, corrected: list[int]) -> np.ndarray:
        frames = self.keyframes
        examples = [
            Example(
                tag,
                bool(label),
                frames.videos[row],
                frames.times[row],
                frames.shots[row],
                self.block.take([row]),
            )
            for row, label in zip(self.rows[corrected], labels[corrected], strict=True)
        ]
        refiner = Lessons(examples=examples).teach(self.engine, self.base)
        scores = refiner.score(frames, self.engine.candidates([tag]))
        return scores.values[self.rows, 0] >= scores.threshold

    def trial(self, tag: str, labels: np.ndarray, user: str, seed: int) -> Iterator[list]:
        """For each count, in other shots and other videos, without and with: F1's two sums."""
        before, visible = self.claimed(tag, labels, []), labels == 1
        wanted, by_shot = WANTED[user](before, visible), {}
        order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
        for moment in sorted(order, key=lambda moment: not wanted[moment]):
            by_shot.setdefault(self.shots[moment], moment)
        for count in COUNTS:
            corrected = list(by_shot.values())[:count]
            after = self.claimed(tag, labels, corrected)
            scopes = [(labels >= 0) & ~np.isin(ids, ids[corrected]) for ids in (self.shots, self.videos)]
            yield [
                [
                    (2 * (said & visible)[scope].sum(), said[scope].sum() + visible[scope].sum())
                    for said in (before, after)
                ]
                for scope in scopes
            ]

    def report(self, title: str, user: str, tags: list[tuple[str | None, np.ndarray]]) -> None:
        print(f"{len(tags)} {title}; the user corrects {user} first")
        sums = np.array(
            [
                [
                    list(self.trial(tag or NAMES[(n + r) % len(NAMES)], labels, user, 1000 * r + n))
                    for r in range(REPEATS)
                ]
                for n, (tag, labels) in enumerate(tags)
            ]
        )
        for scope, totals in zip(("shots", "videos"), sums.sum(axis=(0, 1)).swapaxes(0, 1), strict=True):
            if totals[..., 1].all():
                changes = "   ".join(f"{a:.3f} > {b:.3f}" for a, b in totals[..., 0] / totals[..., 1])
                print(f"  other {scope:<6}  {changes}", flush=True)


def main() -> None:
    with labelled_library(__doc__) as data:
        words = [(word, data.labels(word)) for word in data.words]
        own = [
            (
                tag.core or tag.tag,
                np.where([m.source == source for m in data.moments], data.labels(tag.tag), -1),
            )
            for source in data.truth
            for tag in data.library.result(source).tags
            if tag.origin == "video" and tag.verdict != "filtered"
        ]
        room = Classroom(data, [*NAMES, *dict([*words, *own])])
        words = [(word, labels) for word, labels in words if len(set(room.shots[labels == 1])) > max(COUNTS)]
        own = [(tag, labels) for tag, labels in own if len(set(room.shots[labels >= 0])) > max(COUNTS)]
        room.report("words", "claimed or visible moments", words)
        room.report("words", "mistakes", words)
        room.report("words under a pet's name", "visible moments", [(None, labels) for _, labels in words])
        room.report("videos' own tags", "any moments", own)
        room.report("videos' own tags", "mistakes", own)


if __name__ == "__main__":
    main()
