"""The formats in which a report can be saved or printed."""

import sys

from rich.console import Console

from vidtag.evaluation import html_format, terminal_format, text_formats
from vidtag.evaluation.report import Report
from vidtag.exporting.formats import FormatTable, text_writer

REPORT_FORMATS: FormatTable[Report] = FormatTable.from_writers(
    {
        "csv": text_formats.write_csv,
        "html": text_writer(html_format.to_html),
        "json": text_writer(text_formats.to_json),
        "md": text_writer(text_formats.to_markdown),
        "tex": text_writer(text_formats.to_latex),
        "txt": text_writer(terminal_format.to_text),
    }
)


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(text_formats.to_json(report))
    else:
        terminal_format.show(report, Console())
