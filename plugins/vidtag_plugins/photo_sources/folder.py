"""The user's own tagged photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vidtag import Photo, read_photo_folder, tag_key


@dataclass
class Folder:
    """A folder of photos with a tags.csv.

    A photo with few tags says more about each, so those come first.
    """

    path: Path

    online = False

    def __post_init__(self) -> None:
        self._by_tag: dict[str, list[Photo]] = {}
        for photo in sorted(read_photo_folder(Path(self.path)), key=lambda photo: len(photo.tags)):
            for tag in photo.tags:
                self._by_tag.setdefault(tag_key(tag), []).append(photo)

    def search(self, tag: str, count: int) -> Sequence[Photo]:
        return self._by_tag.get(tag_key(tag), [])[:count]

    def load(self, photo: Photo) -> bytes:
        return Path(photo.location).read_bytes()
