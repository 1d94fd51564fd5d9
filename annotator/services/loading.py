"""Asking for pages to be added."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.files import File

from annotator.jobs import queue
from annotator.models import Job, Project
from annotator.services.network import vouched_for
from learner.errors import RollerError
from learner.utilities.addresses import urls_in

MAX_URLS = 10_000


def load_urls(project: Project, text: str, *, render: bool, typed_by: User | None = None) -> Job:
    urls = urls_in(text)
    if not urls:
        raise RollerError("No address was found. Paste one a line, such as https://example.com/products.")
    if len(urls) > MAX_URLS:
        raise RollerError(f"That is {len(urls):,} addresses; up to {MAX_URLS:,} can be loaded at once.")
    return queue.start(project, "load", urls=urls, render=render, vouched=vouched_for(typed_by, urls))


def load_files(project: Project, files: Sequence["File[bytes]"]) -> Job:
    if not files:
        raise RollerError("Choose one or more files first.")
    return queue.start(project, "load", files, names=[file.name for file in files])
