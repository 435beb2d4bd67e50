import csv
import json
import re
from dataclasses import replace
from itertools import pairwise

import av
import pytest
import srt
import webvtt
from google.cloud.videointelligence_v1 import AnnotateVideoResponse
from hypothesis import given
from hypothesis import strategies as st

from mentions import talk, with_mentions
from results import AWKWARD, awkward, crowded, made_up, wildlife
from vidtag import Mention, Result, Section, VidtagError, sections_of
from vidtag_plugins.exporters.common import one_line
from vidtag_plugins.exporters.subtitles import VTT_MARK

CUES = [
    (0, 24, "wild horses, beach"),
    (24, 36, "koala, tree"),
    (36, 48, "tree"),
    (48, 60, "wild horses"),
]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_is_read_back_whole(exported):
    assert Result.load(exported(awkward(), "x.json")) == awkward()
    assert len(json.loads(exported([awkward(), wildlife()], "x.json").read_bytes())) == 2


def test_csv_has_a_row_for_each_span_and_each_tag_without_one(exported):
    table = [list(row.values())[1:] for row in rows(exported(wildlife(), "x.csv"))]
    assert table[:5] == [
        ["wild horses", "video", "seen", "0.0", "24.0", "0.97", "", "seen", ""],
        ["wild horses", "video", "seen", "48.0", "60.0", "0.6", "", "seen", ""],
        ["koala", "video", "seen", "24.0", "36.0", "0.93", "", "seen", ""],
        ["polar bear", "video", "not-seen", "", "", "0.2", "", "", ""],
        ["2019", "video", "filtered", "", "", "", "a date", "", ""],
    ]


def test_csv_keeps_a_formula_as_text(exported):
    table = rows(exported(awkward(source="-clip.mp4"), "x.csv"))
    assert [row["tag"] for row in table] == ["'=1+1", *AWKWARD[1:]]
    assert table[0]["video"] == "'-clip.mp4"


def test_webvtt(exported):
    cues = webvtt.read(str(exported(wildlife(), "x.vtt")))
    assert [(cue.start_in_seconds, cue.end_in_seconds, cue.text) for cue in cues] == CUES
    cues = webvtt.read(str(exported(awkward(), "x.vtt")))
    assert [cue.text for cue in cues] == list(map(one_line, AWKWARD))


def test_srt(exported):
    cues = srt.parse(exported(wildlife(), "x.srt").read_text("utf-8"))
    assert [(cue.start.seconds, cue.end.seconds, cue.content) for cue in cues] == CUES
    texts = [cue.content for cue in srt.parse(exported(awkward(), "x.srt").read_text("utf-8"))]
    assert [text.replace("\N{WORD JOINER}", "") for text in texts] == list(map(one_line, AWKWARD))
    assert not re.search(r"-->|<[/a-z]|{\\", "".join(texts))


def test_subtitles_past_an_hour_and_without_suggestions(exported):
    result = made_up([0, 3661.5, 3662.25], {"koala": [0, 1]}, {"tree": [1, 1]})
    text = exported(result, "x.vtt", vtt={"most_suggested": 0}).read_text("utf-8")
    assert text == f"WEBVTT\n\n{VTT_MARK}\n\n01:01:01.500 --> 01:01:02.250\nkoala\n"


def with_sections(edges, titles):
    return replace(made_up([0, edges[-1]], {}), sections=tuple(map(Section, edges, edges[1:], titles)))


def test_chapters_are_the_sections_of_a_saved_result(exported):
    result = with_sections([0, 20.4, 3665.7, 3700], ["Koala", "Tiger", "<1:30>"])
    lines = exported(Result.from_json(result.to_json()), "x.txt").read_text("utf-8").splitlines()
    assert lines == ["00:00 Koala", "00:20 Tiger", "1:01:06 ‹1∶30›"]


def test_a_short_chapter_takes_its_longer_neighbours_title(exported):
    result = with_sections([0, 12, 50, 62, 100, 140, 152], "abcdef")
    lines = exported(result, "x.txt", chapters={"shortest": 30}).read_text("utf-8").splitlines()
    assert lines == ["00:00 b", "00:50 d", "01:40 e"]


def test_a_result_without_sections_gets_chapters_from_what_sets_its_parts_apart(exported):
    own = {"zoo": [1] * 9, "koala": [1, 1, 1, 0, 0, 0, 0, 0, 0], "tiger": [0, 0, 0, 1, 0, 1, 1, 0, 0]}
    result = made_up([0, 5, 9, 20.4, 30, 32, 40, 65.02, 70, 80], own, {"penguin": [0] * 7 + [1, 1]})
    lines = exported(result, "x.txt").read_text("utf-8").splitlines()
    assert lines == ["00:00 Koala", "00:20 Tiger", "01:05 Penguin"]


@given(st.lists(st.floats(0.2, 25), min_size=1, max_size=12), st.randoms())
def test_sections_keep_youtubes_rules_whenever_the_cuts_allow(lengths, chance):
    cuts = [sum(lengths[:n]) for n in range(len(lengths) + 1)]
    sections = sections_of(made_up(cuts, {tag: [chance.random() for _ in lengths] for tag in "abc"}))
    starts = [0]
    for cut in map(round, cuts[:-1]):
        if starts[-1] + 10 <= cut <= int(cuts[-1]) - 10:
            starts.append(cut)
    assert (sections[0].start, sections[-1].end) == (0, cuts[-1])
    assert all(one.end == other.start and one.title != other.title for one, other in pairwise(sections))
    if cuts[-1] >= 30:
        edges = [*(round(section.start) for section in sections), int(cuts[-1])]
        assert (len(sections) >= 3) == (len(starts) >= 3)
        assert all(end - start >= 10 for start, end in pairwise(edges))


def test_a_long_video_gets_a_readable_number_of_chapters():
    assert 3 <= len(sections_of(crowded(2000, tags=3, suggestions=5))) <= 30


@pytest.mark.parametrize(("cuts", "why"), [([0, 9, 18, 27], "only 27 s"), ([0, 1, 2, 90], "do not divide")])
def test_it_says_why_there_can_be_no_chapters(exported, tmp_path, cuts, why):
    with pytest.raises(VidtagError, match=why):
        exported(made_up(cuts, {"koala": [1, 0, 1]}), "x.txt")
    assert not list(tmp_path.iterdir())


def test_ffmpeg_reads_the_chapters(exported):
    titles = [*AWKWARD, "ends in \\", "b"]
    sections = tuple(Section(4.5 * n, 4.5 * (n + 1), title) for n, title in enumerate(titles))
    result = replace(awkward(), sections=sections)
    with av.open(str(exported(result, "x.ffmetadata")), format="ffmetadata") as file:
        assert file.metadata["title"] == one_line(result.video.title)
        chapters = [
            (c["start"] * c["time_base"], c["end"] * c["time_base"], c["metadata"]["title"].strip())
            for c in file.chapters()
        ]
    assert chapters == [(each.start, each.end, one_line(each.title)) for each in sections]


def test_a_single_frame_is_one_chapter(exported):
    assert "START=0\nEND=40\ntitle=Part 1" in exported(made_up([0, 0.04], {}), "x.ffmeta").read_text("utf-8")


def test_googles_client_parses_the_labels(exported):
    votes = replace(made_up([0, 1], {"koala": [8], "tree": [2]}), scale="votes")
    text = exported([wildlife(), votes, awkward()], "x.google.json").read_text("utf-8")
    first, second, third = AnnotateVideoResponse.from_json(text).annotation_results
    horses = first.shot_label_annotations[0]
    assert horses.entity.description == "wild horses"
    times = [
        (s.segment.start_time_offset.seconds, s.segment.end_time_offset.seconds) for s in horses.segments
    ]
    assert times == [(0, 12), (12, 24), (48, 60)]
    assert [frame.time_offset.seconds for frame in first.frame_label_annotations[0].frames] == [6, 18, 54]
    assert len(first.shot_annotations) == 5
    assert [label.segments[0].confidence for label in second.segment_label_annotations] == [1, 0.25]
    assert tuple(label.entity.description for label in third.shot_label_annotations) == AWKWARD


TALK_CUES = [
    (0, 4, "koala"),
    (4, 6, "koala\nSaid: koala\nWritten: Tasmania"),
    (6, 20, "koala\nWritten: Tasmania"),
    (20, 30, "Written: Tasmania"),
    (40, 42, "Said: Ann Lee"),
    (64, 66, "Said: Ann Lee"),
]


def test_subtitles_have_a_row_for_each_kind_that_stays_long_enough_to_read(exported):
    cues = webvtt.read(str(exported(talk(), "x.vtt")))
    assert [(cue.start_in_seconds, cue.end_in_seconds, cue.text) for cue in cues] == TALK_CUES
    cues = srt.parse(exported(talk(), "x.srt").read_text("utf-8"))
    assert [(cue.start.seconds, cue.end.seconds, cue.content) for cue in cues] == TALK_CUES


def test_ffmpeg_reads_srt_past_its_mark(exported):
    with av.open(str(exported(talk(), "x.srt"))) as file:
        packets = [packet for packet in file.demux() if packet.size]
        cues = [(p.pts / 1000, (p.pts + p.duration) / 1000, bytes(p).decode()) for p in packets]
    assert cues == TALK_CUES


def test_only_chooses_the_kinds_of_evidence(exported):
    cues = webvtt.read(str(exported(talk(), "x.vtt", vtt={"only": "written, seen"})))
    assert [cue.text for cue in cues] == ["koala", "koala\nWritten: Tasmania", "Written: Tasmania"]
    with pytest.raises(VidtagError, match="one or more of seen, said, written"):
        exported(talk(), "x.vtt", vtt={"only": "heard"})


def test_csv_has_a_row_for_each_mention_and_for_the_words_that_make_a_tag_unsure(exported):
    table = rows(exported(talk(), "x.csv"))
    assert ",".join(table[0]) == "video,tag,origin,verdict,start,end,score,reason,kind,text"
    assert [[row[key] for key in ("tag", "verdict", "start", "kind", "text")] for row in table] == [
        ["koala", "seen", "0", "seen", ""],
        ["koala", "seen", "4", "said", "this koala sleeps"],
        ["Tasmania", "mentioned", "4", "written", "Hobart, Tasmania"],
        ["Ann Lee", "mentioned", "40", "said", "I am Ann Lee"],
        ["Ann Lee", "mentioned", "64", "said", "bye, Ann Lee"],
        ["wombat", "unsure", "50", "said", "a warm bat"],
    ]


def test_csv_keeps_a_quoted_formula_as_text(exported):
    result = with_mentions(made_up([0, 9], {}), {"sum": [Mention("written", 0, 1, 1, t) for t in AWKWARD]})
    assert [row["text"] for row in rows(exported(result, "x.csv"))] == ["'=1+1", *AWKWARD[1:]]


def test_a_talk_in_one_shot_gets_chapters_from_its_slides_and_speech(exported):
    mentions = {
        "heaps": [Mention("written", 0, 60, 1)],
        "Dijkstra": [Mention("said", time, time + 1, 1) for time in (60, 80, 99)],
        "questions": [Mention("written", 120, 180, 1), Mention("said", 190, 191, 1)],
    }
    result = with_mentions(made_up([0, 180], {}), mentions)
    lines = exported(result, "x.txt").read_text("utf-8").splitlines()
    assert lines == ["00:00 Heaps", "01:00 Dijkstra", "02:00 Questions"]


def test_googles_labels_mean_seen_and_its_texts_written(exported):
    slide = [Mention("written", 4, 30, 0.5, "Hobart, Tasmania")]
    text = exported(with_mentions(talk(), {"Hobart": slide}), "x.google.json").read_text("utf-8")
    (found,) = AnnotateVideoResponse.from_json(text).annotation_results
    assert [label.entity.description for label in found.segment_label_annotations] == ["koala"]
    (written,) = found.text_annotations
    (when,) = (each.segment for each in written.segments)
    assert (written.text, when.start_time_offset.seconds, when.end_time_offset.seconds) == (
        "Hobart, Tasmania",
        4,
        30,
    )
    assert "Ann Lee" not in text
