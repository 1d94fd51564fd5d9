"""The download and upload of archives, for the screens and the API alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import BoundedSemaphore
from typing import IO, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse

from annotator.archives.exporting import export_project
from annotator.archives.format import SUFFIX
from annotator.archives.importing import Imported, import_project
from annotator.downloads import whole_file
from annotator.models import Project
from learner.errors import RollerError

TRANSFERS = BoundedSemaphore(2)
"""A large project holds one of the server's few threads for minutes, so most of them are kept for everything else."""


class Busy(RollerError):
    """The refusal of an export or import while too many others are under way."""


@contextmanager
def _turn() -> Iterator[None]:
    if not TRANSFERS.acquire(blocking=False):
        raise Busy("Two projects are being exported or imported already. Try again in a minute.")
    try:
        yield
    finally:
        TRANSFERS.release()


def archive_response(project: Project) -> FileResponse:
    """The project's archive as a download. It is made in the data folder, as /tmp is often in memory."""
    with _turn():
        return whole_file(project, SUFFIX, "application/zip", partial(export_project, project), settings.DATA_FOLDER)


def import_upload(file: "UploadedFile[bytes]", owner: User) -> Imported:
    with _turn():
        return import_project(cast(IO[bytes], file.file), file.name or "The file", owner)
