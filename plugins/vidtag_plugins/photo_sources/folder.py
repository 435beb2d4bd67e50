"""The user's own tagged photos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vidtag import Photo, VidtagError, read_photo_folder, tag_key


@dataclass
class Folder:
    """A folder of photos with a tags.csv.

    Photos that carry the tag come first, ordered by its position among their tags. Then come
    those that carry each of its words, singular or plural.
    """

    path: Path

    online = False

    def __post_init__(self) -> None:
        self._photos = read_photo_folder(Path(self.path))
        entries = (
            (position, row, tag)
            for row, photo in enumerate(self._photos)
            for position, tag in enumerate(photo.tags)
        )
        self._rows: dict[str, list[int]] = {}
        for _, row, tag in sorted(entries):
            self._rows.setdefault(tag_key(tag), []).append(row)

    def search(self, tag: str, count: int) -> Sequence[Photo]:
        return [self._photos[row] for row in islice(dict.fromkeys(self._matches(tag)), count)]

    def load(self, photo: Photo) -> bytes:
        try:
            return Path(photo.location).read_bytes()
        except OSError as error:
            raise VidtagError(f"It cannot be read: {error.strerror}. Replace or remove it.") from error

    def _matches(self, tag: str) -> Iterator[int]:
        yield from self._rows_with_tag(tag)
        if len(words := tag.split()) > 1:
            others = set.intersection(*(set(self._rows_with_tag(word)) for word in words[:-1]))
            yield from (row for row in self._rows_with_tag(words[-1]) if row in others)

    def _rows_with_tag(self, tag: str) -> list[int]:
        key = tag_key(tag)
        return [row for form in (key, key.removesuffix("s"), key + "s") for row in self._rows.get(form, ())]
