"""The `roller projects` command, which lists, exports and imports the app's projects."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from learner.errors import RollerError
from learner.utilities.atomic_file import replacing

if TYPE_CHECKING:
    from django.contrib.auth.models import User
    from django.db.models import QuerySet

    from annotator.models import Project


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def action(name: str, summary: str) -> ArgumentParser:
        own = actions.add_parser(name, help=summary, description=summary.capitalize() + ".")
        own.add_argument("--data", metavar="DIR", type=Path, help="the server's data folder (also ROLLER_DATA)")
        return own

    action("list", "print each project's number, name and owners")
    export = action("export", "write a project to an archive")
    export.add_argument("project", metavar="PROJECT", help="its number or its name")
    export.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="such as shop.roller.zip")
    bring = action("import", "make a new project from each archive")
    bring.add_argument("archives", metavar="FILE", type=Path, nargs="+")
    bring.add_argument("--owner", metavar="NAME", help="the account that gets them; needed on a shared server")


def run(arguments: Namespace) -> int:
    from roller_site.database import reach_server_data

    reach_server_data(arguments.data, or_start=arguments.action == "import")
    if arguments.action == "import":
        return _import(arguments.archives, _owner(arguments.owner))
    if arguments.action == "export":
        _export(_named(arguments.project), arguments.output)
    else:
        _list()
    return 0


def _projects() -> "QuerySet[Project]":
    from annotator.models import Project

    return Project.objects.exclude(memberships=None).order_by("id")


def _list() -> None:
    from annotator.models import Role

    for project in _projects().prefetch_related("memberships__user"):
        owners = sorted(one.user.username for one in project.memberships.all() if one.role == Role.OWNER)
        print(project.pk, project.name, ",".join(owners), sep="\t")


def _named(text: str) -> "Project":
    """The project with that number or else that name, so that every project can be named."""
    projects = list(_projects())
    found = [one for one in projects if str(one.pk) == text.strip()]
    found = found or [one for one in projects if one.name.casefold() == " ".join(text.split()).casefold()]
    if not found:
        raise RollerError(f"there is no project “{text}”; `roller projects list` prints them")
    if len(found) > 1:
        raise RollerError(f"projects {', '.join(str(one.pk) for one in found)} are called “{text}”; give the number")
    return found[0]


def _export(project: "Project", path: Path) -> None:
    from annotator.archives.exporting import export_project

    with replacing(path) as file:
        export_project(project, file)
    print(f"Wrote “{project.name}” to {path}.", file=sys.stderr)


def _owner(name: str | None) -> "User":
    from django.conf import settings

    from annotator import first_start
    from annotator.services.accounts import users

    if name and users.plain_name(name) != users.OWNER:
        return users.named(name)
    if settings.SHARED and not name:
        raise RollerError("on a shared server, say with --owner NAME whose the projects are to be")
    return first_start.owner()


def _import(paths: list[Path], owner: "User") -> int:
    from django.conf import settings

    from annotator.archives.importing import import_project

    status = 0
    for path in paths:
        try:
            if not path.is_file():
                cause = "it is a folder; zip it first" if path.is_dir() else "there is no such file"
                raise RollerError(f"{path}: {cause}")
            with path.open("rb") as file:
                project, notes = import_project(file, str(path), owner)
        except (RollerError, PermissionError) as error:
            print(f"roller: {error}", file=sys.stderr)
            status = 1
        else:
            done = f"Imported “{project.name}” for {owner.username}, into the Roller of {settings.DATA_FOLDER}."
            print(done, *notes, sep="\n", file=sys.stderr)
            print(project.pk)
    return status
