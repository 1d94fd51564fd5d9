"""`roller adapt`: makes a rule for a new site from the examples of other sites, or of its old design."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.commands.guessing import add_arguments, write_rule
from learner.commands.learning_arguments import add_complete
from learner.commands.output import refuse_to_overwrite
from learner.commands.terminal import Terminal
from learner.dataset.examples.loading import load_examples
from learner.errors import RollerError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("examples", metavar="EXAMPLES", type=Path, help="labelled pages of other sites")
    add_arguments(parser)
    add_complete(parser)


def run(arguments: Namespace) -> int:
    terminal = Terminal()
    # The headers are for the new site, so the other sites' pages are loaded without them.
    dataset = load_examples(arguments.examples, arguments.ontology, complete=arguments.complete, warn=terminal.warn)
    if not any(annotation.records for _, annotation in dataset.labelled):
        raise RollerError(f"{arguments.examples}: no page has a labelled record; without any, use `propose`")
    refuse_to_overwrite(arguments.output, [arguments.examples, *(one.page.name for one in dataset.examples)])
    return write_rule(arguments, dataset.ontology, dataset.by_site(), terminal)
