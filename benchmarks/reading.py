"""Measures the `ocr` text source: its processor time, and how well it finds when tags are written.

The folder holds videos and a `truth.json`. Where that has `written` labels, a simple fuzzy matcher looks for
each tag and decoy in the lines that were read. Precision and recall are shares of time, within 2 s, averaged
over tags. A decoy that is found counts as a precision of 0.
"""

import argparse
import json
import time
import unicodedata
from collections import deque
from dataclasses import asdict
from pathlib import Path
from statistics import mean

from rapidfuzz import fuzz

from vidtag import Line, Video, sample_pictures
from vidtag_plugins.text_sources.ocr import Ocr

TOLERANCE, STEP = 2.0, 0.25
MIN_SIMILARITY = 88
SHORT_TAG = 6
"""A tag with fewer letters than this must be a whole word, as it is easily part of another."""

Interval = tuple[float, float]


def words(text: str) -> list[str]:
    """In lower case, without accents and punctuation."""
    letters = [c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)]
    return "".join(c if c.isalnum() else " " for c in letters).split()


def contains(text: str, tag: str) -> bool:
    wanted, squashed = "".join(words(tag)), "".join(words(text))
    if wanted.isascii() and len(wanted) < SHORT_TAG:
        return wanted in words(text) or wanted == squashed
    similarity = fuzz.partial_ratio if len(squashed) >= len(wanted) else fuzz.ratio
    if similarity(wanted, squashed) >= MIN_SIMILARITY:
        return True
    return len(words(tag)) > 1 and all(contains(text, word) for word in words(tag))


def is_under(lower: Line, upper: Line) -> bool:
    left, top, right, bottom = upper.box
    height = bottom - top
    overlaps = lower.box[0] < right and left < lower.box[2]
    return overlaps and top + height / 2 < lower.box[1] < bottom + height


def stacked_pairs(lines: tuple[Line, ...]) -> list[tuple[Line, Line]]:
    together = ((a, b) for a in lines for b in lines if a.start < b.end and b.start < a.end)
    return [(upper, lower) for upper, lower in together if is_under(lower, upper)]


def find(tag: str, lines: tuple[Line, ...], pairs: list[tuple[Line, Line]]) -> list[Interval]:
    """When the tag is in a line, or in two stacked ones. The intervals do not overlap."""
    texts = {text for text in {line.text for line in lines} if contains(text, tag)}
    found = [(line.start, line.end) for line in lines if line.text in texts]
    for upper, lower in pairs:
        if contains(f"{upper.text} {lower.text}", tag):
            found.append((max(upper.start, lower.start), min(upper.end, lower.end)))
    merged: list[Interval] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def instants(intervals: list[Interval]) -> list[float]:
    times = []
    for start, end in intervals:
        count = max(1, round((end - start) / STEP))
        times += [start + (end - start) * (index + 0.5) / count for index in range(count)]
    return times


def near(moment: float, intervals: list[Interval]) -> bool:
    return any(start - TOLERANCE <= moment <= end + TOLERANCE for start, end in intervals)


def score(found: list[Interval], labels: dict) -> tuple[float | None, float | None]:
    """One tag's precision and recall. Each is None where there is nothing to score."""
    written, unsure = labels.get("written", []), labels.get("unsure", [])
    right = [near(t, written) for t in instants(found) if near(t, written) or not near(t, unsure)]
    recalled = [near(t, found) for t in instants(written)]
    return mean(right) if right else None, mean(recalled) if recalled else None


def decoding_cost(path: Path, ocr: Ocr) -> tuple[float, float]:
    """The video's seconds, and the processor seconds that decoding its pictures takes."""
    began = time.process_time()
    _, end, _ = deque(sample_pictures(path, ocr.rate, ocr.resolution), maxlen=1)[0]
    return end, time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--options", type=json.loads, default={}, help='for example {"resolution": 1080}')
    parser.add_argument("--save", type=Path, help="a folder for each video's lines, as JSON")
    parser.add_argument("--misses", action="store_true", help="list the tags that score under 0.8")
    arguments = parser.parse_args()

    ocr = Ocr(**arguments.options)
    precisions, recalls, misses = [], [], []
    all_seconds = all_decoding = all_reading = 0.0
    print("| video | seconds | lines | decoding, CPU s a minute | reading, CPU s a minute more |")
    print("|---" * 5 + "|")
    for name, truth in json.loads((arguments.folder / "truth.json").read_text(encoding="utf-8")).items():
        path = arguments.folder / name
        seconds, decoding = decoding_cost(path, ocr)
        began = time.process_time()
        text = ocr.read(Video(name, path), lambda: None)
        reading = time.process_time() - began - decoding
        all_seconds += seconds
        all_decoding += decoding
        all_reading += reading
        costs = f"{60 * decoding / seconds:.1f} | {60 * reading / seconds:.1f}"
        print(f"| {name} | {seconds:.0f} | {len(text.lines)} | {costs} |", flush=True)
        if arguments.save:
            arguments.save.mkdir(parents=True, exist_ok=True)
            saved = json.dumps(asdict(text), ensure_ascii=False)
            (arguments.save / f"{name}.json").write_text(saved, encoding="utf-8")
        if "evidence" not in truth:
            continue
        pairs = stacked_pairs(text.lines)
        for tag in (*truth["evidence"], *truth["decoys"]):
            precision, recall = score(find(tag, text.lines, pairs), truth["evidence"].get(tag, {}))
            precisions += [] if precision is None else [precision]
            recalls += [] if recall is None else [recall]
            if any(figure is not None and figure < 0.8 for figure in (precision, recall)):
                misses.append(f"{name}: {tag}: precision {precision}, recall {recall}")

    costs = f"{60 * all_decoding / all_seconds:.1f} | {60 * all_reading / all_seconds:.1f}"
    print(f"| all | {all_seconds:.0f} | | {costs} |")
    if precisions and recalls:
        print(f"\nwritten_precision {mean(precisions):.3f}, written_recall {mean(recalls):.3f}")
    if arguments.misses:
        print(*misses, sep="\n")


if __name__ == "__main__":
    main()
