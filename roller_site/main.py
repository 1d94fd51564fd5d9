"""The `roller` command."""

import sys

from learner.commands.dispatch import COMMANDS, Command, run


def main() -> None:
    serve = Command("roller_site.serve", "start the app")
    sys.exit(run({"serve": serve, **COMMANDS}, sys.argv[1:]))
