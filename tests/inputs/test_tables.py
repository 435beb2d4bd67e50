import pytest

from vidtag import VidtagError
from vidtag.inputs.tables import read_table


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(path, ["file", "tags"], ["owner"], list_column="tags")
    return [(row["file"], row["tags"], row["owner"]) for row in rows]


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
        ("file;tags\na.jpg;sea;café\n", "line 2: there are more cells"),
        ("file,tags\na.jpg,sea,café\n", "line 2: the tags seem to run"),
        ("file,tags,owner\na.jpg,sea,café,ann\n", "line 2: the tags seem to run"),
        ("file,tags,owner\na.jpg,sea,café,\n", "line 2: the tags seem to run"),
        ("file,tags,owner\na.jpg,sky,ann\nb.jpg,sea, café\n", "line 3: the tags seem to run"),
        ('file,tags\na.jpg,"sea, café\nb.jpg,sky\n', "line 2: a quote is left open"),
        ('file,tags,owner\na.jpg,"sea\nb.jpg,"sky, sun"\n', "line 2: a quote is left open"),
        ("file,tags\n".encode("utf-16-le"), "not UTF-8"),
        ("name,tags\na.jpg,sea\n", "no header row"),
        ("file,tags,Tags\n", "two columns"),
        ("file,tags\na.jpg,café\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(VidtagError, match=cause):
        read(tmp_path, content)


def test_an_owner_after_one_bare_tag_and_a_list_over_several_lines(tmp_path):
    rows = read(tmp_path, 'file,tags,owner\na.jpg,sea,ann\nb.jpg, sky, bo\nc.jpg,"sea\nsky",\n')
    assert rows == [("a.jpg", "sea", "ann"), ("b.jpg", "sky", "bo"), ("c.jpg", "sea\nsky", "")]
