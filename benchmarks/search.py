"""How well `vidtag search` ranks, and how often it finds what is not there.

    python benchmarks/search.py DATA [--library FILE]

DATA holds words.txt, and videos/ with its truth.json. Each word is a query, judged at the labelled moments.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from vidtag import Library
from vidtag.core.corrections import CorrectionSet
from vidtag.library import catalog, vectors
from vidtag.library.database import reading
from vidtag.library.queries import TextQuery
from vidtag.library.search import analysis_for

ABSENT = (
    *("giraffe", "submarine", "a bride and groom", "chess board", "hot air balloon", "tractor in a field"),
    *("sewing machine", "igloo", "saxophone", "dentist", "lighthouse", "camel in the desert", "pyramid"),
    *("bowling alley", "vacuum cleaner", "peacock", "windmill", "a baby in a cot", "ice hockey", "cactus"),
    *("fire engine", "washing machine", "harp", "kangaroo", "a snake on a branch", "library shelves"),
    *("canoe", "pumpkin", "wheelchair", "a dog on a skateboard"),
)
"""Things that no title, tag or label of the data mentions."""


@dataclass(frozen=True)
class Moment:
    source: str
    video: str
    time: float
    keyframe: int
    """The one whose stretch holds the moment, or -1."""
    shot: tuple[float, float]
    visible: frozenset[str]
    unsure: frozenset[str]


@dataclass(frozen=True)
class Labelled:
    library: Library
    truth: dict[str, dict]
    """By each video's path."""
    words: list[str]
    moments: list[Moment]

    def labels(self, word: str) -> np.ndarray:
        """For each moment: 1 where the word is visible, 0 where it is not, and -1 where that is unsure."""
        return np.array([(word in m.visible) - (word in m.unsure) for m in self.moments])


@contextmanager
def labelled_library(description: str) -> Iterator[Labelled]:
    """The videos that the command line names, indexed with their tags."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--library", type=Path, help="keep the index here, for the next run")
    arguments = parser.parse_args()
    folder = (arguments.data / "videos").resolve()
    truth = {
        str(folder / name): video for name, video in json.loads((folder / "truth.json").read_bytes()).items()
    }
    words = (arguments.data / "words.txt").read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(arguments.library or Path(scratch, "library.db"), vocabulary=words[:1])
        moments = []
        for source, video in truth.items():
            library.index(source, tags=video["tags"])
            result = library.result(source)
            for moment in video["moments"]:
                time, labels = moment["time"], (frozenset(moment[name]) for name in ("visible", "unsure"))
                row = next((n for n, k in enumerate(result.keyframes) if k.start <= time < k.end), -1)
                shot = next((s.start, s.end) for s in reversed(result.shots) if s.start <= time)
                moments.append(Moment(source, result.video.fingerprint, time, row, shot, *labels))
        yield Labelled(library, truth, words, moments)


def ranking_scores(data: Labelled, word: str) -> dict[str, np.ndarray]:
    """Each moment's score from the scan alone, and from the scorer."""
    query = TextQuery(data.library.engine, word, CorrectionSet(), {"seen"})
    videos = {moment.video for moment in data.moments}
    with reading(data.library.path) as db:
        cosines = vectors.scan(db, query.extractor.model, query.extractor.embed_texts([word]), videos)
        results = {v: query.result(catalog.facts(db, v), analysis_for(db, v, query)) for v in videos}
    return {
        "scan alone": np.array([cosines[m.video][m.keyframe, 0] for m in data.moments]),
        "scored": np.array([results[m.video].tags[0].scores.get(m.keyframe, -1) for m in data.moments]),
    }


def main() -> None:
    with labelled_library(__doc__) as data:
        library = data.library
        keyframes = sum(video.keyframes for video in library.videos())
        present = [word for word in data.words if (data.labels(word) == 1).any()]
        print(f"{len(data.truth)} videos, {keyframes} keyframes, {len(present)} visible words")
        precisions: dict[str, list[float]] = {}
        right = claimed = visible = answered = first_right = first_judged = 0
        for word in present:
            labels = data.labels(word)
            for name, scores in ranking_scores(data, word).items():
                precisions.setdefault(name, []).append(
                    average_precision_score(labels[labels >= 0], scores[labels >= 0])
                )
            covered = [
                np.array([m.source == hit.source and hit.start <= m.time < hit.end for m in data.moments])
                for hit in library.search(word, limit=1000, only="seen")
            ]
            found = np.any([np.zeros(len(labels), bool), *covered], axis=0)
            right, claimed = right + (found & (labels == 1)).sum(), claimed + (found & (labels >= 0)).sum()
            visible, answered = visible + (labels == 1).sum(), answered + bool(covered)
            if covered and (labels[covered[0]] >= 0).any():
                first_right, first_judged = first_right + (labels[covered[0]] == 1).any(), first_judged + 1
        for name, values in precisions.items():
            print(f"mAP, {name}: {np.mean(values):.3f}")
        print(f"Moments within hits: precision {right / claimed:.3f}, recall {right / visible:.3f}")
        print(f"Words with a hit: {answered} of {len(present)}")
        print(f"First hits that are right: {first_right} of {first_judged} that hold a labelled moment")
        absent = [*ABSENT, *(word for word in data.words if not data.labels(word).any())]
        wrong = [thing for thing in absent if library.search(thing, only="seen")]
        print(f"Absent things with any hit: {len(wrong)} of {len(absent)} ({', '.join(wrong)})")
        decoys = [(source, decoy) for source, video in data.truth.items() for decoy in video["decoys"]]
        fooled = sum(bool(library.search(decoy, folders=source, only="seen")) for source, decoy in decoys)
        print(f"A video's own but absent tags with a hit in it: {fooled} of {len(decoys)}")


if __name__ == "__main__":
    main()
