"""The coordinates of the learning curves, box plots and records' trends, which templates draw as SVG."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil, floor, log, log10
from operator import itemgetter
from typing import NamedTuple

from annotator.reporting.cells import as_text, number_of
from learner.dataset.record import Value
from learner.validation.laboratory.report import Report
from learner.validation.laboratory.runs import MEASURES, TIMES, Measure
from learner.validation.laboratory.tables import TITLES, figure
from learner.validation.measures import shown

CURVE_LEFT, CURVE_RIGHT, CURVE_TOP, CURVE_BOTTOM = 8, 124, 4, 28
TREND_LEFT, TREND_RIGHT, TREND_TOP, TREND_BOTTOM = 84, 354, 10, 80
BOX_LEFT, BOX_RIGHT, BOX_ROW = 16, 344, 36
_SHORTEST_TIME = 0.001


class Dot(NamedTuple):
    """A point of a learning curve."""

    x: float
    y: float
    pages: int


class Curve(NamedTuple):
    """A learning curve, and the same in words."""

    dots: list[Dot]
    words: str


def curve(scores: Sequence[tuple[int, float | None]]) -> Curve | None:
    """F1 by pages learnt from. The height always spans 0 to 1, so that a small gain looks small."""
    defined = [(pages, f1) for pages, f1 in scores if f1 is not None]
    if len(scores) < 2 or not defined:
        return None
    dots = [
        Dot(
            round(CURVE_LEFT + (CURVE_RIGHT - CURVE_LEFT) * log(pages) / log(scores[-1][0]), 1),
            round(CURVE_BOTTOM - (CURVE_BOTTOM - CURVE_TOP) * f1, 1),
            pages,
        )
        for pages, f1 in defined
    ]
    return Curve(dots, "F1 " + ", ".join(f"{shown(f1)} with {n} page{'s' * (n > 1)}" for n, f1 in defined))


class Trend(NamedTuple):
    """The chart of a number over time, with the labels of its axes."""

    name: str
    dots: list[tuple[float, float]]
    low: str
    high: str
    first: datetime
    last: datetime


def trend(name: str, values: Sequence[tuple[datetime, Value]]) -> Trend | None:
    """The values come oldest first. None unless they are numbers that vary, and in one currency."""
    points = [(at, number, value) for at, value in values if (number := number_of(value)) is not None]
    currencies = {value.typed["currency"] for *_, value in points if isinstance(value.typed, dict)}
    if len({number for _, number, _ in points}) < 2 or len(currencies) > 1:
        return None
    first, last = points[0][0], points[-1][0]
    (_, low, lowest), (_, high, highest) = min(points, key=itemgetter(1)), max(points, key=itemgetter(1))
    dots = [
        (
            round(TREND_LEFT + (TREND_RIGHT - TREND_LEFT) * ((at - first) / (last - first or timedelta(1))), 1),
            round(TREND_BOTTOM - (TREND_BOTTOM - TREND_TOP) * (number - low) / (high - low), 1),
        )
        for at, number, _ in points
    ]
    return Trend(name, dots, as_text(lowest.typed), as_text(highest.typed), first, last)


class BoxRow(NamedTuple):
    """One learner's box in a box plot. `xs` has its minimum, quartiles and maximum, or nothing if it has no value."""

    name: str
    y: int
    xs: tuple[float, ...]
    words: str

    @property
    def width(self) -> float:
        return round(self.xs[3] - self.xs[1], 1)


class BoxPlot(NamedTuple):
    """The box plot of one measure."""

    title: str
    rows: list[BoxRow]
    ticks: list[tuple[float, str]]
    height: int


def box_plots(report: Report) -> list[BoxPlot]:
    return [_box_plot(report, measure) for measure in sorted(MEASURES, key=lambda measure: measure != "f1")]


def _box_plot(report: Report, measure: Measure) -> BoxPlot:
    """Scores on an axis from 0 to 1. Times on a logarithmic one, as learners differ by orders of magnitude."""
    timed = measure in TIMES

    def scaled(value: float) -> float:
        return log10(max(value, _SHORTEST_TIME)) if timed else value

    boxes = [box for one in report.standings if (box := one.boxes.get(measure))]
    low = floor(min(scaled(box.minimum) for box in boxes)) if timed and boxes else 0
    high = max(ceil(max(scaled(box.maximum) for box in boxes)), low + 1) if timed and boxes else 1

    def x(value: float) -> float:
        return round(BOX_LEFT + (BOX_RIGHT - BOX_LEFT) * (scaled(value) - low) / (high - low), 1)

    rows = []
    for number, standing in enumerate(sorted(report.standings, key=lambda one: (one.failure_ratio > 0, -one.k))):
        points: tuple[float, ...] = ()
        words = "failed" if standing.failure_ratio == 1 else shown(None)
        if box := standing.boxes.get(measure):
            points = box.minimum, box.lower_quartile, box.median, box.upper_quartile, box.maximum
            least, median, most = (figure(measure, point) for point in points[::2])
            words = f"median {median}, from {least} to {most}"
        rows.append(BoxRow(standing.variant.name, number * BOX_ROW, tuple(map(x, points)), words))
    ticks = [10.0**power for power in range(low, high + 1)] if timed else [0, 0.25, 0.5, 0.75, 1]
    title = TITLES[measure] + (", CPU seconds on a log scale" if timed else "")
    return BoxPlot(title, rows, [(x(tick), f"{tick:g}") for tick in ticks], len(rows) * BOX_ROW)
