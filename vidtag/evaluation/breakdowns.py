"""Tables of figures by category, by tag and by video, with the methods side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vidtag.core.trial import Trial
from vidtag.evaluation import side_by_side
from vidtag.evaluation.measurement import Measurement
from vidtag.evaluation.method_evaluation import MethodEvaluation, MethodsByName
from vidtag.evaluation.report import Cell, Column, Table
from vidtag.evaluation.side_by_side import SideBySide
from vidtag.support.text import counted

Groups = Callable[[MethodEvaluation], Mapping[str, Measurement[Trial]]]

DIGITS = 2
TAGS_PREVIEWED = 10


@dataclass(frozen=True)
class Subject:
    """What a table measures."""

    title: str
    figures: Mapping[str, str]
    """Each figure's heading, by its name."""
    counts: Mapping[str, str]
    """The same for the counts of labels, which do not depend on the method."""
    note: str = ""


OWN_TAGS = Subject(
    "Own tags",
    {"f1": "F1", "temporal_iou": "Temporal IoU", "own_tag_map": "mAP"},
    {"own_tags_appearing": "Tags", "own_tags_visible": "Sightings"},
    "Tags: own tags that are ever visible. Sightings: each one's scored moments at which it is, added up. "
    "Blank: nothing to measure.",
)
EACH_OWN_TAG = replace(
    OWN_TAGS,
    counts={"own_tags_visible": "Sightings"},
    note="Sightings: scored moments at which it is visible. Blank: nothing to measure.",
)
SAID_AND_WRITTEN = Subject(
    "Said and written",
    {
        "found": "Found",
        "decoys_claimed": "Decoys claimed",
        "said_precision": "Said precision",
        "said_recall": "Said recall",
        "written_precision": "Written precision",
        "written_recall": "Written recall",
    },
    {"present_tags": "Present", "decoys": "Decoys", "said_tags": "Said", "written_tags": "Written"},
    "Present, Decoys, Said and Written count the tags so labelled. Blank: nothing to measure.",
)
EACH_SAID_OR_WRITTEN_TAG = replace(
    SAID_AND_WRITTEN,
    counts={"said_times": "Said", "written_times": "Written"},
    note="Said, Written: how often the labels say that it is. Blank: nothing to measure.",
)
SUGGESTIONS = Subject(
    "Suggestions",
    {
        "suggestion_accuracy": "Accuracy",
        "correct_suggestions": "Right a shot",
        "suggestions_judged": "Judged",
    },
    {},
    "At each method's own threshold. Blank: there is no suggestion, or some are unjudged.",
)
_EACH_VIDEO = Subject(
    "Each video",
    {
        "f1": "F1",
        "precision": "Precision",
        "recall": "Recall",
        "found": "Found",
        "decoys_claimed": "Decoys claimed",
        "suggestion_accuracy": "Suggestion accuracy",
        "correct_suggestions": "Right suggestions a shot",
        "boundary_f1": "Boundary F1",
    },
    {},
)


def by_category(subject: Subject, methods: MethodsByName) -> Table:
    rows = _side_by_side(methods, lambda method: method.category_measurements)
    note = f"{subject.note} {side_by_side.INTERVALS_NOTE}"
    table = _table(subject, methods, "Category", [*rows, ("All videos", overall(methods))], note)
    return replace(table, title=f"{subject.title} by category", summary_rows=1)


def by_tag(subject: Subject, methods: MethodsByName) -> Table:
    """The tags with the most labels come first."""

    def label_count(row: tuple[str, SideBySide]) -> float:
        return sum(row[1].by_method[0].figures.get(count) or 0 for count in subject.counts)

    rows = list(_side_by_side(methods, lambda method: method.tag_measurements))
    measured = [(tag, row) for tag, row in rows if any(map(row.has, subject.figures))]
    note = f"{subject.note} Intervals are not computed for single tags."
    if len(measured) < len(rows):
        note += f" Left out: {counted(len(rows) - len(measured), 'tag')} with nothing to measure."
    table = _table(subject, methods, "Tag", sorted(measured, key=label_count, reverse=True), note)
    return replace(table, title=f"{subject.title} by tag", preview=TAGS_PREVIEWED)


def by_video(methods: MethodsByName) -> Table:
    rows = list(_side_by_side(methods, lambda method: method.video_measurements))
    return replace(_table(_EACH_VIDEO, methods, "Video", rows, note="", count_videos=False), detail=True)


def overall(methods: MethodsByName) -> SideBySide:
    """The methods on all the videos."""
    first = next(iter(methods.values()))
    return SideBySide([method.measurement for method in methods.values()], first.evaluators.better())


def _side_by_side(methods: MethodsByName, groups_of: Groups) -> Iterator[tuple[str, SideBySide]]:
    by_method = [groups_of(method) for method in methods.values()]
    better = next(iter(methods.values())).evaluators.better()
    for group in by_method[0]:
        yield group, SideBySide([measurements[group] for measurements in by_method], better)


def _table(
    subject: Subject,
    methods: MethodsByName,
    row_heading: str,
    rows: Sequence[tuple[str, SideBySide]],
    note: str,
    count_videos: bool = True,
) -> Table:
    """It has only the subject's columns that some row has a value for."""
    counts = [count for count in subject.counts if any(row.has(count) for _, row in rows)]
    figures = [figure for figure in subject.figures if any(row.has(figure) for _, row in rows)]
    columns: list[Column] = [
        row_heading,
        *["Videos"] * count_videos,
        *map(subject.counts.__getitem__, counts),
    ]
    for figure in figures:
        columns += _figure_columns(subject.figures[figure], list(methods))

    def cells(row: SideBySide) -> Iterator[Cell]:
        first = row.by_method[0]
        if count_videos:
            yield len(first.trials)
        yield from map(first.figures.get, counts)
        for figure in figures:
            yield from row.cells(figure, DIGITS)

    body: list[list[Cell]] = [[name, *cells(row)] for name, row in rows] if figures else []
    note = f"{note} {side_by_side.comparison_note(list(methods))}".strip()
    return Table(subject.title, columns, body, note, DIGITS)


def _figure_columns(heading: str, methods: Sequence[str]) -> list[Column]:
    if len(methods) == 1:
        return [heading]
    return [(heading, each) for each in side_by_side.headings(methods, difference="diff.")]
