"""`roller evaluate`: cross-validates a learner on a file of examples."""

from argparse import ArgumentParser, Namespace
from itertools import zip_longest

from learner.commands.learning_arguments import add_arguments, check_some_complete, dataset_from, options_from
from learner.commands.output import printable
from learner.commands.terminal import Terminal
from learner.commands.whole_numbers import whole_number
from learner.dataset.record import path_name
from learner.learners.training import usable_pages
from learner.validation.cross_validation import FOLDS, cross_validate
from learner.validation.measures import MEASURES, Counts, shown


def configure(parser: ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument(
        "--folds", metavar="K", type=whole_number(2), default=FOLDS, help="at most one a page (%(default)s)"
    )
    parser.add_argument("--mistakes", action="store_true", help="list the wrong and the missed values")


def run(arguments: Namespace) -> int:
    terminal = Terminal()
    dataset = dataset_from(arguments, terminal)
    usable_pages(dataset, terminal)
    check_some_complete(dataset, arguments.examples)
    result = cross_validate(dataset, arguments.learner, options_from(arguments), terminal, folds=arguments.folds)
    terminal.clear()
    rows = [
        ["slot", "precision", "recall", "F1", "specificity", "accuracy", "right", "wrong", "missed", "left empty"],
        *(_row(path_name(score.slot), score.counts) for score in result.slots),
        *(_row(f"(whole {path_name(score.slot)})", score.counts) for score in result.nested),
        _row("(whole records)", result.records),
        ["(weighted mean)", *(shown(result.mean(measure), 3) for measure in MEASURES)],
    ]
    first, *widths = (max(map(len, column)) for column in zip_longest(*rows, fillvalue=""))
    for name, *cells in rows:
        print(printable(name).ljust(first), *map(str.rjust, cells, widths), sep="  ")
    print(f"\n{result.basis}")
    for mistake in result.mistakes if arguments.mistakes else ():
        place = printable(f"{mistake.page}: {path_name(mistake.slot)}")
        print(f"{place}: missed {list(mistake.missed)}, wrong {list(mistake.wrong)}")
    return 0


def _row(name: str, counts: Counts) -> list[str]:
    measures = (shown(getattr(counts, measure), 3) for measure in MEASURES)
    tallies = map(str, (counts.right, counts.wrong, counts.missed))
    return [name, *measures, *tallies, f"{counts.true_negatives} of {counts.vacancies}"]
