import pytest

from vidtag import VidtagError
from vidtag.inputs.vocabulary import everyday_words, read_vocabulary
from vidtag.support import limits
from vidtag_plugins.filters.sensitive import is_sensitive


def read(tmp_path, content, name="words.txt"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vocabulary(path)


def test_the_built_in_list_is_large_and_safe():
    words = everyday_words()
    assert len(words) >= 1000
    assert {"person", "sky", "tree", "text"} <= set(words)
    assert not [word for word in words if is_sensitive(word) or word.startswith("#")]


@pytest.mark.parametrize(
    "content",
    [
        "dog\npolar bear\ncafé",
        "\ufeffdog\r\n\r\n polar bear \r\ncafé\r\nDog\r\n",
        "dog\rpolar bear\rcafé\r",
        "dog, polar bear; café",
        '["dog", "polar bear", "café"]',
        "# Animals, mostly\ndog\npolar bear\n\nPlaces:\n#café\n",
        "- dog\n* polar bear\n3. café\n",
        "My list\nid,name\n1,dog\n2,polar bear\n3,cafe\u0301\n",
        "Word\ndog\npolar bear\ncafé\n",
        'sep=;\nMy list;\n;\ncount;Tag\n3;dog\n1;"polar bear"\n2;café\n',
        "sep=;\nword;count\ndog;3\npolar bear;1\ncafé;2\n",
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == ["dog", "polar bear", "café"]


def test_a_word_that_could_be_a_heading_loses_no_others(tmp_path):
    assert read(tmp_path, "dog\ntag\ncat\n") == ["dog", "tag", "cat"]
    assert read(tmp_path, "dog, tag, cat\n") == ["dog", "tag", "cat"]


@pytest.mark.parametrize("name", ["words.txt", "words.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "dog\ncat\n\ntag\nbird\n",
        "dog\n# Labels\nname\nbird\n",
        "dog\nLabels:\nword\nbird\n",
        "dog, cat\nname, bird\nfish, cow\n",
        "dog, tag, cat\nbird, fish, cow\n",
        "dog\ncat\nname, tag\nbird\nfish\n",
        "name\ndog, cat\n",
    ],
)
def test_a_list_with_a_heading_among_its_words_loses_nothing(tmp_path, content, name):
    lines = [line for line in content.splitlines() if line and line[0] != "#" and line[-1] != ":"]
    assert read(tmp_path, content, name) == ", ".join(lines).split(", ")


def test_a_spreadsheets_other_columns_may_have_any_heading(tmp_path):
    assert read(tmp_path, "tag,german\ndog,Hund\n", "words.csv") == ["dog"]
    assert read(tmp_path, "german,word\nHund,dog\n", "words.csv") == ["dog"]


def test_tag_on_the_first_line_is_a_heading_only_in_a_spreadsheet(tmp_path):
    assert read(tmp_path, "tag\ndog\n") == ["tag", "dog"]
    assert read(tmp_path, "tag\ndog\n", "words.csv") == ["dog"]


@pytest.mark.parametrize("name", ["words.txt", "words.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "name,tag\nRex,dog\nTom,cat\n",
        "Tag\tName\ndog\tRex\ncat\tTom\n",
        "name;word;count\nRex;dog;1\nTom;cat;2\n",
        'Name, Tags\nPets, "dog, cat"\n',
        ";tag\n0;dog\n1;cat\n",
    ],
)
def test_a_table_is_read_by_its_column_of_words(tmp_path, content, name):
    assert read(tmp_path, content, name) == ["dog", "cat"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,tag\ndog,noun\n", "the columns 'word' and 'tag'"),
        ("dog,tag\ncat,bird\n", "'dog,tag' could be a table's header"),
        ("\n# nothing\n", "has no words"),
        ("dog".encode("utf-16"), "not UTF-8"),
        ("dog".encode("utf-16-le"), "not UTF-8"),
        ("x" * 201, "Length of the tag"),
        ("\n".join(f"w{number}" for number in range(limits.VOCABULARY_WORDS + 1)), "Words in"),
        ("dog\n" * 1_000_001, "Characters in"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_unusable_lists_are_refused(tmp_path, content, cause):
    with pytest.raises(VidtagError, match=cause):
        read(tmp_path, content)
