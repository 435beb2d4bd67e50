"""The `captions` text source, on generated videos and subtitle files."""

import random
import shutil
from fractions import Fraction

import av
import pytest
from av.stream import Disposition

import clips
import vidtag
from mentions import with_mentions
from results import made_up
from vidtag import Mention, Throttled, Video, VidtagError
from vidtag_plugins.exporters.subtitles import SRT_MARK, VTT_MARK
from vidtag_plugins.text_sources.captions import Captions
from vidtag_plugins.text_sources.captions.parsing import read_cues

SECONDS = 20
ENGLISH = [
    "The koala sleeps for most of the day",
    "and eats the leaves of gum trees.",
    "Wild horses run along the beach",
    "when the sun is going down.",
]
GERMAN = [
    "Der Koala schläft fast den ganzen Tag",
    "und frisst die Blätter der Bäume.",
    "Wilde Pferde laufen am Strand entlang,",
    "wenn die Sonne untergeht.",
]
ASS_HEADER = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""


def stamp(seconds, point="."):
    milliseconds = round(seconds * 1000)
    return f"00:{milliseconds // 60_000:02}:{milliseconds // 1000 % 60:02}{point}{milliseconds % 1000:03}"


def spread(texts):
    """Cues that fill the video."""
    step = SECONDS / len(texts)
    return [(number * step, (number + 1) * step, text) for number, text in enumerate(texts)]


def srt(cues):
    blocks = (f"{stamp(start, ',')} --> {stamp(end, ',')}\n{text}\n\n" for start, end, text in cues)
    return "".join(f"{number}\n{block}" for number, block in enumerate(blocks, 1))


def vtt(cues):
    blocks = (
        f"{stamp(start)} --> {stamp(end)} align:start position:0%\n{text}\n\n" for start, end, text in cues
    )
    return "WEBVTT\nKind: captions\n\n" + "".join(blocks)


def rolling(rows, timed=True, transitions=True):
    """YouTube's automatic cues for rows of (word, start) pairs."""
    cues, above = [], " "
    ends = [row[0][1] for row in rows[1:]] + [rows[-1][-1][1] + 0.4]
    for row, end in zip(rows, ends, strict=True):
        (first, start), *rest = row
        plain = " ".join(word for word, _ in row)
        marked_up = first + "".join(f"<{stamp(time)}><c> {word}</c>" for word, time in rest)
        cues.append((start, end - 0.01, f"{above}\n{marked_up if timed else plain}"))
        if transitions:
            cues.append((end - 0.01, end, f"{plain}\n "))
        above = plain
    return cues


def not_called():
    pytest.fail("The language was known without listening.")


def read(path, heard=not_called, options=None, **facts):
    listen = heard if callable(heard) else lambda: heard
    return Captions(**options or {}).read(Video(str(path), path, **facts), listen)


def said(path, *arguments, **keywords):
    text = read(path, *arguments, **keywords)
    return text and [line.text for line in text.lines]


def beside(video, ending, content):
    """Write a subtitle file. A list of texts is written as SRT."""
    path = video.with_name(video.stem + ending)
    path.write_text(content if isinstance(content, str) else srt(spread(content)), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "footage.mp4"
    return clips.write_video(path, clips.still(clips.flat(90), SECONDS, 1), rate=1, sound=SECONDS)


@pytest.fixture
def video(footage, tmp_path):
    return shutil.copyfile(footage, tmp_path / "Zoo v1.2 [a-B_c].mp4")


@pytest.fixture
def with_tracks(footage, tmp_path):
    """Writes a video with subtitle tracks, each a dict of `texts`, and `codec`, `disposition` or metadata."""

    def write(name, *tracks, sound="und", offset=0):
        with av.open(footage) as source, av.open(tmp_path / name, "w") as output:
            copies = {stream.index: output.add_stream_from_template(stream) for stream in source.streams}
            output.streams.audio[0].metadata["language"] = sound
            subtitles = [packet for track in tracks for packet in subtitle_packets(output, offset, **track)]
            for packet in source.demux():
                if packet.size and packet.pts >= 0:
                    packet.pts += int(offset / packet.time_base)
                    packet.dts += int(offset / packet.time_base)
                    packet.stream = copies[packet.stream.index]
                    output.mux(packet)
            output.mux(subtitles)
        return tmp_path / name

    return write


def subtitle_packets(output, offset, texts, codec="subrip", disposition=None, **metadata):
    stream = output.add_mux_stream(codec)
    stream.time_base = Fraction(1, 1000)
    stream.metadata.update(metadata)
    if disposition:
        stream.disposition = disposition
    for number, (start, end, text) in enumerate(spread(texts)):
        data = text if isinstance(text, bytes) else text.encode()
        if codec == "mov_text":
            data = len(data).to_bytes(2) + data
        if codec == "ass":
            data = b"%d,0,Default,,0,0,0,,%s" % (number, data)
        packet = av.Packet(data)
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts = packet.dts = round((start + offset) * 1000)
        packet.duration = round((end - start) * 1000)
        yield packet


@pytest.mark.parametrize(
    "ending",
    [".srt", ".en.vtt", ".en-US.srt", ".en-orig.vtt", ".ENG.SRT", ".en-ca.srt", ".en.sdh.srt", ".mp4.srt"],
)
def test_a_file_beside_the_video_is_read(video, ending):
    path = beside(video, ending, ENGLISH)
    text = read(video, language="en-GB")
    assert [(line.start, line.end, line.text) for line in text.lines] == spread(ENGLISH)
    assert text.language == "en"
    assert Captions().files(Video("", video)) == [path]


@pytest.mark.parametrize(
    "ending",
    [".part2.srt", ".part2.en.srt", "2.srt", ".en.forced.srt", ".en-de.vtt", ".live_chat.srt", ".en.txt"],
)
def test_other_files_are_left_alone(video, ending):
    beside(video, ending, ENGLISH)
    assert read(video) is None
    assert Captions().files(Video("", video)) == []


def test_a_file_named_after_another_video_is_left_alone(video):
    beside(video, ".en.srt", ENGLISH)
    beside(video, ".en.mkv", "")
    assert read(video, language="en") is None


@pytest.mark.parametrize(
    ("label", "spoken"),
    [("zh-Hans", "cmn"), ("iw", "he"), ("nb", "nor"), ("ger", "de-DE"), ("pt-br", "por"), ("ko-kr", "ko")],
)
def test_codes_are_compared_by_language(video, label, spoken):
    beside(video, f".{label}.srt", ENGLISH)
    assert said(video, language=spoken) == ENGLISH


def test_listening_chooses_among_languages(video):
    beside(video, ".en.srt", ENGLISH)
    beside(video, ".de.srt", GERMAN)
    assert said(video, "de") == GERMAN
    assert said(video, "fr") is None
    assert said(video, None) is None
    assert said(video, options={"language": "en"}, language="de") == ENGLISH


def test_an_original_track_names_the_spoken_language(video):
    beside(video, ".en.vtt", ENGLISH)
    beside(video, ".de-orig.vtt", GERMAN)
    assert said(video) == GERMAN


def test_an_unlabelled_translation_is_known_by_its_text(video):
    beside(video, ".srt", ENGLISH)
    assert said(video, language="de") is None
    assert said(video, "de") is None
    assert said(video, "en") == ENGLISH
    assert read(video, None).language == "en"


def test_the_uploaders_captions_come_before_automatic_ones(video):
    rows = [[("one", time), ("two", time + 1)] for time in range(0, SECONDS, 2)]
    beside(video, ".en-orig.vtt", vtt(rolling(rows)))
    beside(video, ".en.srt", ENGLISH)
    assert said(video) == ENGLISH


@pytest.mark.parametrize(
    "content",
    [
        "",
        "WEBVTT\n",
        ["[Music]"] * 8,
        ["Subtitles by the Amara.org community"],
        ["My holiday"],
        srt([(1, 3, "Where is the station?")]),
        [f"FrameCnt: {n}, DiffTime: 33ms\n2024-05-01 10:00:{n:02}.123 [iso: 100]" for n in range(20)],
    ],
)
def test_a_file_without_the_speech_is_no_answer(video, content):
    beside(video, ".en.srt", content)
    assert read(video) is None


def test_captions_that_stop_halfway_are_no_answer(tmp_path):
    path = clips.write_video(tmp_path / "long.mp4", [clips.flat(90)] * 30, rate=Fraction(1, 10))
    beside(path, ".en.srt", srt([(time, time + 5, f"{ENGLISH[0]}.") for time in range(0, 180, 5)]))
    assert read(path, language="en") is None
    assert read(path, language="en", options={"min_coverage": 0})


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('{\\an8}<i>Fish</i> &amp; <font color="red">chips</font>', "Fish & chips"),
        ("<v Ann Lee>Hello<br>there</v>", "Hello there"),
        ("- NARRATOR: Look.\n- [door slams] (sighs) Where?", "Look. Where?"),
        (">> MAN 2: ♪ Row your boat ♪", "Row your boat"),
        ("I know (laughs) the koala (a marsupial) well", "I know the koala (a marsupial) well"),
        ("Set a[i] to f(x) in vector<int> if x < y", "Set a[i] to f(x) in vector<int> if x < y"),
        ("Star Wars: A New Hope at 10:30", "Star Wars: A New Hope at 10:30"),
        ("（笑）<ruby>東京<rt>とうきょう</rt></ruby>タ\nワー", "東京タワー"),
        ("1984", "1984"),
    ],
)
def test_only_what_is_said_remains(video, written, spoken):
    beside(video, ".en.srt", [written, *ENGLISH])
    assert said(video, language="en") == [spoken, *ENGLISH]


def test_a_name_that_recurs_before_a_colon_is_a_speaker(video):
    beside(video, ".en.srt", [f"Ann Lee: {text}." for text in ENGLISH])
    assert said(video, language="en") == [f"{text}." for text in ENGLISH]


def test_webvtt_comments_and_cue_names_are_not_speech(video):
    blocks = [
        f"NOTE a\nb\n\ncue {n}\n00:{5 * n:02}.000 --> 00:{5 * n + 5:02}.000\n{t}"
        for n, t in enumerate(ENGLISH)
    ]
    beside(video, ".en.vtt", "\n\n".join(["WEBVTT", "STYLE\n::cue { color: red }", *blocks]))
    assert said(video, language="en") == ENGLISH


def test_ass_drawings_signs_comments_and_layers_are_left_out(video):
    events = [
        r"Dialogue: 0,0:00:00.00,0:00:09.00,Default,Ann,0,0,0,,{\i1}The koala,{note}\Nasleep\hin its tree",
        r"Dialogue: 1,0:00:00.00,0:00:09.00,Default,Ann,0,0,0,,{\blur2}The koala,\Nasleep\hin its tree",
        r"Dialogue: 0,0:00:01.00,0:00:09.00,Default,,0,0,0,,{\p1}m 0 0 l 100 0 100 100{\p0}",
        r"Dialogue: 0,0:00:02.00,0:00:09.00,Sign-Top,,0,0,0,,Zoo entrance",
        r"Comment: 0,0:00:03.00,0:00:09.00,Default,,0,0,0,,Check this",
        r"Dialogue: 0,0:00:10.00,0:00:19.00,Default,,0,0,0,,Wild horses run along the beach",
    ]
    beside(video, ".en.ass", ASS_HEADER + "\n".join(events))
    assert said(video, language="en") == ["The koala, asleep in its tree", ENGLISH[2]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (srt(spread(GERMAN)).encode("cp1252"), "is not UTF-8"),
        (b"<html>Not found</html>", "holds no SRT, WebVTT or ASS"),
        (b"1\n00:00:0x,000 --> 00:00:02,000\nHallo", "Line 2 of"),
        (ASS_HEADER.encode() + b"Dialogue: 0,soon,later,Default,,0,0,0,,Hallo", "is not valid ASS"),
    ],
)
def test_a_bad_file_is_an_error_only_if_it_was_needed(video, content, cause):
    beside(video, ".de.srt", "").write_bytes(content)
    with pytest.raises(VidtagError, match=cause) as error:
        read(video, language="de")
    assert "\n" not in str(error.value)
    assert read(video, language="en") is None
    beside(video, ".de.vtt", GERMAN)
    assert said(video, language="de") == GERMAN


@pytest.mark.parametrize("seed", range(25))
def test_rolling_captions_give_each_word_once(video, seed):
    chance = random.Random(seed)
    vocabulary = ["no", "koala", "très", "we'll"][: chance.randint(1, 4)]  # so few that rows repeat
    rows, time = [], 0.0
    while time < SECONDS - 3:
        rows.append([])
        for _ in range(chance.randint(1, 5)):
            rows[-1].append((chance.choice(vocabulary), time))
            time = round(time + chance.uniform(0.1, 0.55), 3)
    words = [word for row in rows for word in row]
    transitions = chance.random() < 0.7

    path = beside(video, ".en.vtt", vtt(rolling(rows, transitions=transitions)))
    lines = read(video, language="en").lines
    assert [(word.text, word.start) for line in lines for word in line.words] == [
        (f" {w}", t) for w, t in words
    ]
    assert all(line.start <= word.start < word.end <= line.end for line in lines for word in line.words)

    path.unlink()
    beside(video, ".en.srt", srt(rolling(rows, timed=False, transitions=transitions)))
    assert " ".join(said(video, language="en")).split() == [word for word, _ in words]


def test_word_times_survive_descriptions_and_scripts_without_spaces(video):
    first = "&gt;&gt; oh<00:00:01.000><c> [&nbsp;__&nbsp;]</c><00:00:02.000><c> look</c>"
    beside(video, ".en.vtt", vtt([(0, 9, first), (10, 19, "東京<00:00:11.000><c>タワー</c>")]))
    words = [word for line in read(video, language="en").lines for word in line.words]
    assert [(word.text, word.start, word.end) for word in words] == [
        (" oh", 0, 1),
        (" look", 2, 3.5),
        ("東京", 10, 11),
        ("タワー", 11, 12.5),
    ]


def test_a_line_that_is_said_again_is_not_taken_for_rolling(video):
    texts = ["Go away!", "Go away!", "Go away!", *ENGLISH]
    beside(video, ".en.srt", texts)
    assert said(video, language="en") == texts


@pytest.mark.parametrize("ending", [".srt", ".en.vtt"])
def test_vidtags_own_subtitles_are_not_speech(video, ending):
    path = video.with_name(video.stem + ending)
    sentences = {text: [float(shot == n) for shot in range(4)] for n, text in enumerate(ENGLISH)}
    vidtag.export(made_up([0, 5, 10, 15, 20], sentences), path)
    assert read(video, language="en") is None

    own = {"Ayers Rock": [1, 1, 0, 0], "Ann Lee": [0, 1, 1, 1]}
    vidtag.export(made_up([0, 5, 10, 15, 20], own, {"tree": [0, 0, 0, 1]}), path)
    unmarked = path.read_text("utf-8").replace(SRT_MARK, "").replace(VTT_MARK, "")
    path.write_text(unmarked, encoding="utf-8")
    assert read(video, language="en") is None
    assert read(video, language="en", tags=tuple(own)) is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_subtitles_that_name_mentions_are_not_speech_even_without_their_mark(video, newline):
    path = video.with_suffix(".srt")
    mentions = {
        "how to walk around Ayers Rock": [Mention("written", 0, 12, 1), Mention("said", 3, 4, 1)],
        "Ann Lee": [Mention("said", 12, 19, 1)],
    }
    vidtag.export(with_mentions(made_up([0, 5, 20], {"tree": [1, 0]}), mentions), path)
    text = path.read_text("utf-8")
    path.write_text(text, encoding="utf-8", newline=newline)
    assert read_cues(path) == []
    path.write_text(text.replace(SRT_MARK, ""), encoding="utf-8", newline=newline)
    assert len(read_cues(path)) == 4
    assert read(video, language="en") is None


def test_a_space_after_the_times_is_not_vidtags_mark(video):
    beside(video, ".srt", srt(spread(ENGLISH)).replace(",000\n", ",000 \n"))
    assert said(video, language="en") == ENGLISH


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "mov_text"), ("a.mkv", "subrip"), ("a.mkv", "ass"), ("a.mkv", "webvtt")]
)
def test_the_track_in_the_sounds_language_is_read_on_the_players_clock(with_tracks, name, codec):
    english = {"texts": ENGLISH, "codec": codec, "language": "eng"}
    german = {"texts": GERMAN, "codec": codec, "language": "ger"}
    path = with_tracks(name, english, german, sound="deu", offset=100 if name.endswith("mkv") else 0)
    assert [(line.start, line.end, line.text) for line in read(path).lines] == spread(GERMAN)


@pytest.mark.parametrize(
    "details", [{"disposition": Disposition.forced}, {"title": "Signs & Songs"}, {"codec": "dvd_subtitle"}]
)
def test_forced_signs_and_picture_tracks_are_no_answer(with_tracks, details):
    assert read(with_tracks("a.mkv", {"texts": ENGLISH, "language": "eng", **details}, sound="eng")) is None


def test_listening_settles_a_conflict_between_the_tags(with_tracks):
    tracks = {"texts": ENGLISH, "language": "eng"}, {"texts": GERMAN, "language": "ger"}
    path = with_tracks("a.mkv", *tracks, sound="eng")
    assert said(path, "en", language="de") == ENGLISH
    assert said(path, None, language="de") == GERMAN


def test_an_english_sound_tag_is_checked_before_it_refuses_all_captions(with_tracks):
    path = with_tracks("a.mkv", {"texts": GERMAN, "language": "ger"}, sound="eng")
    assert said(path, "de") == GERMAN
    assert said(path, "en") is None
    assert said(path, language="en") is None


def test_a_damaged_track_is_named(with_tracks):
    path = with_tracks("a.mkv", {"texts": [text.encode("cp1252") for text in GERMAN], "language": "ger"})
    with pytest.raises(VidtagError, match=r"Subtitle track 2 of .* is damaged"):
        read(path)


def test_a_failed_download_is_raised_only_if_nothing_else_serves(video):
    def banned():
        raise Throttled("Try again in an hour.")

    with pytest.raises(Throttled):
        read(video, language="en", fetch_captions=banned)
    beside(video, ".en.srt", ENGLISH)
    assert said(video, language="en", fetch_captions=banned) == ENGLISH


@pytest.mark.parametrize("options", [{"language": "German"}, {"min_coverage": 2}])
def test_wrong_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Captions(**options)
