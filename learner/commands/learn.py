"""roller learn"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.commands.learning_arguments import Terminal, add_arguments, dataset_from, options_from
from learner.errors import RollerError
from learner.learners.training import learn
from learner.rules.rule_file import save_rule


def configure(parser: ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument("-o", "--output", metavar="RULE", type=Path, required=True, help="where to write the rule")


def run(arguments: Namespace) -> int:
    terminal = Terminal()
    dataset = dataset_from(arguments, terminal)
    inputs = [arguments.examples, arguments.ontology, *(example.page.name for example in dataset.examples)]
    if arguments.output.resolve() in (Path(one).resolve() for one in inputs if one):
        raise RollerError(f"{arguments.output}: the rule would overwrite the examples")
    rule = learn(dataset, arguments.learner, options_from(arguments), terminal)
    terminal.clear()
    save_rule(rule, arguments.output)
    return 0
