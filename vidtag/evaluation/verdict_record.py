"""What became of each verdict: whether the figures use it and, if not, why."""

from collections import Counter
from collections.abc import Iterator, Sequence

from vidtag.core.labels import Judgement, Labels
from vidtag.core.trial import Trial
from vidtag.evaluation.report import Cell, Table, VerdictRow
from vidtag.evaluation.trials import between
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.inputs.verdict_table import AnyVerdict
from vidtag.support.text import counted

_WORDS = ("right", "wrong", "unsure")
_USED = "used"
_CONTRADICTED = "not used: a label says otherwise"
_COVERED = "not used: a label covers it"
_NO_MOMENT = "not used: it holds no scored moment"
_NO_VIDEO = "not used: its video is not among these"
_NOT_OF_PICTURES = "not used: it is about words"


class VerdictRecord:
    """The `trials` may be any method's, as labels and verdicts are the same for all."""

    def __init__(self, dataset: VideoDataset, trials: Sequence[Trial]) -> None:
        self.dataset = dataset
        by_name = {trial.name: trial for trial in trials}
        self.outcomes = [
            (row, _outcome(row, by_name[video]) if video in by_name else _NO_VIDEO)
            for video, labels in dataset.labels.items()
            for row in verdict_rows(video, labels)
        ]
        self.outcomes += [
            (_row(verdict.video, verdict), _NO_VIDEO if verdict.kind == "seen" else _NOT_OF_PICTURES)
            for verdict in dataset.skipped_verdicts
        ]

    def totals_table(self) -> Table:
        counts = Counter((outcome, row.verdict) for row, outcome in self.outcomes)
        outcomes = sorted({outcome for outcome, _ in counts}, reverse=True)  # "used" comes first
        rows: list[list[Cell]] = [[each, *(counts[each, word] for word in _WORDS)] for each in outcomes]
        files = ", ".join(path.name for path in self.dataset.verdict_files) or self.dataset.truth_file.name
        return Table(
            "Verdicts",
            ["Outcome", *_WORDS],
            rows,
            f"Whether these figures use the verdicts in {files}. None overrides a label.",
        )

    def full_table(self) -> Table:
        rows: list[list[Cell]] = [[*row, outcome] for row, outcome in self.outcomes]
        return Table(
            "Each verdict", ["Video", "Tag", "Start", "End", "Verdict", "Outcome"], rows, detail=True
        )

    def notices(self) -> Iterator[str]:
        if contradicted := sum(outcome == _CONTRADICTED for _, outcome in self.outcomes):
            yield (
                f"The labels contradict {counted(contradicted, 'verdict')}, and the labels stand. Correct "
                "them or, if a word without a label may still be there, evaluate with --not-exhaustive."
            )
        for path, count in self.dataset.verdict_files.items():
            if not count:
                yield f"{path} holds no verdict. A page saves its verdicts.csv among the browser's downloads."


def verdict_rows(video: str, labels: Labels) -> list[VerdictRow]:
    verdicts: list[AnyVerdict] = [*labels.verdicts, *labels.unsure_verdicts]
    return [_row(video, verdict) for verdict in verdicts]


def _row(video: str, verdict: AnyVerdict) -> VerdictRow:
    word = ("right" if verdict.right else "wrong") if isinstance(verdict, Judgement) else "unsure"
    return VerdictRow(video, verdict.tag, float(verdict.start), float(verdict.end), word)


def _outcome(row: VerdictRow, trial: Trial) -> str:
    assert trial.times is not None and trial.by_verdict is not None
    cells = between(trial.times, row.start, row.end), trial.tags.index(Labels.key(row.tag))
    if trial.by_verdict[cells].any():
        return _USED
    if not trial.truth[cells].size:
        return _NO_MOMENT
    labelled_right = trial.truth[cells].any()
    disagrees = row.verdict == ("wrong" if labelled_right else "right")
    return _CONTRADICTED if disagrees and trial.judged[cells].any() else _COVERED
