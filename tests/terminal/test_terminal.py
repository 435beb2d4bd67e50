import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from results import AWKWARD, awkward, crowded, made_up, wildlife
from vidtag import Mention, Span, TagResult, at_threshold, clock
from vidtag.terminal import print_result
from vidtag.terminal.lanes import BRIEF, EMPTY, FULL, lane, ruler


def printed(result, width=100, encoding="utf-8", everything=False, **console):
    file = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n")
    print_result(result, everything, Console(file=file, width=width, **console))
    return file.buffer.getvalue().decode(encoding)


def test_the_timeline_in_an_ascii_locale():
    assert printed(wildlife(), 58, "ascii").splitlines() == [
        "Wildlife",
        "1:00 | 5 shots | 2 of 3 tags seen",
        "",
        "On screen    0:00      0:30  1:00  conf.  when",
        "wild horses  ########........####    97%  0:00-0:24,",
        "                                          0:48-1:00",
        "koala        ........####........    93%  0:24-0:36",
        "",
        "Never seen   polar bear",
        "",
        "Filtered     2019 (a date)",
        "             Some Channel (cannot be judged)",
        "",
        "Suggested    0:00      0:30  1:00  conf.  when",
        "beach        ########............    90%  0:00-0:24",
        "tree         ........########....    80%  0:24-0:48",
    ]


def spoken(quote="by the Hubble telescope"):
    result = made_up([0, 30, 60], {"koala": [0.9, 0], "wombat": [0, 0.45]})
    said = Mention("said", 40, 41, 0.98, quote)
    written = Mention("written", 0, 15, 0.95, "Koala Park")
    names = [
        TagResult("Hubble", "video", "mentioned", mentions=(said,), checked=("said", "written")),
        TagResult("Neil Armstrong", "video", "not-seen", checked=("said", "written")),
    ]
    return replace(result, tags=(replace(result["koala"], mentions=(written,)), result["wombat"], *names))


def test_seen_said_and_written_have_lanes_of_their_own_with_the_words():
    assert printed(spoken(), 62, "ascii").splitlines() == [
        "Wildlife",
        "1:00 | 2 shots | 2 of 4 tags found",
        "",
        "Found       0:00        0:30    1:00  conf.  when",
        "koala       ############............    90%  seen 0:00-0:30",
        "            ======..................    95%  written 0:00-0:15",
        '            "Koala Park"',
        "Hubble      ................o.......    98%  said 0:40",
        '            "by the Hubble telescope"',
        "",
        "Unsure      wombat (perhaps seen at 0:45)",
        "",
        "Not found   Neil Armstrong (never said or written)",
    ]


def test_a_quote_stays_text():
    for line in printed(spoken(" ".join(AWKWARD)), 60, everything=True).splitlines():
        assert cell_len(line) <= 60
        assert not re.search(r"[\x00-\x1f]", line)


@pytest.mark.parametrize("width", [60, 79, 120, 200])
@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_lines_fit_and_hold_no_control_characters(width, encoding):
    for result in (awkward(), crowded(1100, tags=2, suggestions=3), wildlife(5)):
        for line in printed(result, width, encoding).splitlines():
            assert cell_len(line) <= width
            assert not re.search(r"[\x00-\x1f]|\s$", line)


def test_lanes_line_up_after_wide_scripts():
    result = made_up([0, 5], {"horse": [1], "野生の馬 🐎": [1], "حصان": [1]})
    assert (
        len({cell_len(line.partition("▆")[0]) for line in printed(result).splitlines() if "▆" in line}) == 1
    )


def test_colour_is_only_for_terminals():
    assert "\x1b[32m" in printed(wildlife(), force_terminal=True, color_system="standard", no_color=False)
    assert "\x1b" not in printed(wildlife())


def test_long_lists_are_cut_short_and_counted_unless_all_is_asked_for():
    result = crowded(400, tags=1, suggestions=100)
    brief = printed(result, encoding="ascii")
    own = brief[brief.index("tag 0") : brief.index("Suggested")]
    hidden = int(re.search(r" \+(\d+)\n", own)[1])
    assert len(re.findall(r"\d-\d", own)) + hidden == len(result["tag 0"].spans)
    assert len(brief.splitlines()) < 40
    assert "--all" in brief
    whole = printed(result, encoding="ascii", everything=True)
    assert len(re.findall(r"\d-\d", whole)) == sum(len(tag.spans) for tag in result.tags)


@pytest.mark.parametrize(("scale", "shown"), [("probability", "99%"), ("votes", " 12 "), ("score", "12.000")])
def test_scores_are_shown_on_their_scale(scale, shown):
    assert shown in printed(replace(made_up([0, 5], {"koala": [12]}), scale=scale))


def test_it_says_what_went_wrong():
    result = replace(wildlife(), partial=True, lacking=("flickr",), notices=("It stopped at [b]1:00.",))
    for words in ("Partial result", "without flickr", "It stopped at [b]1:00."):
        assert words in printed(result)


def test_a_result_with_nothing_says_what_to_do():
    assert "--tags" in printed(at_threshold(made_up([0, 0.04], {}), 0.5))


def test_spans_that_meet_once_rounded_read_as_one():
    assert "0:00–1:30" in printed(made_up([0, 42.1, 42.3, 90], {"koala": [1, 0, 1]}))


def test_a_brief_span_still_shows():
    assert lane([Span(0, 20, 1), Span(99.9, 100, 1)], 100, 10) == [FULL] * 2 + [EMPTY] * 7 + [BRIEF]


@given(st.floats(0, 200_000), st.integers(10, 150))
def test_the_ruler_fits_its_lane(duration, width):
    assert len(ruler(duration, width)) <= width


def test_times_round_up_into_the_next_minute():
    assert [clock(59.96), clock(3599.6, 0), clock(62.5)] == ["1:00.0", "1:00:00", "1:02.5"]
