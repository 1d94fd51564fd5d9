"""Prints two Markdown tables: every learner on every site, and the paper's 72 variants on six of the sites.

A site's name starts with its family and a dash.
"""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sites import unpacked
from learner import Dataset, RollerError, load_examples
from learner.commands.compare import all_runs
from learner.commands.terminal import Terminal
from learner.learners.factory import OWN
from learner.validation.laboratory import Comparison, Limits, Protocol, Run, Table, parse_variants, report_of
from learner.validation.laboratory.report import Standing
from learner.validation.laboratory.runs import MEASURES, Measure
from learner.validation.laboratory.tables import FAILED, SYMBOLS, figure, verdict

# Of every family, lists and details, and with small pages: 432 runs are many.
VARIANT_SITES = (
    "exalg-auto-amazoncars",
    "swde-auto-aol",
    "swde-job-monster",
    "web-bookstoscrape-detail",
    "web-quotestoscrape-list",
    "wien-shopping-computeresp",
)


def read_site(archive: Path) -> tuple[Dataset, str]:
    """The site's examples, and whether its pages are of the kind "list" or "detail"."""
    with TemporaryDirectory() as scratch:
        site = unpacked(archive, scratch)
        examples = (site / "truth.jsonl").rename(site / "pages" / "truth.jsonl")
        return load_examples(examples), json.loads((site / "site.json").read_bytes())["kind"]


def mean(standing: Standing, measure: Measure) -> str:
    box = standing.boxes.get(measure)
    return FAILED if standing.failure_ratio == 1 else figure(measure, box.mean if box else None)


def learners_table(runs: list[Run], kinds: dict[str, str]) -> Table:
    groups: dict[str, list[str]] = {}
    for site in kinds:
        groups.setdefault(f"`{site.partition('-')[0]}-*`", []).append(site)
    groups["`swde-*` and `web-*`"] = [site for site in kinds if site.startswith(("swde-", "web-"))]
    groups["list sites"] = [site for site, kind in kinds.items() if kind == "list"]
    groups["all"] = list(kinds)
    rows = [
        (f"{group} ({len(sites)})", one.variant.name, *(mean(one, m) for m in MEASURES), f"{one.failure_ratio:.2f}")
        for group, sites in groups.items()
        if sites
        for one in report_of(run for run in runs if run.dataset in sites).standings
    ]
    note = "Means over the sites on which the learner worked; six example pages, one split."
    return Table("Learners", ("Sites", "Learner", *SYMBOLS.values(), "FR"), tuple(rows), (note,))


def variants_table(runs: list[Run]) -> Table:
    report = report_of(runs)
    rows = [
        (
            one.variant.base_learner or "",
            one.variant.scorer or "",
            *(mean(one, measure) for measure in MEASURES),
            f"{one.failure_ratio:.2f}",
            f"{one.k:.2f}",
        )
        for one in report.standings
    ]
    notes = (f"Means over {', '.join(report.datasets)}; six example pages, one split.", verdict(report))
    return Table("Variants", ("Base learner", "Scorer", *SYMBOLS.values(), "FR", "K"), tuple(rows), notes)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="SITES_FOLDER", type=Path)
    parser.add_argument("--table", choices=("learners", "variants"), help="print only this one")
    parser.add_argument("--site", action="append", help="use these sites for both tables")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--deadline", type=float, default=Limits().seconds, help="CPU seconds for a run")
    parser.add_argument("--journal", type=Path, help="keep finished runs here, and go on from those it has")
    arguments = parser.parse_args()
    archives = {path.name.removesuffix(".tar.xz"): path for path in sorted(arguments.folder.glob("*.tar.xz"))}
    chosen = {"learners": arguments.site or list(archives), "variants": arguments.site or list(VARIANT_SITES)}
    tables = [arguments.table] if arguments.table else list(chosen)
    if missing := {site for table in tables for site in chosen[table]} - archives.keys():
        parser.error(f"{arguments.folder} does not have {', '.join(sorted(missing))}")
    for table in tables:
        sites = {site: read_site(archives[site]) for site in chosen[table]}
        comparison = Comparison(
            {site: dataset for site, (dataset, _) in sites.items()},
            parse_variants(OWN if table == "learners" else ["roller-paper:paper:paper"]),
            Protocol(splits=1),
            Limits(arguments.deadline),
        )
        runs = all_runs(comparison, arguments.journal, arguments.jobs, Terminal())
        kinds = {site: kind for site, (_, kind) in sites.items()}
        print((learners_table(runs, kinds) if table == "learners" else variants_table(runs)).markdown(), flush=True)
        print()


if __name__ == "__main__":
    try:
        main()
    except RollerError as error:
        sys.exit(str(error))
