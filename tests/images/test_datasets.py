import numpy as np
import pytest

from vidtag import VidtagError, images
from vidtag.images.photo_dataset import read_photo_dataset

COLOURS = ("red", "green", "blue")
USERS_MACRO_F = 14 / 18


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())


@pytest.fixture
def mirflickr(tmp_path, swatches, paint):
    root = tmp_path / "set"
    for number, (colour, tags) in enumerate(swatches, start=1):
        paint(root / f"mirflickr/im{number}.jpg", colour, number)
        write(root / f"mirflickr/meta/tags/tags{number}.txt", tags)
    for concept in COLOURS:
        numbers = [number for number, (colour, _) in enumerate(swatches, start=1) if colour == concept]
        write(root / f"annotations/{concept}.txt", numbers)
        write(root / f"annotations/{concept}_r1.txt", numbers[:1])
    write(root / "annotations/sky.txt", [3])
    write(root / "annotations/plant_life.txt", [2, 25_000])
    write(root / "annotations/README.txt", ["These are the annotations."])
    write(root / "mirflickr/meta/license/license1.txt", ["Picture id : 7", "Owner id : 12@N00"])
    return root


@pytest.fixture
def nus_wide(tmp_path, swatches):
    root, random = tmp_path / "set", np.random.default_rng(0)
    write(
        root / "NUS_WID_Tags/All_Tags.txt", [f"{n}      {' '.join(t)} " for n, (_, t) in enumerate(swatches)]
    )
    write(root / "ImageList/Imagelist.txt", [f"{colour}\\{n}.jpg" for n, (colour, _) in enumerate(swatches)])
    for concept in COLOURS:
        write(root / f"Groundtruth/AllLabels/Labels_{concept}.txt", [int(c == concept) for c, _ in swatches])
    for name in ("CM55", "WT", "EDH"):
        vectors = [np.eye(3)[COLOURS.index(colour)] + random.normal(0, 0.02, 3) for colour, _ in swatches]
        lines = [" ".join(map(str, vector)) + " " for vector in vectors]
        write(root / f"NUS_WID_Low_Level_Features/Low_Level_Features/Normalized_{name}.dat", lines)
    return root


@pytest.mark.parametrize("inside", ["", "mirflickr"])
def test_mirflickr_is_read_without_the_stricter_lists(mirflickr, inside):
    dataset = read_photo_dataset(mirflickr / inside)
    labels = [dataset.labels[photo.id] for photo in dataset.photos[:3]]
    assert labels == [["red"], ["green", "plant life"], ["blue", "sky"]]
    assert dataset.photos[9].tags == ("red", "xqzt")
    assert [photo.owner for photo in dataset.photos[:2]] == ["12@N00", None]


def test_only_concepts_that_users_typed_are_scored(mirflickr):
    comparison = images.evaluate(mirflickr, features="colour-moments", refiner="user-tags")
    assert sorted(comparison.concepts) == sorted(COLOURS)
    assert comparison.outcomes[0].figures["macro_f"] == pytest.approx(USERS_MACRO_F)


def test_nus_wide_without_pictures_uses_its_feature_files(nus_wide):
    comparison = images.evaluate(
        nus_wide, refiners=["user-tags", "tagrel"], options={"tagrel": {"k": 9}}, keep=1
    )
    assert [o.figures["macro_f"] for o in comparison.outcomes] == pytest.approx([USERS_MACRO_F, 1])
    assert read_photo_dataset(nus_wide).train_share == 2 / 3
    with pytest.raises(VidtagError, match=r"has no pictures.*colour-moments"):
        images.evaluate(nus_wide, features="gist", refiner="tagrel")


def test_nus_wide_with_some_of_its_pictures(nus_wide, swatches, paint):
    for row, (colour, _) in list(enumerate(swatches))[9:]:
        paint(nus_wide / f"Flickr/{colour}/{row}.jpg", colour, row)
    comparison = images.evaluate(nus_wide, features="edge-histogram", refiner="user-tags")
    assert (comparison.photos, comparison.outcomes[0].figures["macro_f"]) == (21, 1)


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("Labels_red.txt", [0, 1], "has 2 lines for 30 photos"),
        ("Labels_red.txt", ["yes"] * 30, "not a whole number"),
        ("Labels_red.txt", [], "not a whole number"),
        ("Normalized_WT.dat", ["1 2"], "has 1 lines for 30 photos"),
        ("Normalized_WT.dat", ["1 nan"] * 30, "not a table of finite numbers"),
        ("Normalized_WT.dat", ["1 2", "3"], "not a table of finite numbers"),
    ],
)
def test_a_damaged_file_is_named(nus_wide, name, lines, message):
    write(next(nus_wide.rglob(name)), lines)
    with pytest.raises(VidtagError, match=f"{name}.*{message}"):
        images.evaluate(nus_wide)


def test_photos_missing_from_either_table_are_untagged_or_unlabelled(folder, write_table):
    write_table(folder / "tags.csv", [("red0.png", "red"), ("red1.png", "red")])
    write_table(folder / "truth.csv", [("red1.png", "red"), ("blue0.png", "")])
    dataset = read_photo_dataset(folder)
    assert [(photo.title, photo.tags, dataset.labels.get(photo.id)) for photo in dataset.photos] == [
        ("red0.png", ("red",), None),
        ("red1.png", ("red",), ("red",)),
        ("blue0.png", (), ()),
    ]


def test_other_folders_are_refused(folder, tmp_path_factory):
    with pytest.raises(VidtagError, match="is not a data set"):
        read_photo_dataset(tmp_path_factory.mktemp("empty"))
    (folder / "truth.csv").unlink()
    with pytest.raises(VidtagError, match=r"has no truth\.csv"):
        read_photo_dataset(folder)
