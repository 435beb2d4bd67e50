"""One HTML file that shows a result. It opens from disk and asks the network for nothing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from vidtag import Result
from vidtag_plugins.exporters.common import one_line, save_text
from vidtag_plugins.exporters.page.content import describe
from vidtag_plugins.exporters.page.excerpt import only_places
from vidtag_plugins.exporters.page.pictures import photo_pictures, shrunk_to_fit

_TEMPLATES = Environment(loader=PackageLoader(__name__, "."), autoescape=True, keep_trailing_newline=True)


@dataclass
class Page:
    """A page with the video, a lane for each tag, and the evidence for each span and mention."""

    megabytes: float = 12.0
    """The keyframes' pictures shrink until the page is about this size or less."""
    excerpt: bool = False
    """Whether to leave out the shots and keyframes that show no tag. `export --tag` turns it on."""
    extensions = (".html", ".htm")
    needs = ("thumbnails",)

    def __post_init__(self) -> None:
        if not 1 <= self.megabytes <= 500:
            raise ValueError("megabytes must be from 1 to 500")

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        # Search's hits are excerpts already, and come without shots.
        are_hits = [not result.shots for result in results]
        if self.excerpt:
            results = [only_places(result) for result in results]
        folder = path.parent.resolve()
        videos: list[dict[str, Any]] = [
            describe(result, folder, self.excerpt or hits) | {"hits": hits}
            for result, hits in zip(results, are_hits, strict=True)
        ]
        content = {"videos": videos, "photoPictures": photo_pictures(results)}
        room = int(self.megabytes * 1e6) - len(_embedded(content))
        pictures = iter(shrunk_to_fit([jpeg for result in results for jpeg in result.thumbnails], room))
        for video, result in zip(videos, results, strict=True):
            video["pictures"] = [next(pictures) for _ in result.thumbnails]
        title = videos[0]["title"] if len(videos) == 1 else f"{len(videos)} videos"
        page = _TEMPLATES.get_template("page.html").render(title=one_line(title), content=_embedded(content))
        save_text(path, page)


def _embedded(content: object) -> Markup:
    """JSON that no text within it can break out of."""
    return Markup(json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"))
