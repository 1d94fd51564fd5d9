"""The `roller users` command, which manages the app's accounts."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

_ACTIONS = {
    "add": "make an account, and print the link with which its holder chooses a password",
    "reset": "end an account's password and sessions, and print a link for a new password",
    "remove": "delete an account, with its tokens and memberships",
    "list": "print the accounts",
}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    for action, summary in _ACTIONS.items():
        own = actions.add_parser(action, help=summary, description=summary.capitalize() + ".")
        if action != "list":
            own.add_argument("name", metavar="NAME")
        if action == "remove":
            own.add_argument("--heir", metavar="NAME", help="who gets the projects that have no other owner")
        own.add_argument("--data", metavar="DIR", type=Path, help="the server's data folder (also ROLLER_DATA)")


def run(arguments: Namespace) -> int:
    from roller_site.database import reach_server_data

    reach_server_data(arguments.data)

    from django.conf import settings

    from annotator.services.accounts import users

    if arguments.action == "list":
        for user in users.everyone():
            print(user.username, user.last_login.date() if user.last_login else "never signed in", sep="\t")
    elif arguments.action == "remove":
        users.remove(users.named(arguments.name), users.named(arguments.heir) if arguments.heir else None)
    else:
        user = users.add(arguments.name) if arguments.action == "add" else users.reset(users.named(arguments.name))
        hint = "" if settings.SHARED else " ROLLER_URL is not set, so it assumes port 8000."
        print(f"Give this link to {user.username}. It works once, for three days.{hint}", file=sys.stderr)
        print((settings.PUBLIC_URL or "http://127.0.0.1:8000") + users.password_path(user))
    return 0
