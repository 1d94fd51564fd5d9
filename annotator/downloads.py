"""File downloads, for the screens and the API alike. A download that fails never looks complete."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.access import live_version
from annotator.models import Project, Run, Site
from annotator.services.rules.results import extractions_of
from annotator.services.runs.exports import export_runs, write_changes
from annotator.services.runs.lifecycle import newest_runs
from annotator.services.runs.tables import Part, Table
from learner.dataset.export import FORMATS, Format, write

CHANGE_FORMATS = ("csv", "xlsx", "jsonl", "json")


def whole_file(
    project: Project, ending: str, media_type: str, fill: Callable[[BinaryIO], object], folder: Path | None = None
) -> FileResponse:
    """A download that `fill` writes to a temporary file, in `folder` if given, before its first byte is sent."""
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(TemporaryFile(dir=folder))
        fill(file)
        file.seek(0)
        unless_sent.pop_all()
    return FileResponse(file, as_attachment=True, filename=_name(project, ending), content_type=media_type)


def records_file(owner: Project | Site, format: str) -> FileResponse:
    """The records that the live rule of a site, or of each of a project's sites, finds on the stored pages."""
    sites = list(owner.sites.all()) if isinstance(owner, Project) else [owner]
    versions = [site.live_rule for site in sites if site.live_rule] or [live_version(sites[0])]
    project, kind = sites[0].project, _format(format)
    table = Table([Part(one) for one in versions], project if owner is project and sites[0].name else None)
    fill = partial(write, format, table.extractions(map(extractions_of, versions)), table.ontology)
    ending = _share(len(versions), len(sites)) if owner is project else site_ending(sites[0])
    return whole_file(project, ending + kind.suffix, kind.media_type, fill)


def run_file(run: Run, format: str, *, details: bool = False) -> StreamingHttpResponse:
    return _streamed([run], format, _run_ending(run), None, details)


def changes_file(run: Run, format: str) -> FileResponse:
    if format not in CHANGE_FORMATS:
        raise Http404(f"There is no such format for changes. Choose from {', '.join(CHANGE_FORMATS)}.")
    ending, kind = f"{_run_ending(run)}-changes", FORMATS[format]
    return whole_file(run.project, ending + kind.suffix, kind.media_type, partial(write_changes, run, format))


def _run_ending(run: Run) -> str:
    """The name must not let a broken or unfinished run pass for the data."""
    state = "" if run.outcome == Run.Outcome.GOOD else f"-{run.state}"
    return f"{site_ending(run.site)}-run-{run.number}{state}"


def run_picture(run: Run) -> HttpResponse:
    if not run.picture:
        raise Http404("No step of this run has failed in the browser.")
    return HttpResponse(bytes(run.picture), "image/png", headers={"Cache-Control": "no-store"})


def data_file(project: Project, format: str, *, details: bool = False) -> StreamingHttpResponse:
    """The last good run of each site."""
    if not (runs := list(newest_runs(project, good=True).values())):
        raise Http404("No run has been good yet.")
    ending = f"-data{_share(len(runs), project.sites.count())}"
    return _streamed(runs, format, ending, project if runs[0].site.name else None, details)


def _streamed(runs: list[Run], format: str, ending: str, joint: Project | None, details: bool) -> StreamingHttpResponse:
    kind, pieces = _format(format), export_runs(runs, format, joint, details=details)
    first = next(pieces, b"")  # while a refusal can still be the answer
    name = _name(runs[0].project, ending + kind.suffix)
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(chain([first], pieces), content_type=kind.media_type, headers=headers)


def site_ending(site: Site) -> str:
    """What follows the project's name in the name of a file of one site."""
    return f"-{slugify(site.name.replace('.', ' '), allow_unicode=True) or site.pk}" if site.name else ""


def _share(taken: int, sites: int) -> str:
    return f"-{taken}-of-{sites}-sites" if taken < sites else ""


def _format(name: str) -> Format:
    if name not in FORMATS:
        raise Http404(f"There is no such format. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


def _name(project: Project, ending: str) -> str:
    return (slugify(project.name, allow_unicode=True) or "project") + ending
