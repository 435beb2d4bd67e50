import pytest

from vidtag import Collection, Settings, Tag
from vidtag.images.vocabulary import filtered_vocabulary, usual_min_uses
from vidtag.plugins.engine import Engine
from vidtag_plugins.filters.wordnet import WordNet


@pytest.mark.parametrize("text", ["dog", "Clouds", "puppies", "geese", "New York", "newyork", "wild horses"])
def test_english_passes(text):
    assert WordNet().filter([Tag(text)], None) == [Tag(text)]


@pytest.mark.parametrize("text", ["abigfave", "d80", "2007", "atardecer", "dog abigfave", "猫", " "])
def test_the_rest_is_filtered(text):
    assert WordNet().filter([Tag(text)], None)[0].reason == "not in WordNet"


def test_the_least_uses_scale_down_from_the_surveys_50():
    assert [usual_min_uses(photos) for photos in (1, 500, 5_000, 25_000, 240_000)] == [1, 1, 10, 50, 50]


def test_the_vocabulary_is_common_english_and_not_sensitive():
    tags = [["Dog", "nikond80", "gay", "sky"], ["dog", "nikond80", "gay", "cat"], ["dog", "sky"]]
    photos = Collection("abc", {}, tags)
    engine = Engine(Settings(method="paper"))
    assert filtered_vocabulary(engine, photos, min_uses=2) == ["Dog", "sky"]


def test_naming_the_filters_admits_other_languages():
    photos = Collection("a", {}, [["atardecer", "2007"]])
    assert filtered_vocabulary(Engine(Settings(filters="rules")), photos) == ["atardecer"]
