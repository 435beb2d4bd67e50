"""Checks and writes a command's `-o` outputs, whatever their content."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from vidtag.exporting.formats import STDOUT, Content, Format, FormatTable
from vidtag.exporting.media_files import complete_mark
from vidtag.exporting.paths import cannot_write, check_output, follow_links, same_file, scratch_path
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.files import PathLike, atomic_path
from vidtag.support.progress import log, show_progress


class Outputs(Generic[Content]):
    """The outputs that a user asked for. Create it before the work, and call `write` after it.

    Each of the `arguments` is a path, "FORMAT:path", or "FORMAT:-" for standard output. The constructor
    raises for one that cannot be written, or that would replace one of the `inputs` or a media file.
    """

    def __init__(
        self, formats: FormatTable[Content], arguments: Iterable[PathLike], inputs: Iterable[PathLike] = ()
    ) -> None:
        self._inputs = list(inputs)
        self._outputs: list[_Output[Content]] = []
        for argument in arguments:
            output = _Output(*formats.parse(argument))
            if any(same_file(output.path, earlier.path) for earlier in self._outputs):
                raise VidtagError(f"{output.path} is given as an output twice. Give each its own name.")
            output.check(self._inputs)
            self._outputs.append(output)

    @property
    def prints(self) -> bool:
        """Whether one of the outputs goes to standard output."""
        return any(output.path == STDOUT for output in self._outputs)

    def write(self, content: Content) -> None:
        """Write every output that can be written, then raise one error for those that cannot."""
        failures = []
        files_first = sorted(self._outputs, key=lambda output: output.path == STDOUT)  # a pipe may close
        for output in files_first:
            try:
                output.check(self._inputs)  # again, as the work may have taken hours
                output.write(content, self._inputs)
            except VidtagError as error:
                failures.append(error)
        if len(failures) > 1:
            distinct_messages = dict.fromkeys(map(str, failures))
            raise VidtagError(" ".join(distinct_messages)) from failures[0]
        if failures:
            raise failures[0]

    def show_and_write(self, content: Content, show: Callable[[], object]) -> None:
        """Call `show` to print the content, unless an output prints it. Then write the outputs.

        They are written even if printing fails, as it does when the reader of a pipe has exited.
        """
        try:
            if not self.prints:
                show()
        finally:
            with show_progress():
                self.write(content)


@dataclass(frozen=True)
class _Output(Generic[Content]):
    """One file, folder or standard output, with its format."""

    format: Format[Content]
    path: Path

    def check(self, inputs: Sequence[PathLike]) -> None:
        if self.path != STDOUT:
            check_output(self.path, inputs, folder=self.format.is_folder)
        elif self.format.is_folder:
            raise VidtagError(f"The format {self.format.name} cannot be printed. Give it a folder.")

    def write(self, content: Content, inputs: Sequence[PathLike]) -> None:
        if self.path == STDOUT:
            self._print(content)
            return
        try:
            if self.format.is_folder:
                self._write_folder(content, inputs)
            else:
                self._write_file(content, inputs)
        except OSError as error:
            raise cannot_write(self.path, error) from error
        except PluginError as error:
            # A full disk is not the plugin's fault, but a file that it failed to find may be.
            cause = error.__cause__
            if isinstance(cause, OSError) and not isinstance(cause, FileNotFoundError):
                raise cannot_write(self.path, cause) from error
            raise
        log.info("Wrote %s", self.path)

    def _print(self, content: Content) -> None:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder, "output")
            self._write_scratch(content, scratch)
            sys.stdout.flush()
            sys.stdout.buffer.write(scratch.read_bytes())
            sys.stdout.flush()

    def _write_file(self, content: Content, inputs: Sequence[PathLike]) -> None:
        with atomic_path(follow_links(self.path)) as scratch:
            self._write_scratch(content, scratch)
            check_output(self.path, inputs)  # again, as encoding can take long

    def _write_folder(self, content: Content, inputs: Sequence[PathLike]) -> None:
        """Fill a temporary folder, and move its files into place only if every one of them may go there."""
        if self.path.is_dir() and self.format.file_names:
            for name in self.format.file_names(content):
                check_output(self.path / name, inputs)
        scratch = scratch_path(self.path)
        scratch.mkdir()
        try:
            self._write_scratch(content, scratch)
            self.path.mkdir(exist_ok=True)
            targets = {file: self.path / file.name for file in scratch.iterdir()}
            for target in targets.values():
                check_output(target, inputs)
            for file, target in targets.items():
                file.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _write_scratch(self, content: Content, scratch: Path) -> None:
        self.format.write(content, scratch)
        for file in scratch.iterdir() if scratch.is_dir() else [scratch]:
            complete_mark(file)
