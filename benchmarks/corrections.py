"""F1 on the other shots, without and with 1, 3 and 5 corrections a tag.

    python benchmarks/corrections.py DATA [--library FILE]

A simulated user corrects labelled moments in a random order, one a shot, and those shots are not scored.
As in the product, an example teaches nothing if it may name a person, or does not stand out from its video.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from search import Labelled, labelled_library
from vidtag import Candidates, Collection, Scores, Tag, TagResult
from vidtag.core.corrections import Example
from vidtag.library import vectors
from vidtag.library.database import reading
from vidtag.scoring.teaching import Teaching

COUNTS = (1, 3, 5)
REPEATS = 4
NAMES = ("Rex", "Bella", "Mr Whiskers", "Luna", "Grandma Jo", "Max")
WANTED = {
    "mistakes": lambda claimed, visible: claimed != visible,
    "claimed or visible moments": lambda claimed, visible: claimed | visible,
    "visible moments": lambda claimed, visible: visible,
    "any moments": lambda claimed, visible: visible | True,
}


class Precomputed:
    """The default refiner's scores, worked out once: for keyframes in their videos, and alone as examples."""

    def __init__(self, refiner, keyframes: Collection, candidates: Candidates) -> None:
        self.keyframes, self.columns = keyframes, {tag: n for n, tag in enumerate(candidates.tags)}
        self.together = refiner.score(keyframes, candidates)
        untagged = replace(keyframes, videos=keyframes.ids, tags=[()] * len(keyframes))
        self.alone = refiner.score(untagged, candidates)

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        known = self.together if queries is self.keyframes else self.alone
        cells = np.ix_(queries.rows_in(self.keyframes), [self.columns[tag] for tag in candidates.tags])
        return Scores(known.values[cells], threshold=known.threshold)


@dataclass
class Simulation:
    """The keyframes of all the videos, and a user who corrects them."""

    data: Labelled
    tags: list[str]

    def __post_init__(self) -> None:
        self.engine, moments = self.data.library.engine, self.data.moments
        extractor = self.engine.extractors[0]
        parts, first_rows = [], {}
        with reading(self.data.library.path) as db:
            for video, source in {moment.video: moment.source for moment in moments}.items():
                first_rows[video] = sum(map(len, parts))
                own = [tag.core or tag.tag for tag in judged_tags(self.data, source)]
                analysis = vectors.analysis(db, video)
                blocks = {extractor.name: analysis.blocks[extractor.model]}
                parts.append(replace(analysis, blocks=blocks).collection(own))
        self.keyframes = Collection.joined(parts)
        self.block = self.keyframes.blocks[extractor.name]
        self.base = Precomputed(self.engine.refiner(), self.keyframes, self.engine.candidates(self.tags))
        self.rows = np.array([first_rows[moment.video] + max(moment.keyframe, 0) for moment in moments])
        self.videos = np.array([moment.video for moment in moments])
        self.shots = np.array([f"{moment.video} {moment.shot}" for moment in moments])
        self.offered = self.used = 0

    def example(self, tag: str, present: bool, row: int) -> Example:
        """What the library keeps of a correction that covers this one keyframe."""
        frames = self.keyframes
        rest = np.array(frames.videos) == frames.videos[row]
        rest[row] = False
        cosines = self.block.vectors[rest] @ self.block.vectors[row]
        likeness = float(np.median(cosines)) if rest.any() else None
        place = frames.videos[row], frames.times[row], frames.shots[row]
        return Example(tag, present, *place, self.block.take([row]), likeness)

    def claimed(self, tag: str, labels: np.ndarray, corrected: list[int]) -> np.ndarray:
        """For each moment: whether the tag is called visible, after the moments in `corrected` were."""
        examples = [self.example(tag, bool(labels[moment]), self.rows[moment]) for moment in corrected]
        teaching = Teaching(self.engine, self.base, examples)
        self.offered += len(examples)
        self.used += len(teaching.examples)
        tags = teaching.admit(self.engine.filter_tags([Tag(tag)]))
        if tags[0].reason:
            return np.zeros(len(self.rows), bool)
        refiner, _ = teaching.prepare(tags, Collection.empty())
        scores = refiner.score(self.keyframes, self.engine.candidates([tag]))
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
        self.offered = self.used = 0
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
        print(f"  {self.used / self.offered:.0%} of the examples were learned from", flush=True)


def judged_tags(data: Labelled, source: str) -> list[TagResult]:
    """The video's own tags that were looked for in the pictures."""
    tags = data.library.result(source).tags
    return [tag for tag in tags if tag.origin == "video" and "seen" in tag.checked]


def main() -> None:
    with labelled_library(__doc__) as data:
        words = [(word, data.labels(word)) for word in data.words]
        own = [
            (
                tag.core or tag.tag,
                np.where([m.source == source for m in data.moments], data.labels(tag.tag), -1),
            )
            for source in data.truth
            for tag in judged_tags(data, source)
        ]
        simulation = Simulation(data, [*NAMES, *dict([*words, *own])])
        words = [
            (word, labels) for word, labels in words if len(set(simulation.shots[labels == 1])) > max(COUNTS)
        ]
        own = [(tag, labels) for tag, labels in own if len(set(simulation.shots[labels >= 0])) > max(COUNTS)]
        simulation.report("words", "claimed or visible moments", words)
        simulation.report("words", "mistakes", words)
        simulation.report(
            "words under a pet's name", "visible moments", [(None, labels) for _, labels in words]
        )
        simulation.report("videos' own tags", "any moments", own)
        simulation.report("videos' own tags", "mistakes", own)


if __name__ == "__main__":
    main()
