"""The wrapper around an exporter."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from vidtag.core.protocols import Exporter, SupportsFileNames, SupportsWriteAll
from vidtag.core.result import Result
from vidtag.plugins.guard import Guarded
from vidtag.plugins.registry import PluginInfo


class CheckedExporter(Guarded):
    @property
    def extensions(self) -> Sequence[str]:
        return self._optional("extensions", ())

    @property
    def needs(self) -> Collection[str]:
        return self._optional("needs", ())

    @property
    def folder(self) -> bool:
        return self._optional("folder", False)

    @property
    def holds_several(self) -> bool:
        """Whether one output can hold several videos."""
        return self.plugin_has(SupportsWriteAll)

    def write(self, result: Result, path: Path) -> None:
        self.plugin_as(Exporter).write(result, path)

    def write_results(self, results: Sequence[Result], path: Path) -> None:
        """Write one result with `write`, or any other number with `write_all`."""
        if len(results) == 1:
            self.write(results[0], path)
        else:
            self._require_members(SupportsWriteAll)
            self.plugin_as(SupportsWriteAll).write_all(results, path)
        if not path.exists():
            raise self.misbehaved("wrote no file")

    def planned_files(self, results: Sequence[Result]) -> Iterable[str]:
        """The names of the files that it will put in its folder, if it can say."""
        if not self.plugin_has(SupportsFileNames):
            return ()
        return self.plugin_as(SupportsFileNames).file_names(results)


def extensions_of(info: PluginInfo) -> Sequence[str]:
    """An exporter's `extensions`, read from its class, as building it may need options."""
    return getattr(info.load(), "extensions", ())
