"""A creator's run with the real models: slides and captions in, tags and chapters out."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import clips
from vidtag import Result

SLIDES = {
    "Plate Tectonics": "The crust floats on the mantle, as Alfred Wegener guessed.",
    "Volcanic Arcs": "Mount Pinatubo sits on a subduction zone.",
    "Ocean Trenches": "The Mariana Trench is deep. Ask ada.byron@example.org about the Mariana Trench.",
}
SECONDS = 12
EXPANDER = """
import vidtag

class Geologists:
    online = False

    def expand(self, tags, video):
        return [vidtag.Tag(name, source="geologists") for name in ("Alfred Wegener", "Charles Lyell")]

@vidtag.hookimpl
def vidtag_expanders():
    return {"geologists": Geologists}
"""


def slide(title, shade):
    picture = Image.new("RGB", (480, 270), shade)
    draw = ImageDraw.Draw(picture)
    draw.text((240, 45), title, "black", ImageFont.load_default(34), anchor="mm")
    draw.text((240, 200), "Office: 555-014-2297", "black", ImageFont.load_default(18), anchor="mm")
    return np.asarray(picture)


def test_a_lecture_gets_its_headings_as_chapters_and_its_names_as_tags(run, tmp_path):
    slides = map(slide, SLIDES, ["white", "khaki", "lightblue"])
    video = clips.write_shots(tmp_path / "talk.mp4", slides, SECONDS, rate=2)
    cues = (
        f"{n + 1}\n00:00:{n * SECONDS:02},200 --> 00:00:{(n + 1) * SECONDS - 1},000\n{sentence}\n\n"
        for n, sentence in enumerate(SLIDES.values())
    )
    video.with_suffix(".en.srt").write_text("".join(cues), encoding="utf-8")
    saved = tmp_path / "result.json"
    (plugin := tmp_path / "plugin.py").write_text(EXPANDER, encoding="utf-8")
    options = "--plugin", plugin, "--expanders", "geologists"

    ran = run("localize", video, *options, "--tags", "mantle, polar bear", "-o", saved, "-o", "tags:-")
    tags = ran.stdout.strip().lower().split(",")
    assert tags[0] == "mantle" and "polar bear" not in tags
    assert {"plate tectonics", "mariana trench", "alfred wegener"} <= set(tags)
    result = Result.load(saved)
    assert (result["Alfred Wegener"].source, result["Alfred Wegener"].checked) == (
        "geologists",
        ("said", "written"),
    )
    assert "Charles Lyell" not in result
    assert "Added Mariana Trench: said" in ran.stderr
    assert not [text for text in ("byron", "014-2297", "example.org") if text in saved.read_text("utf-8")]

    chapters = run("export", saved, "-o", "chapters:-").stdout
    assert chapters == "00:00 Plate Tectonics\n00:12 Volcanic Arcs\n00:24 Ocean Trenches\n"
    for name in ("csv", "vtt", "srt"):
        assert "Mariana Trench" in run("export", saved, "-o", f"{name}:-").stdout
