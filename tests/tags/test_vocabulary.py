import pytest

from vidtag import VidtagError, limits
from vidtag.vocabulary import everyday_words, read_vocabulary
from vidtag_plugins.filters.sensitive import is_sensitive


def read(tmp_path, content):
    path = tmp_path / "words.txt"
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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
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
