import pytest
from PIL import Image

import clips
from vidtag import localize


@pytest.mark.parametrize(
    ("colours", "woman", "spans"),
    [
        (["yellow"] * 4, None, [(2, 4)]),
        (["yellow"] * 4, "yellow", []),
        (["yellow"] * 3 + ["blue"], "yellow", []),  # nor does what is left of a person's photos
        (["yellow"] * 3 + ["blue"] * 2, "yellow", [(0, 2)]),  # a pet that is often photographed with people
    ],
)
def test_portraits_teach_nothing(settings, picture_of, write_table, tmp_path, colours, woman, spans):
    (folder := tmp_path / "album").mkdir()
    for number, colour in enumerate(colours):
        Image.fromarray(picture_of(colour, number)).save(folder / f"{number}.png")
    write_table(folder / "tags.csv", [(f"{number}.png", "Priya") for number in range(len(colours))])
    video = clips.write_shots(tmp_path / "clip.mp4", [picture_of("blue", 8), picture_of("yellow", 9)])
    options = {"colours": {"woman": woman}}
    result = localize(video, "Priya", photos=folder, options=options, **settings)
    assert [(span.start, span.end) for span in result["Priya"].spans] == spans
