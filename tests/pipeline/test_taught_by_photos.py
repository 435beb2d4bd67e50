"""Names that the real model does not know, taught by crops of the sample video's own pictures."""

import av
import pytest
from PIL import ImageOps

from stand_ins import StandIns
from vidtag import Library, localize

CAT, PAGODA, COFFEE, ROCKET, FLOWER, GALAXIES = range(6)
QUICK = {"vocabulary": ["sofa"], "text_sources": "", "expanders": ""}
PHOTOS = {
    "Bella": [CAT] * 4 + [ROCKET, COFFEE],
    "Biscuit": [FLOWER],
    "inspiration": [CAT, PAGODA, COFFEE, ROCKET, GALAXIES],
    "2019": [COFFEE] * 2,
    "rocket": [ROCKET] * 2,
}


@pytest.fixture(scope="module")
def album(sample, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("album"), ["file,tags"]
    with av.open(sample) as video:
        frames = [frame.to_image() for n, frame in enumerate(video.decode(video=0)) if n % 100 == 50]
    for tag, subjects in PHOTOS.items():
        for number, subject in enumerate(subjects):
            name = f"{tag} {number} of {subject}.jpg"
            ImageOps.mirror(ImageOps.crop(frames[subject], 15 * number)).save(folder / name)
            rows.append(f"{name},{tag}")
    (folder / "tags.csv").write_text("\n".join(rows))
    return folder


def times(tag):
    return [(span.start, span.end) for span in tag.spans]


def test_a_folder_teaches_the_names_whose_photos_agree(sample, album):
    result = localize(sample, list(PHOTOS), photos=album, **QUICK)
    assert times(result["Bella"]) == [(0, 4)]
    titles = {photo.id: photo.title for photo in result.photos}
    evidence = sorted(titles[photo] for photo in result["Bella"].spans[0].photos)
    assert evidence == [f"Bella {number} of {CAT}.jpg" for number in range(4)]
    assert result["Bella"].spans[0].region
    # The filters take it for a thing, but the word does not describe its photos.
    assert times(result["Biscuit"]) == [(16, 20)]
    assert (result["inspiration"].verdict, result["inspiration"].checked) == ("filtered", ())
    assert (result["2019"].verdict, result["2019"].reason) == ("filtered", "a date")

    by_words = localize(sample, "rocket", photos=album, correction_refiner="", **QUICK)
    assert result["rocket"].spans[0].score == pytest.approx(by_words["rocket"].spans[0].score, abs=0.02)
    assert times(result["rocket"]) == times(by_words["rocket"]) == [(12, 16)]

    library = Library(**QUICK)
    library.index(sample, tags=[])
    [hit] = library.search(picture=[album / f"Bella {number} of {CAT}.jpg" for number in (2, 3)])
    assert (hit.start, hit.end, hit.scale) == (0, 4, "probability")


@pytest.mark.usefixtures("loopback_only")
def test_a_service_is_asked_about_a_local_files_names_only_when_online(sample, album, tmp_path):
    with StandIns(album) as services:
        (config := tmp_path / "config.toml").write_text(services.config())
        assert localize(sample, "Bella", config=config, **QUICK)["Bella"].verdict == "filtered"
        assert not services.requests
        result = localize(sample, "2019, Bella", config=config, online=True, wait=600, **QUICK)
    assert [request.query["q"] for request in services.requests["openverse"]] == ["Bella"]
    assert times(result["Bella"]) == [(0, 4)]
