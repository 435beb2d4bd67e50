"""F1 on the other shots after 1, 3 and 5 corrections a tag.

    python benchmarks/corrections.py DATA [--library FILE]

A simulated user corrects the two seconds around random moments, whose shots are never scored. The words are
split in two by turns; the options of the `taught` refiner were chosen on the first half alone.
"""

from collections.abc import Iterator

import numpy as np

from search import Labelled, labelled_library
from vidtag.library.database import reading
from vidtag.library.queries import TextQuery
from vidtag.library.ranking import rank

COUNTS = (0, 1, 3, 5)
REPEATS = 3
NAMES = ("Rex", "Bella", "Mr Whiskers")
USERS = {
    "mistakes": "corrects the scorer's mistakes",
    "reviews": "marks spans right or wrong, and adds missed ones",
    "names": "teaches the word under a pet's name",
}


def placed(data: Labelled, tag: str) -> np.ndarray:
    """For each moment, whether the tag is said to be on screen, given the corrections so far."""
    with reading(data.library.path) as db:
        ranking = rank(db, TextQuery(data.library.engine, tag), {m.video for m in data.moments}, budget=10**9)
    return np.array(
        [ranking.videos[m.video].scores.get(m.keyframe, 0) >= ranking.threshold for m in data.moments]
    )


def chosen(data: Labelled, labels: np.ndarray, wanted: np.ndarray, seed: int) -> list[int]:
    """Five moments in different shots: `wanted` ones as long as they last."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    by_shot: dict[object, int] = {}
    for row in sorted(order, key=lambda row: not wanted[row]):
        by_shot.setdefault((data.moments[row].video, data.moments[row].shot), row)
    return list(by_shot.values())[: max(COUNTS)]


def trial(data: Labelled, word: str, user: str, seed: int) -> Iterator[np.ndarray]:
    """After each count of corrections: the right, claimed and visible moments, in other shots and videos."""
    library, labels = data.library, data.labels(word)
    tag = NAMES[seed % len(NAMES)] if user == "names" else word
    before = placed(data, tag)
    wanted = {"mistakes": before != labels, "reviews": before | (labels == 1), "names": labels == 1}[user]
    rows = chosen(data, labels, wanted, seed)
    moments = [data.moments[row] for row in rows]
    other_shots = [all((m.video, m.shot) != (c.video, c.shot) for c in moments) for m in data.moments]
    other_videos = [all(m.video != c.video for c in moments) for m in data.moments]
    scopes = np.array([other_shots, other_videos]) & (labels >= 0)
    made = []
    for count in COUNTS:
        for row in rows[len(made) : count]:
            moment = data.moments[row]
            start, end = max(moment.shot[0], moment.time - 1), min(moment.shot[1], moment.time + 1)
            made.append(library.correct(moment.source, tag, start, end, present=bool(labels[row])))
        claimed = placed(data, tag) if count else before
        yield np.array(
            [(scopes & mask).sum(axis=1) for mask in (claimed & (labels == 1), claimed, labels == 1)]
        )
    library.forget(*(correction.id for correction in made))


def main() -> None:
    with labelled_library(__doc__) as data:
        data.library.forget(*(correction.id for correction in data.library.corrections()))
        shots = {w: {(m.video, m.shot) for m in data.moments if w in m.visible} for w in data.words}
        words = [word for word in data.words if len(shots[word]) > max(COUNTS)]
        print(f"{len(words)} words are visible in more than five shots. F1 after {COUNTS} corrections:")
        for user, what in USERS.items():
            print(f"A user who {what}")
            counts = np.array(
                [
                    [list(trial(data, w, user, REPEATS * n + r)) for r in range(REPEATS)]
                    for n, w in enumerate(words)
                ]
            )
            for half, part in (("tuning", counts[::2]), ("held-out", counts[1::2])):
                right, claimed, visible = part.sum(axis=(0, 1)).transpose(1, 2, 0)
                for scope, f1 in zip(("shots", "videos"), 2 * right / (claimed + visible), strict=True):
                    print(f"  {half:>8} words, other {scope:<6}  {'  '.join(f'{value:.3f}' for value in f1)}")


if __name__ == "__main__":
    main()
