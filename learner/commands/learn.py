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
    if arguments.output.resolve() == arguments.examples.resolve():
        raise RollerError(f"{arguments.output}: the rule would overwrite the examples")
    terminal = Terminal()
    rule = learn(dataset_from(arguments, terminal), arguments.learner, options_from(arguments), terminal)
    terminal.clear()
    save_rule(rule, arguments.output)
    return 0
