"""Makes the table of English words that phrases are found and ranked with.

usage: fit_lexicon.py DICT TAG_LISTS

DICT is Princeton WordNet 3.0's `dict` folder, or /usr/share/wordnet on Debian. TAG_LISTS is a .jsonl.gz file
with the `channel` and `tags` of one video on each line.

A noun's `use` is the number of channels that have it as a whole tag, over the number that its frequency in
English predicts. Most nouns are too rare to count, so each is drawn towards the rate of its kind, and each
kind towards the next broader one: "sea turtle" towards turtles, reptiles and animals.
"""

import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from wordfreq import zipf_frequency

from vidtag.scoring.matching.words import split_words
from vidtag.scoring.phrases import lexicon

TARGET = Path(lexicon.__file__).with_name(lexicon.FILE)
PARTS = {"noun": "1", "adj": "35", "verb": "2", "adv": "4"}
"""Each part of speech, with its numbers in WordNet's sense keys."""
LONGEST_COMPOUND = 3
FREQUENCY_POWER = 0.6
"""A word that is ten times commoner is about four times as often a tag."""
PRIOR_CHANNELS = {"kind": 12.0, "word": 2.0}
"""How many channels' worth of evidence the broader rate counts for."""
SUBJECTS = ("animal", "food", "dish", "drink", "fruit", "flower", "vehicle", "sport", "musical instrument")
"""Kinds of thing that a video is likely to be about, if it shows them."""
SURROUNDINGS = (
    "person", "people", "body part", "clothing", "furniture", "home appliance", "room", "road", "vegetation",
    "tree", "grass", "sky", "cloud", "time period", "written communication", "representation", "symbol",
    "sign", "statement", "container", "optical instrument", "facial expression", "building", "municipality",
    "drawing", "gathering", "footwear",
)  # fmt: skip
"""Kinds of thing that are in the picture whatever a video is about."""
LEAST_SHARE = 0.25


def spelling(lemma: str) -> str:
    return " ".join(split_words(lemma.replace("_", " ")))


def rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text("ascii").splitlines() if not line.startswith(" ")]


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)
        """By word and part of speech: its senses, and how often WordNet's corpus has them."""
        self.senses: dict[str, dict[str, float]] = {}
        """By noun: its synsets, each with its share of the noun's uses."""
        self.broader: dict[str, str] = {}
        counts: Counter[tuple[str, str, int]] = Counter()
        for key, number, count in rows(folder / "cntlist.rev"):
            lemma, _, code = key.partition("%")
            part = next(part for part, codes in PARTS.items() if code[0] in codes)
            counts[lemma, part, int(number)] += int(count)
        for part in PARTS:
            for lemma, _, sense_count, *rest in rows(folder / f"index.{part}"):
                synsets = enumerate(rest[-int(sense_count) :], 1)
                weights = {synset: 1 + counts[lemma, part, number] for number, synset in synsets}
                total = sum(weights.values())
                self.uses[spelling(lemma)][part] += total
                if part == "noun":
                    self.senses[spelling(lemma)] = {synset: each / total for synset, each in weights.items()}
        self.names = set()
        for row in rows(folder / "data.noun"):
            pointers = row[: row.index("|")]
            if "@" in pointers:
                self.broader[row[0]] = row[row.index("@") + 1]
            elif "@i" in pointers:
                self.broader[row[0]] = row[row.index("@i") + 1]
                self.names.add(row[0])
        for form, *_ in rows(folder / "verb.exc"):
            self.uses[spelling(form)]["verb"] += 2

    def kinds(self, synset: str) -> list[str]:
        """The synset, and each broader one."""
        return [synset, *self.kinds(self.broader[synset])] if synset in self.broader else [synset]


def channels_by_tag(tag_lists: Path) -> Counter[str]:
    tags_by_channel = defaultdict(set)
    with gzip.open(tag_lists, "rt", encoding="utf-8") as lines:
        for video in map(json.loads, lines):
            tags_by_channel[video["channel"]].update(map(spelling, video["tags"]))
    return Counter(tag for tags in tags_by_channel.values() for tag in tags)


def use_as_tag(wordnet: WordNet, channels: Counter[str]) -> dict[str, float]:
    counted = {noun: channels[noun] + channels[f"{noun}s"] for noun in wordnet.senses}
    # wordfreq takes a compound to be as common as its rarest word, which says nothing of the compound.
    expected = {
        noun: 0.0 if " " in noun else 10 ** (FREQUENCY_POWER * zipf_frequency(noun, "en"))
        for noun in wordnet.senses
    }
    single = [noun for noun in expected if " " not in noun]
    scale = sum(counted[noun] for noun in single) / sum(expected.values())
    counted_by_kind, expected_by_kind = Counter(), Counter()
    for noun in single:
        for synset, share in wordnet.senses[noun].items():
            for kind in wordnet.kinds(synset):
                counted_by_kind[kind] += share * counted[noun]
                expected_by_kind[kind] += share * scale * expected[noun]

    def drawn_towards(prior: float, count: float, expectation: float, strength: float) -> float:
        return (count + strength) / (expectation + strength / prior)

    @cache
    def rate(kind: str) -> float:
        prior = rate(wordnet.broader[kind]) if kind in wordnet.broader else 1.0
        return drawn_towards(prior, counted_by_kind[kind], expected_by_kind[kind], PRIOR_CHANNELS["kind"])

    use = {}
    for noun, senses in wordnet.senses.items():
        own = sum(share * rate(synset) for synset, share in senses.items())
        if " " not in noun:
            own = drawn_towards(own, counted[noun], scale * expected[noun], PRIOR_CHANNELS["word"])
        use[noun] = math.log(own)
    return use


def breadths(wordnet: WordNet) -> dict[str, float]:
    ordinary = (synset for synset in wordnet.broader if synset not in wordnet.names)
    narrower = Counter(kind for synset in ordinary for kind in wordnet.kinds(synset)[1:])
    return {
        noun: sum(share * math.log1p(narrower[synset]) for synset, share in senses.items())
        for noun, senses in wordnet.senses.items()
    }


def subject_signs(wordnet: WordNet) -> dict[str, int]:
    """For each noun, 1 if it is one of the `SUBJECTS`, -1 if it is one of the `SURROUNDINGS`, or else 0."""

    def synsets(names: tuple[str, ...], senses: int) -> set[str]:
        return {synset for name in names for synset in list(wordnet.senses[name])[:senses]}

    subjects, surroundings = synsets(SUBJECTS, 2), synsets(SURROUNDINGS, 1)
    animal, person, clothing = (synsets((name,), 1) for name in ("animal", "person", "clothing"))
    signs = {}
    for noun, senses in wordnet.senses.items():
        kinds = [(set(wordnet.kinds(synset)), share) for synset, share in senses.items()]
        as_subject, as_surroundings = (
            sum(share for each, share in kinds if each & group) for group in (subjects, surroundings)
        )
        is_animal = any(each & animal for each, _ in kinds)  # "seal" is mostly wax or a stamp
        is_landmark = senses.keys() <= wordnet.names and not kinds[0][0] & person
        if not as_subject and any(
            each & clothing for each, _ in kinds[:2]
        ):  # a "glove" is mostly for baseball
            signs[noun] = -1
        elif as_subject >= LEAST_SHARE or is_landmark or (is_animal and as_surroundings < 0.5):
            signs[noun] = 1
        else:
            signs[noun] = -1 if as_surroundings >= LEAST_SHARE else 0
    return signs


def main(folder: Path, tag_lists: Path) -> None:
    wordnet = WordNet(folder)
    use, breadth = use_as_tag(wordnet, channels_by_tag(tag_lists)), breadths(wordnet)
    signs = subject_signs(wordnet)
    lines = []
    for word, uses in sorted(wordnet.uses.items()):
        if word and (" " not in word or (word in use and len(word.split()) <= LONGEST_COMPOUND)):
            shares = [uses[part] / uses.total() for part in ("noun", "adj", "verb")]
            numbers = [*shares, use[word], breadth[word], signs[word]] if word in use else shares
            lines.append(f"{word}\t{' '.join(f'{round(number, 1):g}' for number in numbers)}")
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(f"{len(lines):,} entries")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
