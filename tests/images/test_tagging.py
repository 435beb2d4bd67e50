import csv
import json

import pytest

from vidtag import images


def tags_of(photo, action):
    return [entry["tag"] for entry in photo[action]]


@pytest.fixture
def refine(run, folder, by_colour):
    def invoke(*arguments, **keywords):
        return run("images", "refine", folder, *by_colour, "--refiner", "tagrel", *arguments, **keywords)

    return invoke


def test_refine_keeps_drops_and_adds_without_touching_the_folder(refine, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    photos = {photo["file"]: photo for photo in json.loads(refine("--json").stdout)["photos"]}
    assert [tags_of(photos["red2.png"], action) for action in ("keep", "drop", "add")] == [
        [],
        ["green"],
        ["red"],
    ]
    assert tags_of(photos["blue0.png"], "add") == ["blue"]
    assert tags_of(photos["green5.png"], "keep") == ["green"]
    assert photos["green5.png"]["filtered"] == {"xqzt": "not in WordNet"}
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_terminal_and_the_sheet_say_the_same(refine, tmp_path):
    listing = refine().stdout.split("\n\n")[6].split()
    refine("-o", tmp_path / "refined.csv")
    with (tmp_path / "refined.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == "red2.png"]
    assert [(row["action"], row["tag"]) for row in rows] == [("drop", "green"), ("add", "red")]
    words = [word for row in rows for word in (row["action"], row["tag"], f"{float(row['score']):.2f}")]
    assert listing == ["red2.png", *words]


def test_the_users_table_is_never_the_output(refine, folder):
    assert "never overwrites" in refine("-o", folder / "tags.csv", status=1).stderr
    assert "Choose from: .csv, .html, .json" in refine("-o", folder / "tags.xlsx", status=1).stderr


def test_a_named_format_can_be_printed_but_replaces_no_input(refine, tmp_path):
    assert refine("-o", "json:-").stdout.splitlines() == refine("--json").stdout.splitlines()
    assert "would both print" in refine("--json", "-o", "csv:-", status=2).stderr
    assert "Did you mean 'json'" in refine("-o", "jsonn:-", status=1).stderr
    (config := tmp_path / "config.toml").touch()
    assert "never overwrites" in refine("--config", config, "-o", f"csv:{config}", status=1).stderr


def test_a_corrupt_photo_is_reported_and_skipped(refine, folder):
    (folder / "red0.png").write_bytes(b"not a picture")
    outcome = refine("--json")
    document = json.loads(outcome.stdout)
    assert (document["skipped"], len(document["photos"])) == (["red0.png"], 29)
    assert "red0.png cannot be read" in outcome.stderr


def test_thresholds_and_a_closed_vocabulary_limit_the_verdicts(refine, tmp_path):
    (tmp_path / "words.txt").write_text("blue\n")
    arguments = ["--vocabulary", tmp_path / "words.txt", "--threshold", 99, "--suggestion-threshold", 1]
    photos = json.loads(refine("--json", *arguments).stdout)["photos"]
    assert not any(photo["keep"] for photo in photos)
    assert {tag for photo in photos for tag in tags_of(photo, "add")} == {"blue"}


def test_scoring_in_parts_changes_nothing(folder, monkeypatch):
    settings = {"features": "colour-moments", "refiner": "tagrel", "filters": "rules"}
    whole = images.refine(folder, **settings)
    monkeypatch.setattr("vidtag.images.tagging.PHOTOS_AT_ONCE", 7)
    assert images.refine(folder, **settings) == whole


def test_recommend_learns_from_a_folder_and_caches_the_fit(run, folder, by_colour, paint, vidtag_home):
    new = [paint(folder.parent / f"{colour}.jpg", colour, seed=99) for colour in ("blue", "red")]
    arguments = ["images", "recommend", *new, "--photos", folder, *by_colour, "--refiner", "ridge", "--json"]
    first = run(*arguments).stdout
    assert [tags_of(photo, "add")[0] for photo in json.loads(first)["photos"]] == ["blue", "red"]
    assert [path.suffix for path in (vidtag_home / "cache" / "fitted").iterdir()] == [".npz"]
    assert run(*arguments).stdout == first


def test_given_tags_are_not_recommended_again(folder, paint):
    settings = {"photos": folder, "features": "colour-moments", "refiner": "ridge", "filters": "wordnet"}
    [photo] = images.recommend(paint(folder.parent / "new.jpg", "red"), "#RED", count=1, **settings).photos
    assert [tag.tag for tag in photo.keep] == ["RED"]
    assert [tag.tag for tag in photo.add] in (["green"], ["blue"])


def test_recommend_says_what_a_refiner_lacks(run, folder, by_colour):
    outcome = run("images", "recommend", folder / "red0.png", *by_colour, "--refiner", "tagrel", status=1)
    assert "needs tagged photos" in outcome.stderr
