import pytest

from points import on_a_line, scores


def tagged(*lists, prefix="photo"):
    return on_a_line(*[(0, tags) for tags in lists], prefix=prefix)


PHOTOS = tagged("sea boat sand", "sea boat", "sea gull", "sea", "port boat", "car")
QUERY = tagged("Sea port unknown", prefix="query")


def test_the_fifth_companion_with_ideal_counts_gets_half_a_vote():
    photos = tagged(*["given a b c d"] * 511, "given fifth", *["fifth"] * 2047)
    assert scores("cooccurrence", photos, tagged("given", prefix="query"), "fifth").values.tolist() == [[0.5]]


@pytest.mark.parametrize(
    ("strategy", "boat", "sand"),
    [
        ("vote", 2, 1),
        ("sum", 2 / 4 + 1 / 1, 1 / 4),
        # log2(3) = 1.585. In sea's list sand stands third, after boat and gull.
        ("vote+", (9 / 16 + 9 / 18) * 11 / (22 - 1.585), 4 / 6 * 9 / 16 * 11 / 22),
        ("sum+", (2 / 4 + 1 / 1) * 12 / (24 - 1.585), 1 / 4 * 3 / 5 * 12 / 24),
    ],
)
def test_each_strategy(strategy, boat, sand):
    values = scores("cooccurrence", PHOTOS, QUERY, "boat sand car sea unknown", strategy=strategy).values
    assert values[0] == pytest.approx([boat, sand, 0, 0, 0], abs=1e-4)


def test_a_list_is_cut_short():
    values = scores("cooccurrence", PHOTOS, QUERY, "boat gull", strategy="vote", listed=1).values
    assert values.tolist() == [[2, 0]]


@pytest.mark.parametrize("row", range(len(PHOTOS)))
def test_a_photo_is_scored_as_if_it_were_not_in_the_reference(row):
    photo, others = PHOTOS.take([row]), PHOTOS.take([r for r in range(len(PHOTOS)) if r != row])
    inside, outside = (
        scores("cooccurrence", reference, photo, "sea boat sand gull port", strategy="sum").values
        for reference in (PHOTOS, others)
    )
    assert inside == pytest.approx(outside)
