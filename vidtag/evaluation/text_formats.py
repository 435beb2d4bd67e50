"""Renders a report as JSON, CSV, Markdown or LaTeX. Only the HTML page has pictures."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from vidtag.evaluation import formatting
from vidtag.evaluation.report import Cell, Estimate, Plot, Report, Table
from vidtag.exporting.sheets import write_sheet
from vidtag.support.text import printable

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$"}
)


def to_json(report: Report) -> str:
    document = {
        **report.figures,
        "tables": [
            {"title": table.title, "note": table.note, "columns": table.columns, "rows": table.rows}
            for table in _tables(report)
        ],
        "plots": [part for part in report.parts if isinstance(part, Plot)],
        "notices": report.notices,
        "provenance": report.provenance,
    }
    return json.dumps(document, default=asdict, allow_nan=False) + "\n"


def write_csv(report: Report, path: Path) -> None:
    """A row for each cell or point, so that the whole report loads as one data frame."""
    write_sheet(path, ["table", "row", "group", "column", "value", "low", "high"], _csv_rows(report))


def _csv_rows(report: Report) -> Iterator[tuple[Cell, ...]]:
    for part in report.parts:
        if isinstance(part, Table):
            for name, *cells in part.rows:
                for column, cell in zip(part.columns[1:], cells, strict=True):
                    values = asdict(cell).values() if isinstance(cell, Estimate) else (cell, None, None)
                    yield part.title, name, *formatting.group_and_heading(column), *values
        elif isinstance(part, Plot):
            for line, points in part.lines.items():
                yield from ((part.title, x, line, part.y_label, y, None, None) for x, y in points)
    for notice in report.notices:
        yield "Notices", "", "", "", notice, None, None
    for name, text in formatting.flattened(report.provenance):
        yield "Provenance", name, "", "", text, None, None


def to_markdown(report: Report) -> str:
    blocks = [f"# {_escape_markdown(report.title)}", _escape_markdown(report.summary)]
    blocks += [f"> {_escape_markdown(notice)}" for notice in report.notices]
    for table in _tables(report):
        rows = [
            [_escape_markdown(formatting.full_heading(column)) for column in table.columns],
            [":--" if is_text else "--:" for is_text in formatting.text_columns(table)],
            *(
                [_escape_markdown(formatting.cell_text(cell, table.digits)) for cell in row]
                for row in table.rows
            ),
        ]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"## {_escape_markdown(table.title)}", grid, _escape_markdown(table.note)]
    if facts := [
        _escape_markdown(f"{name}: {text}") for name, text in formatting.flattened(report.provenance)
    ]:
        blocks += ["## Provenance", "\n".join(f"- {fact}" for fact in facts)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*|<>~$]|(?<=\])\(|&(?=#?\w+;)|\b_|_\b", r"\\\g<0>", printable(text))


def to_latex(report: Report) -> str:
    """Tables to `\\input`."""
    facts = [f"{name}: {text}" for name, text in formatting.flattened(report.provenance)]
    comments = [
        report.title,
        report.summary,
        *report.notices,
        *facts,
        r"Needs \usepackage{booktabs,graphicx}.",
    ]
    header = "\n".join(f"% {printable(comment)}" for comment in comments if comment)
    return "\n\n".join([header, *("\n".join(_latex_table(table)) for table in _tables(report))]) + "\n"


def _latex_table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell_text(cell: Cell) -> str:
        value = formatting.value_text(cell, table.digits)
        interval = formatting.interval_text(cell, table.digits)
        return _escape_latex(value) + (rf" {{\scriptsize {interval}}}" if interval else "")

    alignment = "".join("l" if is_text else "r" for is_text in formatting.text_columns(table))
    yield r"\begin{table*}\centering"
    yield rf"\caption{{{_escape_latex(f'{table.title}. {table.note}'.strip())}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{{alignment}}}"
    yield r"\toprule"
    if groups := formatting.column_groups(table):
        yield line(rf"\multicolumn{{{width}}}{{c}}{{{_escape_latex(group)}}}" for group, width in groups)
    yield line(_escape_latex(formatting.group_and_heading(column)[1]) for column in table.columns)
    for number, row in enumerate(table.rows):
        if number in (0, len(table.rows) - table.summary_rows):
            yield r"\midrule"
        yield line(map(cell_text, row))
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table*}")


def _escape_latex(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)


def _tables(report: Report) -> list[Table]:
    return [part for part in report.parts if isinstance(part, Table)]
