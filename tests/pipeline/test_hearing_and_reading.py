"""Whole runs with the real models: what is said and written, and what happens when it cannot be had."""

import shutil

import av
import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image, ImageDraw, ImageFont

import clips
import vidtag
from vidtag import Localizer, Result, VidtagError
from vidtag.support.files import home
from vidtag_plugins.text_sources.ocr import Ocr
from vidtag_plugins.text_sources.whisper.source import Whisper

TAGS = "rocket, Summer Palace, Hubble, Neil Armstrong, polar bear, inspiration, 2019"
NAMES = "Hubble, Neil Armstrong"


def verdicts(result):
    return {tag.tag: tag.verdict for tag in result.tags if tag.origin == "video"}


@pytest.fixture(scope="module")
def result(narrated_sample):
    return vidtag.localize(narrated_sample, TAGS)


@pytest.fixture
def copy(narrated_sample, tmp_path):
    return shutil.copy(narrated_sample, tmp_path / "talk.mp4")


@pytest.fixture
def without_whisper(result, tmp_path, monkeypatch):
    """The speech model is not on disk, and cannot be downloaded. `result` has fetched the other model."""
    (models := tmp_path / "models").mkdir()
    for folder in home("models").iterdir():
        if "whisper" not in folder.name:
            (models / folder.name).symlink_to(folder)
    monkeypatch.setenv("VIDTAG_MODELS", str(models))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


def test_each_tag_gets_the_verdict_of_its_evidence(result):
    assert verdicts(result) == {
        "rocket": "seen",
        "Summer Palace": "seen",
        "Hubble": "mentioned",
        "Neil Armstrong": "not-seen",
        "polar bear": "not-seen",
        "inspiration": "filtered",
        "2019": "filtered",
    }
    assert result["Neil Armstrong"].checked == ("said", "written")
    assert result["polar bear"].checked == ("seen", "said", "written")
    assert result.lacking == ()


def test_mentions_have_their_time_and_words(result):
    (said,) = result["Hubble"].mentions
    assert (said.kind, said.start) == ("said", pytest.approx(22.1, abs=0.5))
    assert "the hubble telescope" in said.text.lower()
    (written,) = result["Summer Palace"].mentions
    assert (written.kind, written.text) == ("written", "Summer Palace, Beijing")
    assert (written.start, written.end) == pytest.approx((4, 8), abs=0.5)
    assert written.region[1] > 0.5


def test_a_saved_result_keeps_its_mentions(result):
    assert Result.from_json(result.to_json()).tags == result.tags


def test_a_second_run_neither_listens_nor_reads(narrated_sample, monkeypatch):
    first = vidtag.localize(narrated_sample, TAGS)
    for source in (Whisper, Ocr):
        monkeypatch.setattr(source, "read", lambda *_: pytest.fail("a text source ran again"))
    assert vidtag.localize(narrated_sample, TAGS).tags == first.tags


def test_pictures_alone_do_not_deny_a_name(narrated_sample):
    result = vidtag.localize(narrated_sample, f"{NAMES}, polar bear", text_sources="")
    assert verdicts(result) == {"Hubble": "filtered", "Neil Armstrong": "filtered", "polar bear": "not-seen"}
    assert result["polar bear"].checked == ("seen",)


def test_a_video_without_sound_counts_as_heard(sample):
    assert verdicts(vidtag.localize(sample, "Neil Armstrong")) == {"Neil Armstrong": "not-seen"}


def test_without_the_speech_model_the_run_finishes_and_denies_no_name(narrated_sample, without_whisper):
    result = vidtag.localize(narrated_sample, f"{NAMES}, rocket")
    assert verdicts(result) == {"Hubble": "filtered", "Neil Armstrong": "filtered", "rocket": "seen"}
    assert result.lacking == ("whisper",)
    assert len(result.notices) == 1


def test_captions_beside_the_video_stand_in_for_listening_and_edits_to_them_count(copy, without_whisper):
    localizer = Localizer()
    for name, other in [("Neil Armstrong", "Hubble"), ("Hubble", "Neil Armstrong")]:
        cue = f"1\n00:00:01,000 --> 00:00:23,000\nAll of this was photographed by {name}.\n"
        copy.with_suffix(".en.srt").write_text(cue, encoding="utf-8")
        result = localizer.localize(copy, NAMES)
        assert verdicts(result) == {name: "mentioned", other: "not-seen"}
        assert result.lacking == ()


def test_a_bad_subtitle_file_is_named_and_the_speech_is_heard(copy):
    copy.with_suffix(".srt").write_bytes(bytes(range(256)))
    result = vidtag.localize(copy, NAMES, text_sources="captions,whisper")
    assert verdicts(result) == {"Hubble": "mentioned", "Neil Armstrong": "not-seen"}
    assert any("talk.srt" in notice for notice in result.notices)


def test_speech_that_outlasts_the_picture_is_heard_and_shown(run, narrated_sample, tmp_path):
    path = tmp_path / "short picture.mkv"
    with av.open(str(narrated_sample)) as source, av.open(str(path), "w") as target:
        copies = {stream: target.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            if packet.dts is not None and (
                packet.stream.type == "audio" or packet.dts * packet.time_base < 3
            ):
                packet.stream = copies[packet.stream]
                target.mux(packet)
    assert "said 0:22" in run("localize", path, "--tags", "Hubble").stdout


def test_a_printed_word_is_written_and_not_seen(tmp_path):
    slide = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(slide).text((320, 180), "koala", "black", ImageFont.load_default(120), anchor="mm")
    path = clips.write_shots(tmp_path / "slide.mp4", [np.asarray(slide), clips.scene(1, slide.size)])
    assert verdicts(vidtag.localize(path, "koala", text_sources="")) == {"koala": "seen"}
    koala = vidtag.localize(path, "koala")["koala"]
    assert (koala.verdict, [mention.kind for mention in koala.mentions]) == ("mentioned", ["written"])


def test_a_printed_word_is_not_suggested_as_seen_at_any_threshold(tmp_path):
    slide = Image.new("RGB", (640, 360), "white")
    ImageDraw.Draw(slide).text((320, 180), "koala", "black", ImageFont.load_default(120), anchor="mm")
    path = clips.write_shots(tmp_path / "slide.mp4", [np.asarray(slide), clips.scene(1, slide.size)])

    def is_seen(**settings):
        result = vidtag.localize(path, [], vocabulary=["koala"], suggestion_threshold=0.9999, **settings)
        return any(tag.spans for tag in vidtag.at_threshold(result, 0.4, 0.3).tags)

    assert is_seen(text_sources="")
    assert not is_seen()


def test_a_label_does_not_hide_the_thing_that_it_names(sample, tmp_path):
    with av.open(str(sample)) as container:
        cat = next(container.decode(video=0)).to_image()
    ImageDraw.Draw(cat).text(
        (20, 20), "My cat", "white", ImageFont.load_default(36), stroke_width=2, stroke_fill=0
    )
    tag = vidtag.localize(clips.write_shots(tmp_path / "cat.mp4", [np.asarray(cat)]), "cat")["cat"]
    assert (tag.verdict, [mention.kind for mention in tag.mentions]) == ("seen", ["written"])


def test_a_failure_in_the_pictures_stops_a_text_source_that_is_still_at_work(plugin_file, tmp_path):
    endless = """
        import time
        class Mine:
            kind = "said"
            def read(self, video, spoken_language):
                with vidtag.progress("Listening") as advance:
                    for _ in range(3000):
                        time.sleep(0.01)
                        advance(1)
                video.path.with_name("finished").touch()
    """
    path = clips.write_audio(tmp_path / "sound.mp4")
    with pytest.raises(VidtagError, match="no video"):
        vidtag.localize(path, "cat", plugins=[plugin_file(endless, "text_sources")], text_sources="mine")
    assert not (tmp_path / "finished").exists()
