"""`roller propose`: makes a rule from pages or one address, with no label."""

from argparse import ArgumentParser, Namespace

from learner.commands.guessing import add_arguments, write_rule
from learner.commands.terminal import Terminal
from learner.utilities.files.text_file import read_whole


def configure(parser: ArgumentParser) -> None:
    add_arguments(parser)


def run(arguments: Namespace) -> int:
    ontology = None
    if arguments.ontology:
        from learner.dataset.owl import read_ontology

        ontology = read_ontology(read_whole(arguments.ontology), str(arguments.ontology))
    return write_rule(arguments, ontology, (), Terminal())
