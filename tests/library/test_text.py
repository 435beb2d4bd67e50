"""What is said and written, in the library. Speech comes from subtitle files, and writing from OCR."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import clips
from vidtag import Library, VidtagError, localize
from vidtag.library import recipes, search

SPEECH = ("Today we meet Edsger Dijkstra.", "He found the shortest path.", "His door was painted red.")


def places(found):
    return sorted((getattr(each, "kind", "seen"), each.start, each.end) for each in found)


def kinds(hits):
    return sorted((Path(hit.source).name, hit.kind) for hit in hits)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


@pytest.fixture(scope="module")
def lecture(tmp_path_factory, picture_of):
    """Red, then a slide that says "Dijkstra", then blue."""
    slide = Image.new("RGB", (640, 360), (0, 200, 0))
    ImageDraw.Draw(slide).text((150, 140), "Dijkstra", "black", ImageFont.load_default(72))
    red, blue = (np.array(Image.fromarray(picture_of(c, 1)).resize(slide.size)) for c in ("red", "blue"))
    return clips.write_shots(tmp_path_factory.mktemp("lecture") / "talk.mp4", [red, np.array(slide), blue])


@pytest.fixture
def talk(lecture, tmp_path, subtitle):
    subtitle(path := Path(shutil.copy(lecture, tmp_path)), *SPEECH)
    return path


@pytest.fixture
def talks(empty, talk):
    assert statuses(empty.index(talk, tags="Dijkstra, red")) == ["indexed"]
    return empty


@pytest.fixture
def heard(settings):
    """A library that reads only subtitles."""
    return Library(vocabulary=["red"], text_sources=["captions"], **settings)


def test_search_finds_what_localize_finds(talks, talk, settings):
    expected = {
        "Dijkstra": ["said", "written"],
        "dijkstras": ["said", "written"],
        "Djikstra": ["said", "written"],
        "shortest paths": ["said"],
        "red": ["said", "seen"],
        "longest path": [],
    }
    for words, found in expected.items():
        hits, tag = talks.search(words), localize(talk, [words], vocabulary=[], **settings)[words]
        assert sorted(hit.kind for hit in hits) == found, words
        assert places(hits) == places(tag.places)
        quoted = {(hit.text, hit.score, hit.region) for hit in hits if hit.kind != "seen"}
        assert quoted == {(mention.text, mention.score, mention.region) for mention in tag.mentions}
    stored, direct = talks.result(talk), localize(talk, "Dijkstra, red", vocabulary=[], **settings)
    assert list(stored.transcripts) == list(direct.transcripts)
    assert stored["Dijkstra"] == direct["Dijkstra"]


def test_only(talks, flags, run, tmp_path):
    def found(words, *only):
        outcome = run("search", words, "--json", *(f"--only={kind}" for kind in only), *flags)
        return sorted(hit["kind"] for hit in json.loads(outcome.stdout))

    assert found("red", "seen") == ["seen"]
    assert found("red", "said") == ["said"]
    assert found("red", "written") == []
    assert found("Dijkstra", "written") == ["written"]
    assert found("Dijkstra", "said", "written") == ["said", "written"]
    hit, quote = run("search", "Dijkstra", "--only", "said", *flags).stdout.splitlines()
    assert hit.split()[1] == "said"
    assert quote.strip().startswith('"Today we meet Edsger Dijkstra')
    assert run("search", "toaster", "--only", "said", *flags).stderr == "Nothing matches 'toaster'.\n"
    with pytest.raises(VidtagError, match="seen"):
        talks.search("red", only="heard")
    with pytest.raises(VidtagError, match="neither said nor written"):
        talks.search(picture=tmp_path / "any.png", only="said")


def test_exported_hits_hold_only_the_words_around_them(talks, flags, run, tmp_path):
    [result] = talks.as_results(talks.search("red", only="said"), "red")
    assert (result["red"].verdict, result["red"].checked) == ("mentioned", ("said",))
    page, transcript = tmp_path / "hits.html", tmp_path / "talk.txt"
    run("search", "red", "-o", page, *flags)
    assert "Edsger" not in page.read_text("utf-8") + result.to_json()
    run("search", "red", "-o", f"transcript:{transcript}", *flags)
    assert SPEECH[0] in transcript.read_text("utf-8")


@pytest.mark.parametrize("stops_early", [False, True])
def test_short_words_other_scripts_and_query_syntax(stops_early, settings, videos, subtitle, monkeypatch):
    library = Library(vocabulary=["red"], text_sources=["captions"], filters=[], **settings)
    subtitle(videos / "home/a.mp4", "Cats or dogs, said the AI.", "We wrote it in C++ near Zürich.")
    subtitle(videos / "home/b.mp4", "我是個人練習生。", "喜欢唱歌和篮球。")
    subtitle(videos / "home 2/c.mp4", "Nothing happens here.", "It has dogs.")
    library.index(videos)
    if stops_early:  # so that only the video which the full-text index puts first is scored
        ranked = search.likeliest_first
        monkeypatch.setattr(search, "likeliest_first", lambda *arguments: ranked(*arguments)[:1])
    in_a = ["AI", "C++", "zurich", '"cats or dogs"', "cats OR dogs", "cats*", "NEAR(Zürich)", "^cats"]
    expected = dict.fromkeys(in_a, "a.mp4") | dict.fromkeys(["篮球", "籃球", "练习生", "球"], "b.mp4")
    for words, name in expected.items():
        assert kinds(library.search(words, only="said")) == [(name, "said")], words
    for words in ["cats OR toasters", "letters:cats", '"', "*", "%", "_", "');--", "🎬", "x\0y"]:
        assert library.search(words, only="said") == [], words


def test_a_search_says_whose_text_it_could_not_look_through(heard, videos, subtitle, caplog, sql):
    subtitle(videos / "home/a.mp4", *SPEECH)
    heard.index(videos)

    def warning(**narrowed):
        caplog.clear()
        assert heard.search("toaster", **narrowed) == []
        return caplog.text

    assert "the speech in 2 of 3 videos and the on-screen text in 3 of 3 videos" in warning()
    assert "the speech in 2 of 3 videos, so" in warning(only="said")
    assert not warning(only="seen")
    assert not warning(only="said", categories="Pets")
    sql(heard, "update transcripts set problem = 'The sound broke off.'")
    assert "the speech in 1 of 1 video" in warning(only="said", categories="Pets")


def test_text_is_added_without_analysing_the_pictures_again(heard, talk, settings, monkeypatch):
    Library(vocabulary=["red"], text_sources=[], **settings).index(talk)
    assert heard.search("Dijkstra") == []
    monkeypatch.delattr("vidtag.video.scan.Scan")
    assert statuses(heard.index(talk)) == ["indexed"]
    assert kinds(heard.search("Dijkstra")) == [("talk.mp4", "said")]


def test_subtitles_that_are_added_edited_or_deleted_are_noticed(heard, videos, subtitle):
    def after_indexing():
        assert statuses(heard.index(video) + heard.index(video)) == ["indexed", "unchanged"]
        return [name for name in ("Dijkstra", "Lovelace") if heard.search(name)]

    video = videos / "home/a.mp4"
    assert after_indexing() == []
    subtitle(video, *SPEECH)
    assert after_indexing() == ["Dijkstra"]
    file = subtitle(video, "Today we meet Ada Lovelace.", *SPEECH[1:])
    assert after_indexing() == ["Lovelace"]
    file = file.rename(video.with_suffix(".en.srt"))
    assert after_indexing() == ["Lovelace"]
    video, file = video.rename(videos / "home/new.mp4"), file.rename(videos / "home/new.en.srt")
    assert statuses(heard.index(video)) == ["moved"]
    file.unlink()
    assert after_indexing() == []


def test_copies_do_not_undo_each_others_subtitles(heard, talk, subtitle):
    bare, other = (Path(shutil.copy(talk, talk.with_stem(name))) for name in ("bare", "other"))
    assert statuses(heard.index(bare, talk)) == ["indexed", "moved"]
    subtitle(other, "Today we meet Ada Lovelace.", *SPEECH[1:])
    assert statuses(heard.index(other)) == ["moved"]
    assert statuses(heard.index(bare, talk, other)) == ["unchanged"] * 3
    assert heard.search("Dijkstra")
    for video in (talk, other):
        video.with_suffix(".srt").unlink()
    assert "indexed" in statuses(heard.index(bare, talk, other))
    assert heard.search("Dijkstra") == []


def test_a_download_and_its_subtitled_file_are_indexed_once(settings, talk):
    options = {"playlists": {"folder": talk.parent}}
    library = Library(vocabulary=["red"], text_sources=["captions"], options=options, **settings)
    library.index("clip://talk")
    library.index(talk)
    assert statuses(library.index("clip://talk", talk)) == ["unchanged"] * 2


def test_an_unreadable_subtitle_file_does_not_fail_the_video(heard, talk, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))  # permissions would not stop a superuser

    monkeypatch.setattr(recipes, "content_hash", refuse)
    assert statuses(heard.index(talk)) == ["indexed"]


def test_removing_a_video_removes_its_text(talks, talk, videos, subtitle, sql, contents):
    def indexed(letters):
        return len(sql(talks, f"select rowid from lines_index where lines_index match '{letters}'"))

    subtitle(videos / "home/b.mp4", "Ada Lovelace wrote", "the first program.")
    talks.index(videos / "home/b.mp4")
    assert (indexed("dijkstra"), indexed("lovelace")) == (2, 1)
    talks.remove(talk)
    assert (indexed("dijkstra"), indexed("lovelace")) == (0, 1)
    assert "Dijkstra" not in str(contents(talks))


def test_a_correction_changes_only_its_own_kind(talks, talk, settings, flags, run, sql):
    def everywhere(tag):
        found = places(localize(talk, [tag], vocabulary=[], **settings)[tag].places)
        assert places(talks.search(tag)) == places(talks.result(talk)[tag].places) == found
        stored = sql(talks, f"select kind, start, end from mentions where tag = '{tag}'")
        assert sorted(stored) == [place for place in found if place[0] != "seen"]
        return found

    said, written = everywhere("Dijkstra")
    outcome = run("correct", talk, "dijkstra", "--said", "--absent", *flags)
    assert "'dijkstra' is not said in" in outcome.stdout
    assert everywhere("Dijkstra") == [written]
    run("correct", talk, "Dijkstra", 5, 6, "--written", *flags)
    assert everywhere("Dijkstra") == [written, ("written", 5, 6)]
    assert [hit.corrected for hit in talks.search("Dijkstra")] == [True, False]
    talks.correct(talk, "red", present=False)
    assert [kind for kind, *_ in everywhere("red")] == ["said"]
    talks.forget(1, 2)
    assert everywhere("Dijkstra") == [said, written]


def test_a_misheard_name_can_be_added_and_teaches_no_picture(library, videos, sql):
    library.correct(video := videos / "home/a.mp4", "Rex", 2, 4, kind="said")
    assert places(library.search("rex")) == [("said", 2, 4)]
    assert library.search("rex", only="seen") == []
    rex = library.result(video)["Rex"]
    assert (rex.verdict, rex.checked) == ("mentioned", ("said",))
    assert sql(library, "select count(*) from examples") == [(0,)]


@pytest.mark.parametrize("is_indexed", [True, False])
def test_speech_after_the_last_picture_can_be_corrected(is_indexed, heard, tmp_path, subtitle, settings):
    def mentions():
        result = localize(video, "Lovelace", vocabulary=[], text_sources=["captions"], **settings)
        return result["Lovelace"].mentions

    video = clips.write_shots(tmp_path / "short.mp4", [1], sound=8)
    subtitle(video, *SPEECH, "And so to Lovelace.")
    assert [mention.start > 6 for mention in mentions()] == [True]
    if is_indexed:
        heard.index(video)
        assert heard.as_results(heard.search("Lovelace"), "Lovelace")[0]["Lovelace"].mentions == mentions()
    heard.correct(video, "Lovelace", present=False, kind="said")
    assert mentions() == ()
    heard.correct(video, "Lovelace", 7, 8, kind="said")
    assert places(mentions()) == [("said", 7, 8)]


def test_corrections_of_mentions_are_read_from_a_file_and_listed(talks, talk, tmp_path, flags, run):
    [written] = talks.search("Dijkstra", only="written")
    rows = [
        "video,tag,start,end,verdict,kind",
        "talk.mp4,Dijkstra,0,2,wrong,Said",
        f"talk.mp4,Dijkstra,{written.start},{written.end},right,written",
        "talk.mp4,red,0,2,wrong,",
    ]
    (file := tmp_path / "marks.csv").write_text("\n".join(rows))
    for _ in range(2):
        run("correct", file, *flags)
    listed = json.loads(run("correct", "--list", "--json").stdout)
    assert [(row["kind"], row["present"]) for row in listed] == [
        ("said", False),
        ("written", True),
        ("seen", False),
    ]
    assert [(h.kind, h.text, h.corrected) for h in talks.search("Dijkstra")] == [
        ("written", "Dijkstra", True)
    ]
    file.write_text(f"{rows[0]}\ntalk.mp4,red,0,2,wrong,sung")
    assert "Write seen, said or written" in run("correct", file, *flags, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.mp4", "red", "--said", "--written"], "not both"), (["marks.csv", "--said"], "a VIDEO and a TAG")],
)
def test_bad_kinds_of_correction(arguments, message, run):
    assert message in run("correct", *arguments, status=2).stderr
