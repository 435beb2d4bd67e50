"""Renders a report as one HTML page that needs no other file, no script and no network."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from vidtag.evaluation import formatting
from vidtag.evaluation.report import Plot, Report
from vidtag.support.privacy import without_folders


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
    environment.filters["base64"] = lambda data: Markup(base64.b64encode(data).decode())
    part_groups = [(kind.__name__, list(parts)) for kind, parts in groupby(report.parts, key=type)]
    return environment.get_template("report.html").render(
        report=report, part_groups=part_groups, formatting=formatting, axes=_axes
    )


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
