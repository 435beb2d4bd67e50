import pytest

from vidtag import without_folders


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann lee/Smith, Dr. J (2019)/a b.mp4 is damaged.", "a b.mp4 is damaged."),
        (
            "Cannot read /srv/ann/a.mp4: denied. See docs/video.md.",
            "Cannot read a.mp4: denied. See docs/video.md.",
        ),
        ("/srv/ann/a.mp4 is like '/mnt/ann/b.mp4'", "a.mp4 is like 'b.mp4'"),
        ("/srv/ann/a.mp4 is empty. See docs/video.md.", "a.mp4 is empty. See docs/video.md."),
        (r"C:\Users\ann\words.txt, \\nas\ann\b.txt", "words.txt, b.txt"),
        ("file:///C:/Users/ann/a.mp4 or ../../ann/b.mp4", "a.mp4 or b.mp4"),
        ("/home/ann", "~"),
        ("/home/ann/photos/", "photos/"),
        ("https://ann:secret@videos.example/a/b.mp4", "https://videos.example/a/b.mp4"),
        ("AC/DC, 1 / 2 and https://a.example/home/ann/b", "AC/DC, 1 / 2 and https://a.example/home/ann/b"),
    ],
)
def test_paths_are_cut_to_their_last_part(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/home/ann")
    assert without_folders(text) == expected
