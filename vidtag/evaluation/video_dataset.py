"""Reads a data set of videos: its ground truth, shot boundaries and verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from vidtag.core.labels import Boundaries, Judgement, Labels, UnsureVerdict
from vidtag.evaluation.truth_table import read_truth_table
from vidtag.inputs.verdict_table import AnyVerdict, read_all_verdicts
from vidtag.support.errors import VidtagError
from vidtag.support.files import FileFinder, PathLike, read_text
from vidtag.support.progress import log

T = TypeVar("T")


@dataclass(frozen=True)
class VideoDataset:
    truth_file: Path
    labels: Mapping[str, Labels]
    """By each video's name: its path from the truth file's folder, or its address."""
    sources: Mapping[str, str]
    """Each video's file or address, by the same names."""
    files: Sequence[Path]
    """The files of the data set, which no output may replace."""
    verdict_files: Mapping[Path, int] = field(default_factory=dict)
    """The number of verdicts in each."""
    skipped_verdicts: Sequence[AnyVerdict] = ()
    """Those about words, and those that name no one video."""


def read_dataset(
    path: PathLike, verdicts: Sequence[PathLike] = (), exhaustive: bool | None = None
) -> VideoDataset:
    """The data set in a folder or a truth file. `exhaustive` overrides that setting in the labels."""
    truth_file = _truth_file(Path(path)) if Path(path).is_dir() else Path(path)
    is_json = truth_file.suffix.lower() == ".json"
    labels = _read_json(truth_file, Labels) if is_json else read_truth_table(truth_file)
    if not labels:
        raise VidtagError(f"{truth_file} lists no video. Add some; see docs/evaluation.md.")
    boundaries_file = truth_file.with_name("boundaries.json")
    boundaries = _read_json(boundaries_file, Boundaries) if boundaries_file.is_file() else {}
    by_file = {Path(file): read_all_verdicts(Path(file)) for file in verdicts}
    by_video, skipped = _verdicts_by_video(by_file, list(labels))
    for name, video in labels.items():
        decided = [verdict for verdict in by_video[name] if isinstance(verdict, Judgement)]
        undecided = [verdict for verdict in by_video[name] if isinstance(verdict, UnsureVerdict)]
        labels[name] = replace(
            video,
            boundaries=boundaries.get(name, video.boundaries),
            verdicts=(*video.verdicts, *decided),
            unsure_verdicts=(*video.unsure_verdicts, *undecided),
            exhaustive=video.exhaustive if exhaustive is None else exhaustive,
        )
    folder = truth_file.parent
    finder = FileFinder(folder)
    paths = {name: finder.find(name) or folder / name for name in labels if "://" not in name}
    sources = {name: str(paths.get(name, name)) for name in labels}
    files = [truth_file, boundaries_file, *by_file, *paths.values()]
    verdict_counts = {file: len(verdicts) for file, verdicts in by_file.items()}
    return VideoDataset(truth_file, labels, sources, files, verdict_counts, skipped)


def _truth_file(folder: Path) -> Path:
    found = sorted(path for path in folder.iterdir() if path.name.lower() in ("truth.json", "truth.csv"))
    if len(found) > 1:
        raise VidtagError(f"{folder} has both {found[0].name} and {found[1].name}. Name the one to use.")
    if not found:
        raise VidtagError(
            f"{folder} has no truth.json or truth.csv. Name the file of labels, or write a truth.csv with "
            "the columns video, category, tag, start and end."
        )
    return found[0]


def _read_json(path: Path, kind: type[T]) -> dict[str, T]:
    adapter = TypeAdapter(dict[str, kind], config=ConfigDict(allow_inf_nan=False))  # type: ignore[valid-type]
    try:
        return adapter.validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f", {part}" for part in first["loc"] if part != "[key]")
        problem = first["msg"].removeprefix("Value error, ")
        raise VidtagError(f"{path}{where}: {problem}. See docs/evaluation.md for the format.") from None


def _verdicts_by_video(
    by_file: Mapping[Path, Sequence[AnyVerdict]], names: Sequence[str]
) -> tuple[dict[str, list[AnyVerdict]], list[AnyVerdict]]:
    """Each video's verdicts, and those that are skipped. Of verdicts on one tag and span, the last is kept.

    A verdict finds its video by the data set's name for it, or else by a unique file name.
    """
    by_file_name: dict[str, list[str]] = {}
    for name in names:
        by_file_name.setdefault(_file_name(name), []).append(name)
    latest: dict[str, dict[object, AnyVerdict]] = {name: {} for name in names}
    skipped = []
    for path, verdicts in by_file.items():
        skipped += [verdict for verdict in verdicts if verdict.kind != "seen"]
        unmatched = []
        for verdict in (each for each in verdicts if each.kind == "seen"):
            video = verdict.video
            matches = [video] if video in latest else by_file_name.get(_file_name(video), [])
            if len(matches) == 1:
                span = Labels.key(verdict.tag), verdict.start, verdict.end
                latest[matches[0]].pop(span, None)  # so that it takes the later place in the order
                latest[matches[0]][span] = verdict
            else:
                unmatched.append(verdict)
        if unmatched:
            message = "Skipped %d verdicts in %s that name no one video of the data set, such as %r."
            log.warning(message, len(unmatched), path, unmatched[0].video)
        skipped += unmatched
    return {name: list(by_span.values()) for name, by_span in latest.items()}, skipped


def _file_name(video: str) -> str:
    return Labels.key(PureWindowsPath(video).name)  # a Windows path may have either slash
