"""A report as tables of text, for the terminal, Markdown or a screen."""

from collections.abc import Iterator

from msgspec import Struct

from learner.validation.laboratory.report import Report, Standing, VariantOnDataset
from learner.validation.laboratory.runs import MEASURES, TIMES, Measure
from learner.validation.laboratory.significance import ALPHA, MIN_DATASETS, Correlation
from learner.validation.measures import shown

TITLES: dict[Measure, str] = dict(
    zip(MEASURES, ("Precision", "Recall", "F1", "Learning time", "Extraction time"), strict=True)
)
SYMBOLS: dict[Measure, str] = dict(zip(MEASURES, ("P", "R", "F1", "LT", "ET"), strict=True))
FAILED = "failed"


class Table(Struct, frozen=True):
    """A table of text with its title and notes."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...] = ()

    def markdown(self) -> str:
        """Padded, so that it reads in a terminal too."""
        rows = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        return "\n\n".join(filter(None, [f"## {self.title}", "\n".join(lines), "\n".join(self.notes)]))


def figure(measure: Measure, value: float | None) -> str:
    return f"{value:.3f}" if measure in TIMES and value is not None else shown(value)


def tables_of(report: Report) -> list[Table]:
    tables = [_by_dataset(report), *(_summary(report, measure) for measure in MEASURES)]
    return [table for table in (*tables, _correlations(report), _failures(report), _ranking(report)) if table.rows]


def verdict(report: Report) -> str:
    if report.winner is None or report.most_accurate is None:
        return "There is no winner: every learner failed on a dataset or found no right value."
    sentence = f"{report.winner.name} has the highest K of the learners that never failed."
    if report.most_accurate != report.winner:
        sentence += f" {report.most_accurate.name} has a higher F1: K also rewards speed and steadiness."
    return sentence


def _ranking(report: Report) -> Table:
    rows = (
        (one.variant.name, *(_spread(one, m) for m in MEASURES), f"{one.failure_ratio:.2f}", f"{one.k:.2f}")
        for one in sorted(report.standings, key=lambda one: (one.failure_ratio > 0, -one.k))
    )
    weights = ", ".join(f"{SYMBOLS[m]} {weight:g}" for m in MEASURES if (weight := getattr(report.weights, m)))
    notes = [
        f"Mean ± deviation over {report.boxes_over}. LT and ET are CPU seconds to learn and to extract.",
        f"FR is the share of datasets on which a learner failed; its figures leave those out. K weighs {weights}.",
    ]
    if browsing := [one.variant.name for one in report.standings if one.needs_browser]:
        notes.append(f"ET leaves out the browser's layout of each page, which rules of {', '.join(browsing)} need.")
    if outliers := sum(cell.outliers for one in report.standings for cell in one.cells):
        notes.append(f"Times discarded as outliers: {outliers}.")
    return Table("Ranking", ("Learner", *SYMBOLS.values(), "FR", "K"), tuple(rows), tuple(notes))


def _spread(standing: Standing, measure: Measure) -> str:
    if (box := standing.boxes.get(measure)) is None:
        return FAILED if standing.failure_ratio == 1 else shown(None)
    digits = 3 if measure in TIMES else 2
    return figure(measure, box.mean) + (f" ± {box.deviation:.{digits}f}" if box.count > 1 else "")


def _by_dataset(report: Report) -> Table:
    rows = (
        (dataset, one.variant.name, *_figures(one.cells[number]))
        for number, dataset in enumerate(report.datasets)
        for one in report.standings
    )
    note = "Means over the splits, on pages that the rule did not learn from."
    return Table("Datasets", ("Dataset", "Learner", *SYMBOLS.values()), tuple(rows), (note,))


def _figures(cell: VariantOnDataset) -> Iterator[str]:
    return (FAILED if cell.failures else figure(measure, cell.mean(measure)) for measure in MEASURES)


def _summary(report: Report, measure: Measure) -> Table:
    test, rows = report.tests[measure], []
    for number in sorted(range(len(test.ranks)), key=test.ranks.__getitem__):
        standing = report.standings[number]
        row = [standing.variant.name]
        if box := standing.boxes.get(measure):
            points = (box.minimum, box.lower_quartile, box.median, box.upper_quartile, box.maximum)
            row += [figure(measure, point) for point in points]
        else:
            row += [_spread(standing, measure)] * 5
        row.append(f"{test.ranks[number]:.2f}")
        if test.adjusted:
            adjusted = test.adjusted[number]
            row += ["", "1"] if adjusted is None else [f"{adjusted:.3g}", "2" if adjusted < ALPHA else "1"]
        rows.append(tuple(row))
    if test.p_value is None:
        note = f"Not tested for significance: {test.untested}."
    else:
        finding = "the ranks differ" if test.adjusted else "no difference in rank is shown"
        note = f"Iman-Davenport's p = {test.p_value:.3g}: {finding} at the level {ALPHA}."
    header = ("Learner", "Minimum", "Quartile 1", "Median", "Quartile 3", "Maximum", "Mean rank")
    tested = ("Hommel's p", "Statistical rank") if test.adjusted else ()
    return Table(f"{TITLES[measure]}, over {report.boxes_over}", (*header, *tested), tuple(rows), (note,))


def _correlations(report: Report) -> Table:
    def words(correlation: Correlation) -> str:
        return correlation.untested or f"{correlation.tau:.2f} (p = {correlation.p_value:.3g})"

    rows = ((one.variant.name, words(one.f1_and_errors), words(one.f1_and_size)) for one in report.standings)
    enough = len(report.datasets) >= MIN_DATASETS  # otherwise every other table has already said so
    header = ("Learner", "F1 and markup errors", "F1 and page size")
    return Table("Kendall's tau", header, tuple(rows if enough else ()))


def _failures(report: Report) -> Table:
    rows = (
        (cell.dataset, one.variant.name, f"{len(cell.failures)} of {cell.runs}", cell.failures[0].cause[:200])
        for one in report.standings
        for cell in one.cells
        if cell.failures
    )
    return Table("Failures", ("Dataset", "Learner", "Runs", "First cause"), tuple(rows))
