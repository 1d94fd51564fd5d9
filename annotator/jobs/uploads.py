"""Uploaded files, kept on disk from the request that brings them until their job ends."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.files import File

from annotator.models import Job


def folder_of(job: Job) -> Path:
    return Path(settings.UPLOADS_FOLDER) / str(job.pk)


def keep(job: Job, files: Iterable["File[bytes]"]) -> None:
    """Each is stored under its number: its own name is the user's text, and no path."""
    folder_of(job).mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        with (folder_of(job) / str(number)).open("wb") as stored:
            stored.writelines(file.chunks())
            stored.flush()
            os.fsync(stored.fileno())  # or after a power cut the job would take half a file for a whole one


def discard(job: Job) -> None:
    shutil.rmtree(folder_of(job), ignore_errors=True)
