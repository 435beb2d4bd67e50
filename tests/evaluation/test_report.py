import csv
import io
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from clips import flat
from vidtag import VidtagError, to_jpeg
from vidtag.evaluation import terminal_format
from vidtag.evaluation.column_pieces import column_pieces
from vidtag.evaluation.html_format import Axis
from vidtag.evaluation.report import Card, Estimate, Gallery, PageExtras, Picture, Plot, Report, Table
from vidtag.evaluation.report_formats import REPORT_FORMATS, print_report
from vidtag.exporting.outputs import Outputs

AWKWARD = "=<b>*R&D*</b> | 50% [é](x) \\ #1_"
PICTURE = Picture(to_jpeg(flat(128), 64), AWKWARD, (0.25, 0.5, 0.75, 1))
REPORT = Report(
    title=AWKWARD,
    parts=[
        Table(
            "Scores",
            ["Name", (AWKWARD, "Acc."), (AWKWARD, "n")],
            [[AWKWARD, None, 0], ["All\x1b[2J", Estimate(0.5, 0.25, 0.75), 1200]],
            digits=2,
            summary_rows=1,
        ),
        Plot("Curve", "x", "y", {AWKWARD: [(0, 0.1), (1, 0.9)], "empty": []}),
    ],
    page_extras=lambda: PageExtras([Gallery("Mistakes", [Card(AWKWARD, AWKWARD, [PICTURE])])]),
    figures={"f1": 0.5},
    notices=[AWKWARD],
    provenance={"versions": {"vidtag": "1.2"}},
)


@pytest.fixture
def saved(tmp_path):
    def save(extension):
        Outputs(REPORT_FORMATS, [tmp_path / f"report{extension}"]).write(REPORT)
        return (tmp_path / f"report{extension}").read_text("utf-8-sig")

    return save


def test_json(saved):
    document = json.loads(saved(".JSON"))
    assert document["f1"] == 0.5
    assert document["tables"][0]["rows"][1][1] == {"value": 0.5, "low": 0.25, "high": 0.75}
    assert document["plots"][0]["lines"][AWKWARD] == [[0, 0.1], [1, 0.9]]


def test_csv_has_a_row_a_cell_and_no_formula(saved):
    rows = [list(row.values()) for row in csv.DictReader(io.StringIO(saved(".csv")))]
    assert rows[0] == ["Scores", f"'{AWKWARD}", f"'{AWKWARD}", "Acc.", "", "", "", "", ""]
    assert rows[2][3:] == ["Acc.", "0.5", "0.25", "0.75", "", ""]
    assert rows[-1][:2] == ["Provenance", "versions.vidtag"]


def test_markdown_keeps_text_as_text(saved):
    tokens = MarkdownIt().enable("table").parse(saved(".md"))
    cells = [inside.children for opening, inside in pairwise(tokens) if opening.type == "td_open"]
    texts = ["".join(child.content for child in children) for children in cells]
    assert texts == [AWKWARD, "", "0", "All [2J", "0.50 [0.25, 0.75]", "1,200"]
    assert {child.type for children in cells for child in children} == {"text"}


def test_latex_escapes_its_special_characters(saved):
    rows = [line for line in saved(".tex").splitlines() if line.endswith(r"\\")]
    assert [len(re.split(r"(?<!\\)&", row)) for row in rows] == [2, 3, 3, 3]
    assert not any(re.search(r"(?<!\\)[%#_]", row) for row in rows)
    assert r"0.50 {\scriptsize [0.25, 0.75]}" in rows[-1]


def test_a_narrow_terminal_splits_a_wide_table_and_cuts_no_figure():
    columns = ["Name", *((f"group {n}", heading) for n in range(8) for heading in "ab")]
    table = Table("Wide", columns, [["row\x1b[2J", *(n + 0.125 for n in range(16))]])
    terminal_format.show(Report("Title", parts=[table]), Console(file=(text := io.StringIO()), width=50))
    assert all(f"{n}.125" in text.getvalue().split() for n in range(16))
    assert max(map(len, text.getvalue().splitlines())) <= 50
    assert "\x1b" not in text.getvalue()


def test_the_page_in_a_browser(saved, tmp_path, browser):
    saved(".html")
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.title() == page.inner_text("tbody th") == page.inner_text(".card b") == AWKWARD
    assert page.evaluate("document.images[0].naturalWidth") == 64
    frame, region = (page.locator(f".card {part}").bounding_box() for part in ("img", ".region"))
    corner = (region["x"] - frame["x"]) / frame["width"], (region["y"] - frame["y"]) / frame["height"]
    assert (*corner, region["width"] / frame["width"]) == pytest.approx((0.25, 0.5, 0.5), abs=0.01)
    assert page.locator("svg circle").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_a_long_table_is_previewed_and_every_saved_form_has_all_of_it(tmp_path, browser, capsys):
    rows = [[f"tag{number}", number] for number in range(50)]
    report = Report("Title", parts=[Table("Long", ["Tag", "n"], rows, preview=2)])
    print_report(report, as_json=False)
    assert re.findall(r"tag\d+|first 2 of 50", capsys.readouterr().out) == ["tag0", "tag1", "first 2 of 50"]
    paths = [tmp_path / f"report.{form}" for form in ("html", "txt", "tex", "md", "csv", "json")]
    Outputs(REPORT_FORMATS, paths).write(report)
    assert all(len(re.findall(r"tag\d+", path.read_text("utf-8"))) == 50 for path in paths)
    page = browser.new_page()
    page.goto(paths[0].as_uri())
    assert page.locator("tbody tr:visible").count() == 2
    page.click("text=Show all 50 rows")
    assert page.locator("tbody tr:visible").count() == 50


@given(st.lists(st.tuples(st.sampled_from(["", "F1", "mAP"]), st.text("ab ", max_size=30)), max_size=60))
def test_pieces_hold_each_column_once_and_in_order(columns):
    pieces = column_pieces(Table("", ["Name", *columns], []))
    assert [number for piece in pieces for number in piece[1:]] == list(range(1, len(columns) + 1))
    assert all(piece[0] == 0 and len(piece) <= 17 for piece in pieces)


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 1000), max_size=5))
def test_an_axis_holds_its_values_in_a_few_steps(values):
    axis = Axis.around(values)
    assert 2 <= len(axis.ticks) <= 9
    assert all(-1e-6 <= axis.share(value) <= 1 + 1e-6 for value in values)


def test_a_report_that_cannot_be_saved_is_still_printed(tmp_path, capsys):
    (tmp_path / "gone").mkdir()
    outputs = Outputs(REPORT_FORMATS, [tmp_path / "gone" / "report.md", tmp_path / "report.tex"])
    (tmp_path / "gone").rmdir()
    with pytest.raises(VidtagError, match="no folder"):
        outputs.show_and_write(REPORT, lambda: print_report(REPORT, as_json=True))
    assert (tmp_path / "report.tex").exists()
    assert json.loads(capsys.readouterr().out)["f1"] == 0.5


def test_the_page_names_no_folder_of_the_users(tmp_path):
    report = Report(
        "Evaluation",
        parts=[Table("Each video", ["Video"], [["/srv/ann lee/a.mp4"]])],
        notices=["Left out b.mp4: /srv/ann lee/b.mp4 is empty."],
        provenance={"truth": "/srv/ann lee/truth.csv", "photos": ["C:\\Users\\ann lee\\pets"]},
    )
    Outputs(REPORT_FORMATS, [tmp_path / "report.html"]).write(report)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ann lee" not in page
    assert all(text in page for text in (">a.mp4<", "b.mp4: b.mp4 is empty.", ">truth.csv<", ">pets<"))
