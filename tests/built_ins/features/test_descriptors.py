"""The hand-made descriptors, against pictures whose values can be worked out on paper."""

from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vidtag import in_parallel
from vidtag_plugins.features.colour_moments import ColourMoments
from vidtag_plugins.features.correlogram import Correlogram, autocorrelogram
from vidtag_plugins.features.edge_directions import EdgeDirections
from vidtag_plugins.features.edge_histogram import EdgeHistogram
from vidtag_plugins.features.gist import Gist
from vidtag_plugins.features.top_sift import TopSift
from vidtag_plugins.features.wavelet_texture import WaveletTexture

LENGTHS = {
    Correlogram: 50,
    EdgeHistogram: 80,
    TopSift: 240,
    ColourMoments: 225,
    WaveletTexture: 128,
    EdgeDirections: 75,
    Gist: 512,
}


def rgb(plane):
    return np.repeat(np.asarray(plane, np.uint8)[..., None], 3, axis=2)


def blotches(seed, shape=(128, 128)):
    noise = np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)
    return cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC)


def describe(extractor, image):
    return extractor.embed_images([image])[0]


@pytest.mark.parametrize(("kind", "length"), LENGTHS.items())
def test_any_shape_gives_a_vector_that_ignores_batch_and_threads(kind, length):
    images = [blotches(0, shape) for shape in [(1, 1), (1, 3000), (700, 2), (90, 160), (720, 1280)]]
    images.append(images[-1][::-2, ::3])
    extractor = kind()
    vectors = extractor.embed_images(images)
    assert vectors.shape == (len(images), length)
    assert np.isfinite(vectors).all()
    assert np.array_equal(vectors, list(in_parallel(lambda image: describe(extractor, image), images)))


@pytest.mark.parametrize("kind", LENGTHS)
def test_a_larger_copy_is_the_nearest_picture(kind):
    vectors = kind().embed_images([blotches(3, (400, 400)), *map(blotches, range(6))])
    assert np.linalg.norm(vectors[1:] - vectors[0], axis=1).argmin() == 3


def test_colour_moments_of_a_cell_that_is_one_quarter_white():
    picture = np.zeros((120, 120))
    picture[:6, :24] = 255
    moments = describe(ColourMoments(), rgb(picture)).reshape(25, 3, 3)
    # L is 100 with p = 1/4: the variance is p q, and the third moment p q (q - p).
    assert moments[0, 0] == pytest.approx([25, 100 * (3 / 16) ** 0.5, 100 * (3 / 32) ** (1 / 3)], abs=0.01)
    assert moments[1:] == pytest.approx(0, abs=0.01)


def test_wavelet_texture_of_upright_stripes():
    texture = describe(WaveletTexture(), rgb(np.tile([100, 20], (128, 64))))
    pyramid, tree = texture[:24].reshape(3, 2, 4), texture[24:]
    assert pyramid[:, 0].tolist() == [[120, 0, 80, 0], [240, 0, 0, 0], [480, 0, 0, 0]]
    assert not pyramid[:, 1].any()
    # The tree also splits the stripes' band, which is flat and so doubles at each level.
    assert tree[tree > 0].tolist() == [120, 80, 240, 160, 480, 320]


def test_edge_directions_of_one_step():
    picture = np.zeros((128, 128))
    picture[64:] = 255
    histogram = describe(EdgeDirections(), rgb(picture))
    assert histogram[:72].tolist() == [bin == 90 // 5 for bin in range(72)]
    assert histogram[72:] == pytest.approx([127 / 128, 1, 0])


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ([[90, 0], [90, 0]], 0),
        ([[90, 90], [0, 0]], 1),
        ([[90, 45], [45, 0]], 2),
        ([[45, 90], [0, 45]], 3),
        ([[90, 0], [0, 90]], 4),
        ([[5, 0], [5, 0]], None),
    ],
)
def test_edge_histogram_of_half_a_region(block, kind):
    picture = np.zeros((64, 64))
    picture[:8, 16:32] = np.tile(block, (4, 8))
    expected = np.zeros((16, 5))
    expected[1] = [0.5 * (each == kind) for each in range(5)]
    assert describe(EdgeHistogram(), rgb(picture)).tolist() == expected.ravel().tolist()


@given(arrays(np.uint8, (5, 8), elements=st.integers(0, 2)))
def test_autocorrelogram_agrees_with_counting_every_pair(colours):
    alike, pairs = np.zeros((2, 50, 8))
    for (first, a), (second, b) in product(np.ndenumerate(colours), repeat=2):
        distance = max(abs(first[0] - second[0]), abs(first[1] - second[1]))
        pairs[a, distance] += 1
        alike[a, distance] += a == b
    assert autocorrelogram(colours) == pytest.approx((alike / np.maximum(pairs, 1))[:, 1::2].mean(axis=1))


def test_correlogram_tells_colours_apart_but_not_the_two_sides_of_red():
    colours = [(255, 0, 20), (255, 20, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0), (255, 255, 255)]
    vectors = Correlogram().embed_images([np.full((9, 9, 3), colour, np.uint8) for colour in colours])
    bins = vectors.argmax(axis=1)
    assert vectors.sum(axis=1).tolist() == vectors.max(axis=1).tolist() == [1] * 6
    assert bins[0] == bins[1]
    assert len(set(bins)) == 5


def test_gist_agrees_with_the_formulas_at_full_resolution():
    plane = blotches(0)[..., 0]
    x = np.pad(np.log(1 + 255.0 * (plane - plane.min()) / np.ptp(plane)), 5, "symmetric")
    fx, fy = np.meshgrid(*[np.fft.fftfreq(138) * 138] * 2)
    low_pass = np.exp(-(fx**2 + fy**2) / (4 / np.sqrt(np.log(2))) ** 2)
    h = x - np.fft.ifft2(np.fft.fft2(x) * low_pass).real
    x = (h / (0.2 + np.sqrt(np.abs(np.fft.ifft2(np.fft.fft2(h**2) * low_pass)))))[5:-5, 5:-5]
    spectrum = np.fft.fft2(np.pad(x, 32, "symmetric"))
    fx, fy = np.meshgrid(*[np.fft.fftfreq(192)] * 2)
    expected = []
    for scale, turn in product(range(4), range(8)):
        angle = (np.arctan2(fy, fx) + turn * np.pi / 8 + np.pi) % (2 * np.pi) - np.pi
        gabor = np.exp(-3.5 * (np.hypot(fx, fy) * 1.85**scale / 0.3 - 1) ** 2 - 2 * np.pi * angle**2)
        energy = np.abs(np.fft.ifft2(spectrum * gabor))[32:-32, 32:-32]
        expected += [energy[32 * r :, 32 * c :][:32, :32].mean() for r, c in product(range(4), repeat=2)]
    gist = describe(Gist(), rgb(plane))
    assert gist[:256] == pytest.approx(expected[:256], rel=1e-3)
    assert np.linalg.norm(gist - expected) < 0.04 * np.linalg.norm(expected)


def test_top_sift_is_named_after_its_codebook():
    photos = [blotches(seed) for seed in range(4)]
    models = [TopSift().fit(some).model for some in (photos, photos, photos[:1], [rgb([[0]])], [])]
    assert models[0] == models[1]
    assert len(set(models)) == 4
    assert models[-1] == TopSift().model


def test_top_sift_keeps_the_heaviest_words_and_prefers_rare_ones():
    photos = [blotches(seed) for seed in range(6)]
    learned = TopSift(top=240).fit(photos)
    everything = learned.embed_images(photos)
    assert learned.idf_ == pytest.approx(np.log(8 / ((everything > 0).sum(axis=0) + 1)))
    few = describe(TopSift(top=5).fit(photos), photos[0])
    heaviest = np.sort(everything[0])[-5:]
    assert np.sort(few[few > 0]) == pytest.approx(heaviest / np.linalg.norm(heaviest))
    assert not describe(learned, rgb([[7]])).any()
