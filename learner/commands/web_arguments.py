"""The options of every command that can be given a URL: the user's headers, and the language to ask for."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from learner.dataset.sources import WebAccess
from learner.errors import RollerError

if TYPE_CHECKING:
    from learner.dataset.browsing.steps import Steps


def add_web_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--header", metavar="'NAME: VALUE'", action="append", default=[], help="for the first URL's host"
    )
    parser.add_argument("--headers", metavar="FILE", type=Path, help="the same, one a line, kept off the command line")
    parser.add_argument(
        "--language", metavar="CODE", default="", help="to ask the site for, such as de; a rule keeps it"
    )
    parser.add_argument(
        "--sign-in-host", metavar="HOST", action="append", default=[], help="where else the steps may type a secret"
    )


def add_steps_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--steps", metavar="FILE", type=Path, help="to sign in, and to get to the list; a rule keeps them"
    )


def steps_from(arguments: Namespace) -> "Steps | None":
    """The steps in the file that `--steps` names. It is read once, as it may be a pipe."""
    if not getattr(arguments, "steps", None):
        return None
    from learner.dataset.browsing.steps import load_steps

    if "loaded_steps" not in arguments:
        arguments.loaded_steps = load_steps(arguments.steps)
    steps: Steps = arguments.loaded_steps
    return steps


def web_access(arguments: Namespace) -> WebAccess:
    access: WebAccess = {"sign_in_hosts": arguments.sign_in_host} if arguments.sign_in_host else {}
    if steps := steps_from(arguments):
        access["sign_in"] = steps.sign_in
    if not (arguments.header or arguments.headers or arguments.language):
        return access
    from learner.utilities.files.text_file import read_whole, text_of
    from learner.utilities.web.headers import headers_in
    from learner.utilities.web.visitor import Visitor

    filed = text_of(read_whole(arguments.headers), str(arguments.headers)) if arguments.headers else ""
    if arguments.headers and not headers_in(filed):
        raise RollerError(f"{arguments.headers}: it has no headers")
    visitor = Visitor.of("", headers_in("\n".join([*filed.splitlines(), *arguments.header])), arguments.language)
    return access | {"headers": visitor.headers, "language": visitor.language}
