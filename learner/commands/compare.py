"""`roller compare`: runs several learners on several datasets, and prints the paper's tables."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
from pathlib import Path

import msgspec

from learner.commands.learning_arguments import add_complete, check_some_complete
from learner.commands.output import printable
from learner.commands.terminal import Terminal
from learner.commands.whole_numbers import whole_number
from learner.dataset.annotation import Dataset
from learner.dataset.examples.loading import load_examples
from learner.errors import RollerError
from learner.learners.training import usable_pages
from learner.utilities.atomic_file import replacing
from learner.validation import laboratory
from learner.validation.laboratory import Comparison, Failure, Journal, Limits, Protocol, Run, Variant, Weights
from learner.validation.laboratory.tables import SYMBOLS


def _variants(text: str) -> list[Variant]:
    try:
        return laboratory.parse_variants([text])
    except RollerError as error:
        raise ArgumentTypeError(str(error)) from error


def _weights(text: str) -> Weights:
    measures = {symbol: measure for measure, symbol in SYMBOLS.items()}
    try:
        pairs = (part.split("=") for part in text.split(","))
        given = {measures[symbol.strip().upper()]: float(weight) for symbol, weight in pairs}
        return Weights(*(given.get(measure, 0.0) for measure in SYMBOLS))
    except (KeyError, ValueError) as error:
        raise ArgumentTypeError(f"write weights as F1=0.7,LT=0.1,ET=0.2, for any of {', '.join(measures)}") from error
    except RollerError as error:
        raise ArgumentTypeError(str(error)) from error


def configure(parser: ArgumentParser) -> None:
    protocol, limits, add = Protocol(), Limits(), parser.add_argument
    add("examples", metavar="EXAMPLES", type=Path, nargs="+", help="a file of examples for each dataset")
    add_complete(parser)
    add(
        "--learner",
        metavar="NAME",
        type=_variants,
        action="extend",
        required=True,
        help="a learner, all, or a variant such as roller-paper:jrip:kappa; roller-paper:paper:paper is the paper's 72",
    )
    for option, metavar, default, meaning in (
        ("--training-pages", "N", protocol.training_pages, "pages that each split learns from"),
        ("--splits", "N", protocol.splits, "splits of each dataset"),
        ("--repeats", "N", protocol.repeats, "runs of each split, for steadier times"),
        ("--deadline", "SECONDS", round(limits.seconds), "CPU time for a run"),
        ("--memory", "MB", limits.megabytes, "memory for a run"),
        ("--jobs", "N", 1, "runs at a time"),
    ):
        add(option, metavar=metavar, type=whole_number(1), default=default, help=f"{meaning} (%(default)s)")
    add("--seed", metavar="N", type=int, default=protocol.seed, help="draws the splits (%(default)s)")
    add("--weights", metavar="LIST", type=_weights, default=Weights(), help="for the K rank (F1=0.7,LT=0.1,ET=0.2)")
    add("--journal", metavar="FILE", type=Path, help="keep finished runs here, and go on from those it has")
    add("--csv", metavar="FILE", type=Path, help="write every run's figures")
    add("--json", metavar="FILE", type=Path, help="write the report, with the figures for box plots")


def run(arguments: Namespace) -> int:
    _check_outputs(arguments)
    terminal = Terminal()
    comparison = Comparison(
        _datasets(arguments.examples, arguments.complete, terminal),
        arguments.learner,
        Protocol(arguments.training_pages, arguments.splits, arguments.seed, arguments.repeats),
        Limits(arguments.deadline, arguments.memory),
    )
    runs = all_runs(comparison, arguments.journal, arguments.jobs, terminal)
    report = laboratory.report_of(runs, arguments.weights)
    if arguments.csv:
        with replacing(arguments.csv) as stream:
            laboratory.write_csv(runs, stream)
    if arguments.json:
        with replacing(arguments.json) as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(report)))
    text = "\n\n".join([*(table.markdown() for table in laboratory.tables_of(report)), laboratory.verdict(report)])
    print(*map(printable, text.split("\n")), sep="\n")
    return int(all(isinstance(one.outcome, Failure) for one in runs))


def all_runs(comparison: Comparison, journal_path: Path | None, jobs: int, terminal: Terminal) -> list[Run]:
    journal = Journal(journal_path) if journal_path else None
    runs = comparison.reusable(journal.runs if journal else ())
    if journal and journal.runs:
        print(f"{len(runs)} of {len(comparison)} runs are taken from {journal.path}", file=sys.stderr)
    with closing(comparison.run(tuple(runs), terminal, jobs=jobs)) as finishing:
        for one in finishing:
            runs.append(one)
            if journal:
                journal.add(one)
            if isinstance(one.outcome, Failure):
                terminal.warn(f"{one.variant.name} failed on {one.dataset}, split {one.split + 1}: {one.outcome.cause}")
    terminal.clear()
    return runs


def _check_outputs(arguments: Namespace) -> None:
    """Refuses an output that cannot be written, before hours of runs."""
    taken = {path.resolve() for path in arguments.examples}
    for path in filter(None, (arguments.journal, arguments.csv, arguments.json)):
        if path.resolve() in taken:
            raise RollerError(f"{path}: this would overwrite another file of the comparison")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise RollerError(f"{path}: cannot be written: it is a folder, or its folder is missing or read-only")
        taken.add(path.resolve())


def _datasets(paths: list[Path], complete: bool, terminal: Terminal) -> dict[str, Dataset]:
    """The datasets, named by their files or, where those names clash, their folders. A repeated file counts once."""
    paths = list({path.resolve(): path for path in paths}.values())
    namings = ([path.stem for path in paths], [path.resolve().parent.name for path in paths], list(map(str, paths)))
    names = next(names for names in namings if len(set(names)) == len(paths))
    datasets = {}
    for name, path in zip(names, paths, strict=True):
        dataset = datasets[name] = load_examples(path, complete=complete, warn=terminal.warn)
        try:
            usable_pages(dataset, terminal)
        except RollerError as error:
            raise RollerError(f"{path}: {error}") from error
        check_some_complete(dataset, path)
        if partial := sum(not annotation.complete for _, annotation in dataset.labelled):
            terminal.warn(f"{path}: pages that are not complete are left out: {partial}")
    return datasets
