import pytest

from vidtag.library.phrasing import advice


@pytest.mark.parametrize(
    ("query", "typed"),
    [
        ("road with no cars", "road --without cars"),
        ("ROAD WITH NO CARS", "ROAD --without CARS"),
        ("road with no cars on it", "road --without cars"),
        ("road with no cars at night", "'road at night' --without cars"),
        ("No cars on the road", "road --without cars"),
        ("Paris without cars, buses or any people", "Paris --without cars --without buses --without people"),
        ("without people", "QUERY --without people"),
        ("not a dog", "QUERY --without dog"),
        ("man who is not wearing a hat", "man --without hat"),
        ("cat not on a sofa", "cat --without sofa"),
        ("beach with no one around", "beach --without people"),
        ("two bottles", "bottles"),
        ("one bottle", "bottle"),
        ("3 dogs", "dogs"),
        ("Three old men", "'old men'"),
        ("man holding 2 bottles", "'man holding bottles'"),
        ("two dogs without a leash", "dogs --without leash"),
    ],
)
def test_says_what_to_type(query, typed):
    line = advice(query)
    assert line.startswith("Pictures are not matched by negations or numbers.")
    assert line.endswith(f"{query!r}, type: {typed}")


@pytest.mark.parametrize(
    "query",
    [
        "No Man's Sky",
        "no man's sky",
        "Dr. No",
        "Doctors Without Borders",
        "No Country for Old Men",
        "no parking sign",
        "forget-me-not flowers",
        "piano notes",
        "no",
        "Apollo 11",
        "apollo 11 astronauts",
        "Three Gorges Dam",
        "formula one cars",
        "one way street",
        "4 wheel drive",
        "2019 cars",
        "3D printers",
        "dog  on a beach",
    ],
)
def test_leaves_names_and_other_words_alone(query):
    assert advice(query) is None


def test_a_with_tag():
    assert advice("road", ["trees", "no cars"]).endswith("'no cars', type: --without cars")
    assert advice(None, ["two dogs"]).endswith("'two dogs', type: --with dogs")
