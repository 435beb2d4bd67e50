"""One HTML file that shows results, or a search's hits. It opens from disk, and needs no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from vidtag import Result
from vidtag_plugins.exporters.common import one_line, save_text
from vidtag_plugins.exporters.page.content import describe
from vidtag_plugins.exporters.page.excerpt import only_places
from vidtag_plugins.exporters.page.hits import describe_hits, is_of_hits
from vidtag_plugins.exporters.page.pictures import photo_pictures, shrunk_to_fit

_TEMPLATES = Environment(loader=PackageLoader(__name__, "."), autoescape=True, keep_trailing_newline=True)


@dataclass
class Page:
    """A page with the video, each tag's verdict and lane, and the evidence. For a search, a ranked list."""

    megabytes: float = 12.0
    """The keyframes' pictures shrink until the page is about this size or less."""
    excerpt: bool = False
    """Whether to leave out the shots and keyframes that show no tag. `export --tag` turns it on."""
    hits_heading: str = ""
    """What stands over a search's hits, if not their tag. `search` gives its query and conditions."""
    extensions = (".html", ".htm")
    needs = ("thumbnails",)

    def __post_init__(self) -> None:
        if not 1 <= self.megabytes <= 500:
            raise ValueError("megabytes must be from 1 to 500")

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        render = self._hits_page if all(map(is_of_hits, results)) else self._result_page
        save_text(path, render(results, path.parent.resolve()))

    def _result_page(self, results: Sequence[Result], folder: Path) -> str:
        if self.excerpt:
            results = [only_places(result) for result in results]
        videos = [describe(result, folder, self.excerpt or is_of_hits(result)) for result in results]
        title = videos[0]["title"] if len(videos) == 1 else f"{len(videos)} videos"
        content = {"videos": videos, "photoPictures": photo_pictures(results)}
        return self._render("result.html", title, content, [result.thumbnails for result in results])

    def _hits_page(self, results: Sequence[Result], folder: Path) -> str:
        content, jpegs = describe_hits(results, folder)
        queries = dict.fromkeys(hit["tag"] for hit in content["hits"])
        return self._render("hits.html", self.hits_heading or ", ".join(queries) or "Search", content, jpegs)

    def _render(
        self, name: str, title: str, content: dict[str, Any], jpegs: Sequence[Sequence[bytes]]
    ) -> str:
        """Each of the content's videos gets its `jpegs` as `pictures`, in the room that the rest leaves."""
        room = int(self.megabytes * 1e6) - len(_embedded(content))
        pictures = iter(shrunk_to_fit([jpeg for own in jpegs for jpeg in own], room))
        for video, own in zip(content["videos"], jpegs, strict=True):
            video["pictures"] = [next(pictures) for _ in own]
        return _TEMPLATES.get_template(name).render(title=one_line(title), content=_embedded(content))


def _embedded(content: object) -> Markup:
    return htmlsafe_json_dumps(content, separators=(",", ":"))
