"""Renders a report as one HTML page that needs no other file and no network."""

import base64
import hashlib
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from PIL import Image as Pillow

from vidtag.evaluation import formatting
from vidtag.evaluation.column_pieces import column_pieces
from vidtag.evaluation.report import Gallery, Plot, Questionnaire, Report, Table
from vidtag.support.privacy import without_folders
from vidtag.support.text import clock


@dataclass(frozen=True)
class Axis:
    """One axis of a plot."""

    ticks: Sequence[float]

    @classmethod
    def around(cls, values: Sequence[float]) -> "Axis":
        """About five round steps that hold all the values."""
        low, high = min(values, default=0), max(values, default=1)
        rough_step = (high - low or abs(high) or 1) / 6
        power = 10 ** math.floor(math.log10(rough_step))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough_step)
        first = math.floor(low / step + 1e-9)
        last = math.ceil(high / step - 1e-9)
        return cls([n * step for n in range(first, max(last, first + 1) + 1)])

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def to_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("vidtag.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_paths,
    )
    environment.filters |= {"data_address": _data_address, "shape": _shape}
    details = [part for part in report.parts if isinstance(part, Table) and part.detail]
    main_parts = [part for part in report.parts if not (isinstance(part, Table) and part.detail)]
    extras = report.page_extras()
    sections: list[Table | Gallery] = [part for part in main_parts if isinstance(part, Table)]
    sections += extras.galleries
    asked = extras.questionnaire
    script = files("vidtag.evaluation").joinpath("templates/report.js").read_text("utf-8")
    return environment.get_template("report.html").render(
        report=report,
        part_groups=[(kind.__name__, list(parts)) for kind, parts in groupby(main_parts, key=type)],
        titles=[part.title for part in sections],
        details=details,
        galleries=extras.galleries,
        judging=_judging_json(asked) if asked and asked.questions else None,
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        formatting=formatting,
        axes=_axes,
        pieces=column_pieces,
    )


def _judging_json(asked: Questionnaire) -> dict[str, Any]:
    jpegs = dict.fromkeys(question.jpeg for question in asked.questions)
    picture_numbers = {jpeg: number for number, jpeg in enumerate(jpegs)}
    questions = [
        {
            "key": f"{each.fingerprint} {each.start} {each.end} {each.tag}",
            "video": without_folders(each.video),
            "tag": each.tag,
            "start": each.start,
            "end": each.end,
            "when": f"{clock(each.time)}, for {clock(each.start)} to {clock(each.end)}",
            "picture": picture_numbers[each.jpeg],
        }
        for each in asked.questions
    ]
    return {
        "questions": questions,
        "pictures": list(map(_data_address, jpegs)),
        "earlier": [row._replace(video=without_folders(row.video))._asdict() for row in asked.earlier],
        "total": asked.total,
        "forMainFigures": asked.for_main_figures,
    }


def _data_address(jpeg: bytes) -> Markup:
    return Markup(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")


def _shape(jpeg: bytes) -> float:
    """Width over height."""
    with Pillow.open(io.BytesIO(jpeg)) as picture:
        return round(picture.width / picture.height, 4)


def _without_paths(value: object) -> object:
    """Applied to all that the template prints, since settings and errors name the user's folders."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return without_folders(str(value)) if is_text else value


def _axes(plot: Plot) -> tuple[Axis, Axis]:
    if plot.diagonal:
        points = [(0.0, 0.0), (1.0, 1.0)]
    else:
        points = [point for line in plot.lines.values() for point in line]
    return Axis.around([x for x, _ in points]), Axis.around([y for _, y in points])
