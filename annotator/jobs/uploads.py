"""Uploaded files, kept on disk from the request that brings them until their job ends."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings
from django.core.files import File

from annotator.models import Job

_INCOMING = "incoming-"


def folder_of(job: Job) -> Path:
    return Path(settings.UPLOADS_FOLDER) / str(job.pk)


@contextmanager
def received(files: Sequence["File[bytes]"]) -> Iterator[Path]:
    """A folder with the files, gone afterwards unless a job was given it. Filling it takes too long for a transaction.

    Each is stored under its number: its own name is the user's text, and no path.
    """
    Path(settings.UPLOADS_FOLDER).mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix=_INCOMING, dir=settings.UPLOADS_FOLDER))
    try:
        for number, file in enumerate(files):
            with (folder / str(number)).open("wb") as stored:
                stored.writelines(file.chunks())
                stored.flush()
                os.fsync(stored.fileno())  # or after a power cut the job would take half a file for a whole one
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def give(job: Job, folder: Path) -> None:
    discard(job)  # a job that was never committed may have had the same id
    folder.rename(folder_of(job))


def discard(job: Job) -> None:
    shutil.rmtree(folder_of(job), ignore_errors=True)


def discard_strays() -> None:
    """Removes the uploads that no active job needs. Call it while no request is served."""
    needed = {folder_of(job) for job in Job.objects.filter(state__in=Job.ACTIVE).only("id")}
    for folder in set(Path(settings.UPLOADS_FOLDER).glob("*")) - needed:
        if folder.name.isdecimal() or folder.name.startswith(_INCOMING):
            shutil.rmtree(folder, ignore_errors=True)
