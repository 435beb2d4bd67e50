"""The outputs that a user asked for."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import fspath
from pathlib import Path
from typing import Any

from vidtag.core.result import Result
from vidtag.exporting.media_files import complete_mark
from vidtag.exporting.paths import cannot_write, check_output, real, same_file, scratch_path, video_inputs
from vidtag.exporting.saved import relinked, with_thumbnails
from vidtag.plugins.checked.exporter import CheckedExporter, extensions_of
from vidtag.plugins.engine import Engine
from vidtag.plugins.options import parameters
from vidtag.plugins.settings import Settings
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.files import PathLike, atomic_path
from vidtag.support.progress import log

STDOUT = Path("-")
_NAMED = re.compile(r"([a-z][a-z0-9_-]+):(.+)", re.S)  # one letter would be a Windows drive


def export(results: Result | Sequence[Result], *outputs: PathLike, **settings: Any) -> None:
    """Write a result, or several, to each output: a path, or "FORMAT:path".

    The keyword arguments are the fields of `Settings`, such as `options={"clips": {"tag": "koala"}}`.
    """
    results = [results] if isinstance(results, Result) else results
    results = [relinked(r, Path()) if r.video.picture_start is None else r for r in results]
    Exports(Engine(Settings(**settings)), outputs, several=len(results) > 1).write(*results)


class Exports:
    """Outputs whose formats and paths are checked now, and that are written once there are results."""

    def __init__(
        self,
        engine: Engine,
        outputs: Iterable[PathLike],
        *,
        inputs: Iterable[PathLike] = (),
        several: bool = False,
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        """Raises for an output that could not be written.

        inputs: files never to overwrite, besides those that the settings and the results name.
        several: whether the formats must be able to hold several videos.
        defaults: options for whichever exporters have them.
        """
        self.inputs = [*inputs, *files_named_in(engine.settings)]
        self.outputs: list[_Output] = []
        for output in (_choose(engine, output, defaults or {}) for output in outputs):
            if any(same_file(output.path, earlier.path) for earlier in self.outputs):
                raise VidtagError(f"{output.path} is given as an output twice. Give each its own name.")
            output.check(self.inputs, several)
            self.outputs.append(output)

    @property
    def prints(self) -> bool:
        """Whether one of them goes to standard output."""
        return any(output.path == STDOUT for output in self.outputs)

    def write(self, *results: Result) -> None:
        """Write every output that can be written, then raise for those that cannot."""
        videos = [result.video.path for result in results if result.video.path]
        inputs = [*self.inputs, *(path for video in videos for path in video_inputs(video))]
        if any("thumbnails" in output.exporter.needs for output in self.outputs):
            results = tuple(map(with_thumbnails, results))
        failures = []
        for output in sorted(self.outputs, key=lambda output: output.path == STDOUT):  # a pipe may close
            try:
                output.check(inputs, several=len(results) != 1)
                output.write(results, inputs)
            except VidtagError as error:
                failures.append(error)
        if len(failures) > 1:
            raise VidtagError(" ".join(dict.fromkeys(map(str, failures)))) from failures[0]
        if failures:
            raise failures[0]


@dataclass(frozen=True)
class _Output:
    name: str
    exporter: CheckedExporter
    path: Path

    @property
    def is_folder(self) -> bool:
        return self.exporter.folder

    def check(self, inputs: Sequence[PathLike], several: bool) -> None:
        if several and not self.exporter.holds_several:
            raise VidtagError(f"The format {self.name} holds one video. Choose another, such as html or csv.")
        if self.path != STDOUT:
            check_output(self.path, inputs, folder=self.is_folder)
        elif self.is_folder:
            raise VidtagError(f"The format {self.name} cannot be printed. Give it a folder.")

    def write(self, results: Sequence[Result], inputs: Sequence[PathLike]) -> None:
        if self.path == STDOUT:
            self._print(results)
            return
        try:
            if self.is_folder:
                self._fill_folder(results, inputs)
            else:
                with atomic_path(real(self.path)) as scratch:
                    self._run(results, scratch)
                    check_output(self.path, inputs)  # again, as encoding can take long
        except (OSError, PluginError) as error:
            fault = error.__cause__ if isinstance(error, PluginError) else error
            if isinstance(fault, OSError) and not isinstance(fault, FileNotFoundError):
                raise cannot_write(self.path, fault) from error
            raise
        log.info("Wrote %s", self.path)

    def _run(self, results: Sequence[Result], path: Path) -> None:
        self.exporter.write_results(results, path)
        for file in path.iterdir() if path.is_dir() else [path]:
            complete_mark(file)

    def _print(self, results: Sequence[Result]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self._run(results, scratch := Path(folder, "output"))
            sys.stdout.flush()
            sys.stdout.buffer.write(scratch.read_bytes())
            sys.stdout.flush()

    def _fill_folder(self, results: Sequence[Result], inputs: Sequence[PathLike]) -> None:
        if self.path.is_dir():
            for name in self.exporter.planned_files(results):
                check_output(self.path / name, inputs)
        scratch = scratch_path(self.path if self.path.is_dir() else real(self.path).parent)
        scratch.mkdir()
        try:
            self._run(results, scratch)
            self.path.mkdir(exist_ok=True)
            moves = {file: self.path / file.name for file in scratch.iterdir()}
            for target in moves.values():
                check_output(target, inputs)
            for file, target in moves.items():
                file.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def files_named_in(settings: Settings) -> list[PathLike]:
    table = settings.photos and Path(settings.photos, "tags.csv")
    named = [settings.vocabulary, settings.config_file, table, *settings.plugins]
    return [settings.library_file, *(path for path in named if isinstance(path, str | Path))]


def _choose(engine: Engine, output: PathLike, defaults: Mapping[str, Any]) -> _Output:
    named = _NAMED.fullmatch(output) if isinstance(output, str) else None
    if named:
        name, path = named[1], named[2]
    else:
        name, path = _format_for(engine, fspath(output)), fspath(output)
    # The shell leaves the tilde in "vtt:~/tags" alone.
    target = Path(path).expanduser() if path.startswith("~/") else Path(path)
    if path == "/dev/stdout":  # or the file that it is redirected to would be replaced
        target = STDOUT
    options = parameters(engine.registry.find("exporter", name))
    given = {option: value for option, value in defaults.items() if option in options}
    return _Output(name, engine.build("exporter", name, **given), target)


def _format_for(engine: Engine, path: str) -> str:
    """The exporter with the longest ending that fits, so that ".google.json" wins over ".json"."""
    formats: dict[str, str] = {}
    broken = []
    for entry in (entry for entry in engine.registry if entry.kind == "exporter"):
        try:
            formats = dict.fromkeys(extensions_of(entry), entry.name) | formats
        except PluginError as error:
            broken.append(str(error))
    if fitting := [ending for ending in formats if path.lower().replace("\\", "/").endswith(ending)]:
        return formats[max(fitting, key=len)]
    for problem in broken:  # it may be the one that was meant
        log.warning(problem)
    raise VidtagError(
        f"The ending of {path!r} names no format. Use FORMAT:FILE, or one of {' '.join(sorted(formats))}"
    )
