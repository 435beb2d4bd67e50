import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clips
from mentions import talk, with_mentions
from results import AWKWARD, awkward, made_up, wildlife
from vidtag import Mention, VidtagError
from vidtag_plugins.exporters.common import one_line
from vidtag_plugins.exporters.editing import timecode

otio = pytest.importorskip("opentimelineio")

NTSC = 30000 / 1001
START = 107_892
"""01:00:00;00 in frames."""


def broadcast(timecode="01:00:00;00"):
    """The koala comes in at frame 1,800, the first after the dropped numbers, and stays to frame 17,982."""
    cuts = [round(frame / NTSC, 3) for frame in (0, 1800, 17_982, 18_000)]
    return made_up(cuts, {"Koala": [0, 1, 0]}, frame_rate=NTSC, timecode=timecode, path="/media/a b#1.mov")


def read(path, **options):
    found = otio.adapters.read_from_file(str(path), **options)
    return found if isinstance(found, otio.schema.Timeline) else found[0]


def pictures(timeline):
    return timeline.video_tracks()[0].find_clips()


def frames(times):
    return round(times.start_time.value), round(times.duration.value)


@pytest.mark.parametrize(("name", "marker_origin", "sounds"), [("x.otio", START, 1), ("x.xml", 0, 2)])
def test_drop_frame_from_the_sources_timecode(exported, name, marker_origin, sounds):
    timeline = read(exported(broadcast(), name))
    (clip,) = pictures(timeline)
    assert clip.source_range.start_time.to_timecode(NTSC, True) == "01:00:00;00"
    assert frames(clip.source_range) == frames(clip.media_reference.available_range) == (START, 18_000)
    assert clip.media_reference.target_url.endswith("/media/a%20b%231.mov")
    assert [(m.name, frames(m.marked_range)) for m in clip.markers] == [
        ("Koala", (marker_origin + 1800, 16_182))
    ]
    assert len(timeline.audio_tracks()) == sounds


@given(st.integers(0, 10**7), st.sampled_from(timecode.RATES), st.booleans())
def test_timecode_agrees_with_opentimelineio(frame, rate, drop_frame):
    drop_frame &= rate in timecode.DROP_FRAME_RATES
    text = timecode.to_timecode(frame, rate, drop_frame)
    assert text == otio.opentime.RationalTime(frame, rate).to_timecode(rate, drop_frame)
    fields = map(int, re.split("[:;]", text))
    assert timecode.from_timecode(*fields, rate, drop_frame) == otio.opentime.from_timecode(text, rate).value


def test_an_otio_file_is_what_the_library_would_write(exported, tmp_path):
    def without_unset_fields(text):
        return json.loads(text, object_hook=lambda fields: {k: v for k, v in fields.items() if v is not None})

    silent = wildlife(path=str(clips.write_shots(tmp_path / "silent.mp4", [1], seconds=0.2)))
    path = exported([talk(), broadcast(), silent], "x.otio")
    rewritten = otio.adapters.write_to_string(read(path))
    assert without_unset_fields(path.read_text("utf-8")) == without_unset_fields(rewritten)


def test_a_drop_frame_edl(exported):
    path = exported(broadcast(), "x.edl")
    assert path.read_text("utf-8").splitlines()[1:] == [
        "FCM: DROP FRAME",
        "",
        "001  AX       AA/V  C        01:00:00;00 01:10:00;18 01:00:00;00 01:10:00;18",
        "* FROM CLIP NAME: a b#1.mov",
        "* LOC: 01:01:00;02 GREEN   Koala",
    ]
    assert frames(pictures(read(path, rate=NTSC))[0].source_range) == (START, 18_000)


def test_a_non_drop_source_stays_non_drop(exported):
    result = broadcast("01:00:00:00")
    assert "NON-DROP" in exported(result, "x.edl").read_text("utf-8")
    (clip,) = pictures(read(exported(result, "x.edl"), rate=NTSC))
    assert frames(clip.markers[0].marked_range)[0] == 108_000 + 1800
    timecodes = ElementTree.parse(exported(result, "x.xml")).iterfind(".//timecode")
    assert {(t.findtext("string"), t.findtext("displayformat")) for t in timecodes} == {
        ("01:00:00:00", "NDF")
    }


def test_fcpxml_counts_in_exact_fractions(exported):
    root = ElementTree.parse(exported(broadcast(), "x.fcpxml"))

    def frame(path, attribute):
        return Fraction(root.find(path).get(attribute).removesuffix("s")) * Fraction(30000, 1001)

    assert frame(".//asset", "start") == frame(".//asset-clip", "start") == START
    assert frame(".//marker", "start") == START + 1800
    assert frame(".//keyword", "duration") == 16_182
    assert root.find(".//sequence").get("tcFormat") == "DF"


@pytest.mark.parametrize("name", ["x.otio", "x.edl", "x.xml", "x.fcpxml"])
def test_awkward_tags_stay_text(exported, name):
    options = {"rate": 25} if name == "x.edl" else {}
    (clip,) = pictures(read(exported(awkward(), name), **options))
    assert [marker.name for marker in clip.markers] == list(map(one_line, AWKWARD))
    assert [frames(marker.marked_range)[0] for marker in clip.markers] == list(range(0, 2400, 300))


@pytest.mark.parametrize(
    ("kind", "name"), [("otio", "x.otio"), ("edl", "x.edl"), ("xmeml", "x.xml"), ("fcpxml", "x.fcpxml")]
)
def test_the_spans_of_several_videos_are_strung_out(exported, kind, name):
    results = [wildlife(), wildlife(2, source="other.mp4", timecode="10:00:00:00")]
    path = exported(results, name, **{kind: {"cut": True, "suggestions": False}})
    timeline = read(path, **({"rate": 25} if kind == "edl" else {}))
    assert [(clip.name, *frames(clip.source_range)) for clip in pictures(timeline)] == [
        ("wild.mp4", 0, 900),
        ("wild.mp4", 1200, 300),
        ("other.mp4", 900_000, 150),
        ("other.mp4", 900_200, 50),
    ]
    assert timeline.duration().value == 1400


@pytest.mark.parametrize(
    ("rate", "editing"), [(15, 30), (12.5, 25), (23.976, 23.976), (29.6, 29.97), (120, 60), (None, 30)]
)
def test_any_frame_rate_gets_one_that_has_a_timecode(exported, rate, editing):
    (clip,) = pictures(read(exported(wildlife(frame_rate=rate), "x.xml")))
    assert clip.duration().rate == pytest.approx(editing, abs=0.001)
    assert clip.markers[-1].marked_range.start_time.to_seconds() == pytest.approx(48, abs=0.03)


def test_a_silent_video_gets_no_sound_track(exported, tmp_path):
    result = wildlife(path=str(clips.write_shots(tmp_path / "silent.mp4", [1], seconds=0.2)))
    assert not read(exported(result, "x.otio")).audio_tracks()
    assert re.search(r"AX +V +C", exported(result, "x.edl").read_text("utf-8"))


def test_an_edl_refuses_mixed_rates(exported):
    with pytest.raises(VidtagError, match="one frame rate"):
        exported([wildlife(), broadcast()], "x.edl")


@pytest.mark.parametrize("name", ["x.otio", "x.edl", "x.xml", "x.fcpxml"])
def test_spans_that_start_on_one_frame_share_a_marker(exported, name):
    own, suggested = {"koala": [1, 1, 0, 0], "emu": [0, 0, 0, 1]}, {"tree": [0, 1, 1, 0]}
    path = exported(made_up([0, 0.01, 2, 4, 6], own, suggested), name)
    (clip,) = pictures(read(path, **({"rate": 25} if name == "x.edl" else {})))
    assert [(m.name, frames(m.marked_range)[0]) for m in clip.markers] == [("koala, tree", 0), ("emu", 100)]
    if name == "x.otio":
        assert (clip.markers[0].color, frames(clip.markers[0].marked_range)) == ("GREEN", (0, 100))
        assert clip.markers[0].comment == "koala: Seen, 99%, until 0:02.0; tree: Suggested, 99%, until 0:04.0"
    if name == "x.fcpxml":
        keywords = [(k.get("value"), k.get("duration")) for k in ElementTree.parse(path).iter("keyword")]
        assert keywords == [("koala", "50/25s"), ("tree", "100/25s"), ("emu", "50/25s")]


def test_fcp7_links_each_picture_to_a_track_for_each_channel(exported, tmp_path):
    silent = clips.write_shots(tmp_path / "silent.mp4", [1], seconds=0.2)
    mono = clips.write_shots(tmp_path / "mono.mp4", [1], seconds=0.2, sound=0.2)
    results = [wildlife(path=str(silent)), wildlife(path=str(mono)), wildlife(path="/gone/stereo.mp4")]
    media = ElementTree.parse(exported(results, "x.xml")).find(".//sequence/media")
    tracks = {kind: media.findall(f"{kind}/track") for kind in ("video", "audio")}
    assert [[item.findtext("name") for item in track] for track in tracks["audio"]] == [
        ["mono.mp4", "stereo.mp4"],
        ["stereo.mp4"],
    ]
    for number, track in enumerate(tracks["audio"], 1):
        assert {item.findtext("sourcetrack/trackindex") for item in track} == {str(number)}
    items = list(media.iter("clipitem"))
    assert len({item.get("id") for item in items}) == len(items)
    for item in items:
        linked = []
        for link in item.iterfind("link"):
            track = tracks[link.findtext("mediatype")][int(link.findtext("trackindex")) - 1]
            linked.append(track[int(link.findtext("clipindex")) - 1])
            assert linked[-1].get("id") == link.findtext("linkclipref")
        together = [other for other in items if other.findtext("start") == item.findtext("start")]
        assert linked == (together if len(together) > 1 else [])
    assert [link.findtext("groupindex") for link in items[-1].iterfind("link")] == [None, "1", "1"]


@pytest.mark.parametrize("name", ["x.otio", "x.edl", "x.xml", "x.fcpxml"])
def test_mentions_are_markers_that_quote_their_words(exported, name):
    path = exported(talk(), name)
    (clip,) = pictures(read(path, **({"rate": 25} if name == "x.edl" else {})))
    assert frames(clip.source_range) == (0, 1500)
    assert [(m.name.partition(' "')[0], frames(m.marked_range)[0]) for m in clip.markers] == [
        ("koala", 0),
        ("koala (said), Tasmania (written)", 100),
        ("Ann Lee (said)", 1000),
        ("Ann Lee (said)", 1499),
    ]
    for words in ("this koala sleeps", "Hobart, Tasmania", "I am Ann Lee", "bye, Ann Lee"):
        assert words in path.read_text("utf-8")


def test_a_mentions_note_and_colour_give_its_kind(exported):
    (clip,) = pictures(read(exported(talk(), "x.otio", otio={"only": "said"})))
    assert [(marker.color, marker.comment) for marker in clip.markers] == [
        ("MAGENTA", 'Said, 95%: "this koala sleeps"'),
        ("MAGENTA", 'Said, 90%: "I am Ann Lee"'),
        ("MAGENTA", 'Said, 80%, at 1:04.0, after the picture ends: "bye, Ann Lee"'),
    ]
    keywords = ElementTree.parse(exported(talk(), "x.fcpxml", fcpxml={"only": "written"})).iter("keyword")
    assert [(k.get("value"), k.get("duration"), k.get("note")) for k in keywords] == [
        ("Tasmania (written)", "650/25s", "Hobart, Tasmania")
    ]


def test_a_cut_timeline_leads_in_to_what_is_said_and_stays_within_the_media(exported):
    timeline = read(exported(talk(), "x.otio", otio={"cut": True}))
    cuts = [(*frames(clip.source_range), len(clip.markers)) for clip in pictures(timeline)]
    assert cuts == [(0, 750, 2), (950, 112, 1), (1449, 51, 1)]


@pytest.mark.parametrize("name", ["x.otio", "x.edl", "x.xml", "x.fcpxml"])
def test_awkward_quotations_stay_text(exported, name):
    mentions = [Mention("written", time, time + 1, 1, text) for time, text in enumerate(AWKWARD)]
    path = exported(with_mentions(made_up([0, 60], {}), {"a": mentions}), name)
    (clip,) = pictures(read(path, **({"rate": 25} if name == "x.edl" else {})))
    assert [frames(marker.marked_range)[0] for marker in clip.markers] == list(range(0, 200, 25))
