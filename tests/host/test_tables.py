import pytest

from vidtag import VidtagError
from vidtag.tables import read_table


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row["file"], row["tags"], row["owner"]) for row in read_table(path, ["file", "tags"], ["owner"])]


@pytest.mark.parametrize(
    "content",
    [
        'file,tags\na.jpg,"sea, café"\n',
        "\ufeffFile;TAGS\r\na.jpg;sea, café\r\n;\r\n",
        "My photos\n\ntags\tnotes\tfile\nsea, café\tok\t a.jpg \n",
        'sep=,\rfile, tags\ra.jpg, "sea, café"\rfile,tags\r',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == [("a.jpg", "sea, café", "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,tags\na.jpg,sea,café\n", "line 2: there are more cells"),
        ("name,tags\na.jpg,sea\n", "no header row"),
        ("file,tags,Tags\n", "two columns"),
        ("file,tags\na.jpg,café\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(VidtagError, match=cause):
        read(tmp_path, content)
