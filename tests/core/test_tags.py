import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtag import split_tags, tag_key

words = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8)


@pytest.mark.parametrize(
    "pasted",
    [
        "wild horses, koala,コアラ",
        "wild  horses;koala; コアラ;",
        "wild horses\r\nkoala\r\n\r\nコアラ",
        "wild horses，koala、コアラ",
        "\ufeffwild horses | koala\u200b | コアラ",
        "['wild horses', 'koala', 'コアラ']",
        '"wild horses" koala "コアラ"',
        '"wild horses, koala, コアラ"',
        "- wild horses\u2028• koala\n3. コアラ",
        "#wild horses #koala#コアラ",
        "\"wild horses\", “koala”, 'コアラ'",
    ],
)
def test_pasted_lists_give_the_same_tags(pasted):
    assert split_tags(pasted) == ["wild horses", "koala", "コアラ"]


def test_a_sharp_or_an_apostrophe_stays_in_its_tag():
    assert split_tags("C#, rock 'n' roll, 12\" vinyl") == ["C#", "rock 'n' roll", '12" vinyl']


@given(st.lists(words), st.sampled_from([",", ", ", ";", "\n", " #"]))
def test_joined_tags_split_back(tags, separator):
    assert split_tags(separator.join(tags)) == tags


def test_keys_match_flickrs_squashed_form_and_keep_marks():
    assert tag_key("Wild Horses!") == "wildhorses"
    assert tag_key("Cafe\u0301") == tag_key("café") != tag_key("cafe")
    assert tag_key("किताब") != tag_key("कतब")
    assert tag_key("🐨") != tag_key("🐎")
