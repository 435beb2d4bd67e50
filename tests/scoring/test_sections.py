from dataclasses import replace
from itertools import pairwise

import numpy as np

from results import made_up
from timed_text import facts, heading, screen, speech, written
from vidtag import Settings
from vidtag.plugins.engine import Engine
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.sections.finder import find_sections

TOPICS = [
    ("sourdough starter", "flour", "oven", "crust", "dough"),
    ("marathon training", "mileage", "shoes", "pace", "coach"),
    ("solar panels", "inverter", "battery", "roof", "grid"),
    ("chess openings", "knight", "pawn", "rook", "bishop"),
]


def sections(cuts, *transcripts, seen=()):
    result = replace(made_up(cuts, {}, seen), video=facts(cuts[-1]))
    pictures = np.ones((len(result.keyframes), 1), dtype=np.float32)
    judge = Engine(Settings(filters="rules,sensitive")).filter_tags
    found = find_sections(result, VideoContent(transcripts, result.video), pictures, judge)
    assert all(one.title != other.title for one, other in pairwise(found))
    return [(round(section.start), section.title) for section in found]


def test_headings_start_and_name_sections_from_the_cut_before_them():
    titles = [(0, "Igneous rocks"), (62, "Sedimentary rocks"), (153, "Metamorphic rocks")]
    lines = [heading(title, start, start + 50) for start, title in titles]
    assert sections([0, 30, 60, 100, 150, 200], screen(*lines)) == [
        (0, "Igneous rocks"),
        (60, "Sedimentary rocks"),
        (150, "Metamorphic rocks"),
    ]


def test_speech_alone_is_divided_where_its_words_change_and_named_by_key_phrases():
    sentences = [
        f"With {topic} you watch the {words[n % 4]} and you mind the {words[(n + 1) % 4]}."
        for topic, *words in TOPICS
        for n in range(16)
    ]
    said = speech(sentences)
    lines = said.text.lines
    expected = [(round(lines[16 * n].start), topic.capitalize()) for n, (topic, *_) in enumerate(TOPICS)]
    assert sections([0, lines[-1].end], said) == expected


def test_a_title_is_never_private_nor_generic_nor_its_neighbours():
    lines = [heading("Call 555 014 2297", 0, 20), heading("ada@example.org", 20, 40)]
    lines += [written("Password", 40, 60, 0.05, 0.1), written("Purple Walrus", 40, 60, 0.17, 0.1)]
    generic = {"person": [1, 1, 1], "text": [1, 0, 1]}
    assert sections([0, 20, 40, 60], screen(*lines), seen=generic) == [
        (0, "Part 1"),
        (20, "Part 2"),
        (40, "Part 3"),
    ]
