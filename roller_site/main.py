"""The `roller` command."""

import sys

from learner.commands.dispatch import COMMANDS, Command, run


def main() -> None:
    serve = Command("roller_site.serve", "start the app")
    users = Command("roller_site.users", "add, reset, remove and list the app's accounts")
    projects = Command("roller_site.projects", "list, export and import the app's projects")
    sys.exit(run({"serve": serve, "users": users, "projects": projects, **COMMANDS}, sys.argv[1:]))
