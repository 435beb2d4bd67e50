"""All that is said and written in a video. No other format holds more than the words around a mention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vidtag import Line, Result, VidtagError, clock
from vidtag_plugins.exporters.common import one_line, save_text

_HEADINGS = {"said": "Said", "written": "Written"}


@dataclass
class FullTranscript:
    """The whole transcript, line by line: what is said, then what is written on screen."""

    written: bool = True
    """Whether to include the text on screen."""

    needs = ("transcripts",)

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        save_text(path, "\n".join("\n".join(self._lines(result)) + "\n" for result in results))

    def _lines(self, result: Result) -> Iterator[str]:
        title = one_line(result.video.title or Path(result.video.source).name)
        if not result.transcripts:
            raise VidtagError(
                f"There is no transcript of {title} in the cache or the library. "
                "Localize it again with its text sources on, and with -o transcript:FILE."
            )
        yield title
        for transcript in result.transcripts:
            if transcript.kind == "written" and not self.written:
                continue
            text = transcript.text
            origin = ", ".join(filter(None, [transcript.source, text.language]))
            yield f"\n{_HEADINGS[transcript.kind]} ({one_line(origin)})"
            yield from map(one_line, filter(None, [text.problem]))
            yield from map(_timed, text.lines) if text.lines else ["Nothing."]


def _timed(line: Line) -> str:
    return f"{clock(max(0, line.start))}-{clock(max(0, line.end))}  {one_line(line.text)}"
