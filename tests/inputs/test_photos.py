import warnings

import numpy as np
import pytest
from PIL import Image

from vidtag import VidtagError, load_image, read_photo_folder


@pytest.mark.parametrize(
    ("name", "picture", "colour"),
    [
        ("grey.png", Image.new("L", (8, 8), 100), (100, 100, 100)),
        ("deep.png", Image.new("I;16", (8, 8), 100 * 256), (100, 100, 100)),
        ("print.jpg", Image.new("CMYK", (8, 8), (0, 255, 255, 0)), (255, 0, 0)),
        ("clear.png", Image.new("RGBA", (8, 8), (0, 0, 0, 0)), (255, 255, 255)),
    ],
)
def test_every_colour_mode_becomes_rgb(tmp_path, name, picture, colour):
    picture.save(tmp_path / name)
    assert load_image(tmp_path / name)[4, 4] == pytest.approx(colour, abs=3)


def test_exif_rotation_is_applied(tmp_path):
    pixels = np.zeros((20, 40, 3), np.uint8)
    pixels[:, :20] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / "a.jpg", exif=exif)
    upright = load_image(tmp_path / "a.jpg")
    assert upright.shape == (40, 20, 3)
    assert upright[5, 10, 0] > 200 > upright[35, 10, 0]


def test_a_damaged_photo_is_named(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff" + bytes(50))
    with pytest.raises(VidtagError, match=r"a\.jpg cannot be read"):
        load_image(tmp_path / "a.jpg")


def test_a_folder_listed_on_another_system(tmp_path, caplog):
    (tmp_path / "trip").mkdir()
    (tmp_path / "trip" / "Cafe\u0301.JPG").touch()
    rows = ["file;tags;owner", "trip\\café.jpg;sea, Sky;ann", "gone.jpg;sea;", "trip\\café.jpg;sky, cup;"]
    (tmp_path / "Tags.CSV").write_text("\n".join(rows), encoding="utf-8")
    (photo,) = read_photo_folder(tmp_path)
    assert (photo.tags, photo.owner) == (("sea", "Sky", "cup"), "ann")
    assert "gone.jpg" in caplog.text


def test_an_owner_that_may_be_a_second_tag_is_pointed_out(tmp_path, caplog):
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "tags.csv").write_text("file,tags,owner\na.jpg,sea,sky\nb.jpg,sky\n", encoding="utf-8")
    read_photo_folder(tmp_path)
    assert "'sky' both as an owner and as a tag" in caplog.text


def test_a_photo_past_the_limit_is_refused_from_its_header(tmp_path):
    for side, name in ((13_000, "large.bmp"), (30_000, "huge.bmp")):
        Image.new("1", (1, 1)).save(path := tmp_path / name)
        header = bytearray(path.read_bytes())
        header[18:26] = side.to_bytes(4, "little") * 2
        path.write_bytes(header)
        with pytest.raises(VidtagError, match="150,000,000"), warnings.catch_warnings(action="ignore"):
            load_image(path)
