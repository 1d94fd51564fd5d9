"""File downloads, for the screens and the API alike. A download that fails never looks complete."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.models import Project, RuleVersion, Run
from annotator.services.rules.results import extractions_of
from annotator.services.runs.exports import export_run
from learner.dataset.export import FORMATS, Format, write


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


def records_file(version: RuleVersion, format: str) -> FileResponse:
    kind = _format(format)
    fill = partial(write, format, extractions_of(version), version.rule.ontology)
    return whole_file(version.project, kind.suffix, kind.media_type, fill)


def run_file(run: Run, format: str) -> StreamingHttpResponse:
    kind, pieces = _format(format), export_run(run, format)
    first = next(pieces, b"")  # while a refusal can still be the answer
    # The name must not let a broken or unfinished run pass for the data.
    state = "" if run.outcome == Run.Outcome.GOOD else f"-{run.state}"
    name = _name(run.project, f"-run-{run.number}{state}{kind.suffix}")
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(chain([first], pieces), content_type=kind.media_type, headers=headers)


def _format(name: str) -> Format:
    if name not in FORMATS:
        raise Http404(f"There is no such format. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


def _name(project: Project, ending: str) -> str:
    return (slugify(project.name, allow_unicode=True) or "project") + ending
