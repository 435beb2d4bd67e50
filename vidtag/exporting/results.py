"""The outputs of video results, whose formats are the exporter plugins."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vidtag.core.result import Result, VideoFacts
from vidtag.core.timed_text import Transcript
from vidtag.exporting.formats import Endings, Format, FormatTable
from vidtag.exporting.outputs import Outputs
from vidtag.exporting.paths import settings_inputs, video_inputs
from vidtag.exporting.saved_results import with_thumbnails
from vidtag.plugins.checked.exporter import CheckedExporter, extensions_of
from vidtag.plugins.engine import Engine
from vidtag.plugins.options import parameters
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.files import PathLike
from vidtag.video.transcribe import cached_transcripts


class ResultOutputs(Outputs[Sequence[Result]]):
    """Outputs that exporter plugins write.

    inputs: files never to overwrite, besides those that the settings and the results name.
    several: whether the formats must be able to hold several videos.
    defaults: option values for whichever exporters have those options.
    pad: the seconds of `--pad`, which some exporter must take.
    stored_transcripts: gives those of a saved result's video, if the cache no longer has them.
    """

    def __init__(
        self,
        engine: Engine,
        arguments: Iterable[PathLike],
        *,
        inputs: Iterable[PathLike] = (),
        several: bool = False,
        defaults: Mapping[str, Any] | None = None,
        pad: float | None = None,
        stored_transcripts: Callable[[VideoFacts], Sequence[Transcript]] = lambda video: (),
    ) -> None:
        self._engine = engine
        self._several = several
        self._defaults = dict(defaults or {}) | ({} if pad is None else {"pad": pad})
        self._defaults_taken: set[str] = set()
        self._stored_transcripts = stored_transcripts
        self._needs: set[str] = set()
        formats = FormatTable(partial(_exporter_endings, engine), self._build_format)
        super().__init__(formats, arguments, [*inputs, *settings_inputs(engine.settings)])
        if pad is not None and "pad" not in self._defaults_taken:
            raise VidtagError(
                "--pad is for clips, reels and edit timelines. Add one, such as -o clips:FOLDER."
            )

    def write(self, content: Sequence[Result]) -> None:
        for result in content:
            if result.video.path:
                self._inputs += video_inputs(result.video.path)
        if "transcripts" in self._needs:
            content = [self._with_transcripts(result) for result in content]
        if "thumbnails" in self._needs:
            content = [with_thumbnails(result) for result in content]
        super().write(content)

    def _with_transcripts(self, result: Result) -> Result:
        video = result.video
        found = result.transcripts or cached_transcripts(str(video.sha256)) or self._stored_transcripts(video)
        return replace(result, transcripts=found)

    def _build_format(self, name: str) -> Format[Sequence[Result]]:
        options = parameters(self._engine.registry.find("exporter", name))
        defaults = {option: value for option, value in self._defaults.items() if option in options}
        self._defaults_taken.update(defaults)
        exporter = self._engine.build("exporter", name, **defaults)
        if self._several:
            _require_several(exporter)
        self._needs.update(exporter.needs)
        return Format(
            name,
            partial(_run_exporter, self._engine, exporter),
            is_folder=exporter.folder,
            file_names=exporter.planned_files,
        )


def _exporter_endings(engine: Engine) -> Endings:
    """The first exporter to claim each ending, and the errors of the exporters that cannot be imported."""
    names_by_ending: dict[str, str] = {}
    load_errors = []
    for entry in engine.registry:
        if entry.kind != "exporter":
            continue
        try:
            for ending in extensions_of(entry):
                names_by_ending.setdefault(ending, entry.name)
        except PluginError as error:
            load_errors.append(str(error))
    return Endings(names_by_ending, load_errors)


def _run_exporter(engine: Engine, exporter: CheckedExporter, results: Sequence[Result], path: Path) -> None:
    if len(results) != 1:
        _require_several(exporter)
    if "transcripts" not in exporter.needs:  # what it writes may be shared
        results = [replace(result, transcripts=()) for result in results]
    if "sound" not in exporter.needs:
        exporter.write_results(results, path)
        return
    from vidtag.exporting.web_sound import with_sound  # loads FFmpeg

    with TemporaryDirectory() as folder:
        exporter.write_results([with_sound(result, engine, Path(folder)) for result in results], path)


def _require_several(exporter: CheckedExporter) -> None:
    if not exporter.holds_several:
        name = exporter.plugin_info.name
        raise VidtagError(f"The format {name} holds one video. Choose another, such as html or csv.")
