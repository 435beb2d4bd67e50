"""Output formats, and how an `-o` argument selects one: by the file's ending, or as FORMAT:FILE."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import fspath
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import PathLike
from vidtag.support.progress import log

Content = TypeVar("Content")
"""What is written: a list of results, a report, or the tags of photos."""

STDOUT = Path("-")
_FORMAT_AND_PATH = re.compile(r"([a-z][a-z0-9_-]+):(.+)", re.S)  # one letter would be a Windows drive


@dataclass(frozen=True)
class Format(Generic[Content]):
    """One way to write the content."""

    name: str
    write: Callable[[Content, Path], object]
    """Writes to a temporary path, which `Outputs` then moves into place."""
    is_folder: bool = False
    """Whether `write` fills an empty folder instead of creating one file."""
    file_names: Callable[[Content], Iterable[str]] | None = None
    """The files that `write` will put in that folder, so that they can be checked first."""


class Endings(NamedTuple):
    names_by_ending: Mapping[str, str]
    load_errors: Sequence[str] = ()
    """Why some formats are missing. They are shown only if no other format fits."""


@dataclass(frozen=True)
class FormatTable(Generic[Content]):
    """The formats in which one kind of content can be written."""

    endings: Callable[[], Endings]
    """Called only if an argument names no format, because it may have to import every exporter."""
    build: Callable[[str], Format[Content]]
    """Returns the format with a given name. Raises for an unknown name."""

    @classmethod
    def from_writers(cls, writers: Mapping[str, Callable[[Content, Path], object]]) -> "FormatTable[Content]":
        """A table of formats that are named after their endings: "csv" is chosen by ".csv"."""

        def build(name: str) -> Format[Content]:
            if name not in writers:
                raise unknown("format", name, writers)
            return Format(name, writers[name])

        return cls(lambda: Endings({f".{name}": name for name in writers}), build)

    def parse(self, argument: PathLike) -> tuple[Format[Content], Path]:
        """The format and the path that an `-o` argument names."""
        if isinstance(argument, str) and (match := _FORMAT_AND_PATH.fullmatch(argument)):
            name, path = match.groups()
        else:
            path = fspath(argument)
            name = self._name_by_ending(path)
        return self.build(name), _target_path(path)

    def _name_by_ending(self, path: str) -> str:
        """The longest ending that fits decides, so that ".google.json" wins over ".json"."""
        names_by_ending, load_errors = self.endings()
        normalized = path.lower().replace("\\", "/")
        if fitting := [ending for ending in names_by_ending if normalized.endswith(ending)]:
            return names_by_ending[max(fitting, key=len)]
        for error in load_errors:  # the broken format may be the one that was meant
            log.warning(error)
        endings = ", ".join(sorted(names_by_ending))
        raise VidtagError(
            f"The ending of {path!r} names no format. Use FORMAT:FILE, or another ending. "
            f"Choose from: {endings}"
        )


def text_writer(render: Callable[[Content], str]) -> Callable[[Content, Path], object]:
    """A writer that saves what `render` returns as UTF-8."""
    return lambda content, path: path.write_text(render(content), encoding="utf-8", errors="replace")


def _target_path(path: str) -> Path:
    if path == "/dev/stdout":  # or the file that it is redirected to would be replaced
        return STDOUT
    if path.startswith("~/"):  # the shell does not expand the tilde in "vtt:~/tags"
        return Path(path).expanduser()
    return Path(path)
