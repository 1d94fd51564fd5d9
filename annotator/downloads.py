"""File downloads, for the screens and the API alike. A download that fails never looks complete."""

from collections.abc import Callable, Iterator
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
from annotator.services.data.selection import Selection
from annotator.services.data.sheet import Sheet
from annotator.services.data.sources import Source
from annotator.services.rules.results import extractions_of
from annotator.services.runs.exports import export_runs, file_pieces, write_changes
from annotator.services.runs.lifecycle import newest_runs
from annotator.services.runs.tables import Part, Table
from learner.dataset.export import FORMATS, Format, write
from learner.errors import RollerError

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
    return _streamed(run.project, _run_ending(run), format, export_runs([run], format, details=details))


def changes_file(run: Run, format: str) -> FileResponse:
    if format not in CHANGE_FORMATS:
        raise Http404(f"There is no such format for changes. Choose from {', '.join(CHANGE_FORMATS)}.")
    ending, kind = f"{_run_ending(run)}-changes", FORMATS[format]
    return whole_file(run.project, ending + kind.suffix, kind.media_type, partial(write_changes, run, format))


def _run_ending(run: Run) -> str:
    """The name must not let a broken or unfinished run pass for the data."""
    state = "" if run.outcome == Run.Outcome.GOOD else f"-{run.state}"
    return f"{site_ending(run.site)}-run-{run.number}{state}{_gaps([run])}"


def _gaps(runs: list[Run]) -> str:
    return "-incomplete" if any(run.outcome and not run.complete for run in runs) else ""


def selection_file(source: Source, selection: Selection, format: str, *, details: bool) -> StreamingHttpResponse:
    """What the Data screen shows, on all its pages. The name says wherever that is less than the whole site."""
    if not source.sets:
        raise RollerError("There are no records yet.")
    if source.run and source.run.active:
        raise RollerError(f"Run {source.run.number} is still under way.")
    sheet = Sheet(source)
    rows, ontology = sheet.find(selection), sheet.ontology(sheet.shown(selection))
    ending = _source_ending(source) + (f"-{len(rows)}-of-{sheet.count}-records" if len(rows) < sheet.count else "")
    pieces = file_pieces(format, sheet.extractions(rows, ontology), ontology, details=details)
    return _streamed(source.project, ending, format, pieces)


def _source_ending(source: Source) -> str:
    if source.site:
        return _run_ending(source.run) if source.run else f"{site_ending(source.site)}-stored-pages-only"
    share = _share(len(source.sets), len(source.sets) + len(source.left_out))
    return f"-data{share}{_gaps(source.runs)}" if source.runs else f"-stored-pages-only{share}"


def run_picture(run: Run) -> HttpResponse:
    if not run.picture:
        raise Http404("No step of this run has failed in the browser.")
    return HttpResponse(bytes(run.picture), "image/png", headers={"Cache-Control": "no-store"})


def data_file(project: Project, format: str, *, details: bool = False) -> StreamingHttpResponse:
    """The last good run of each site."""
    if not (runs := list(newest_runs(project, good=True).values())):
        raise Http404("No run has been good yet.")
    ending = f"-data{_share(len(runs), project.sites.count())}{_gaps(runs)}"
    pieces = export_runs(runs, format, project if runs[0].site.name else None, details=details)
    return _streamed(project, ending, format, pieces)


def _streamed(project: Project, ending: str, format: str, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    kind = _format(format)
    first = next(pieces, b"")  # while a refusal can still be the answer
    name = _name(project, ending + kind.suffix)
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
