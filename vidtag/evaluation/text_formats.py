"""Renders a report as JSON, CSV, Markdown or LaTeX. Only the HTML page has pictures."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from vidtag.evaluation import formatting
from vidtag.evaluation.report import Cell, Estimate, Plot, Report, Table
from vidtag.exporting.sheets import write_sheet
from vidtag.support.text import printable

_CSV_COLUMNS = ("table", "row", "group", "column", "value", "low", "high", "best", "remark")
_LATEX_ROWS = 40
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$"}
)


def to_json(report: Report) -> str:
    document = {
        **report.figures,
        "tables": list(map(_table_json, _tables(report))),
        "plots": [part for part in report.parts if isinstance(part, Plot)],
        "notices": report.notices,
        "provenance": report.provenance,
    }
    return json.dumps(document, default=asdict, allow_nan=False) + "\n"


def _table_json(table: Table) -> dict[str, Any]:
    notes = {
        (row, column): formatting.noted(cell)
        for row, cells in enumerate(table.rows)
        for column, cell in enumerate(cells)
    }
    return {
        "title": table.title,
        "note": table.note,
        "columns": table.columns,
        "rows": [list(map(formatting.plain, row)) for row in table.rows],
        "best": [place for place, cell in notes.items() if cell.best],
        "remarks": [[*place, cell.remark] for place, cell in notes.items() if cell.remark],
    }


def write_csv(report: Report, path: Path) -> None:
    """A row for each cell or point, so that the whole report loads as one data frame."""
    rows = [row + (None,) * (len(_CSV_COLUMNS) - len(row)) for row in _csv_rows(report)]
    write_sheet(path, _CSV_COLUMNS, rows)


def _csv_rows(report: Report) -> Iterator[tuple[Cell, ...]]:
    for part in report.parts:
        if isinstance(part, Table):
            for name, *cells in part.rows:
                for column, cell in zip(part.columns[1:], cells, strict=True):
                    yield part.title, name, *formatting.group_and_heading(column), *_csv_cells(cell)
        elif isinstance(part, Plot):
            for line, points in part.lines.items():
                yield from ((part.title, x, line, part.y_label, y) for x, y in points)
    for notice in report.notices:
        yield "Notices", "", "", "", notice
    for name, text in formatting.flattened(report.provenance):
        yield "Provenance", name, "", "", text


def _csv_cells(cell: Cell) -> tuple[Cell, ...]:
    value, notes = formatting.plain(cell), formatting.noted(cell)
    values = astuple(value) if isinstance(value, Estimate) else (value, None, None)
    return *values, "yes" if notes.best else None, notes.remark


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
    tables = [piece for table in _tables(report) for piece in _page_sized(table)]
    return "\n\n".join([header, *("\n".join(_latex_table(table)) for table in tables)]) + "\n"


def _page_sized(table: Table) -> Iterator[Table]:
    """A float cannot break across pages, so a long table is split."""
    for start in range(0, len(table.rows), _LATEX_ROWS):
        summary_rows = max(
            0, min(start + _LATEX_ROWS, len(table.rows)) - len(table.rows) + table.summary_rows
        )
        title = f"{table.title}, continued" if start else table.title
        yield replace(
            table, title=title, rows=table.rows[start : start + _LATEX_ROWS], summary_rows=summary_rows
        )


def _latex_table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell_text(cell: Cell) -> str:
        value = formatting.value_text(cell, table.digits)
        small = formatting.small_print(cell, table.digits)
        return _escape_latex(value) + (rf" {{\scriptsize {small}}}" if small else "")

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
