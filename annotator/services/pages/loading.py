"""Asking for pages to be added."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.files import File

from annotator.jobs import queue
from annotator.models import Job, Site
from annotator.services.network import vouched_for
from learner.errors import RollerError
from learner.utilities.tables.url_lists import listed_urls
from learner.utilities.urls import normalise_url, without_login

MAX_URLS = 10_000


def load_urls(site: Site, text: str, *, render: bool, typed_by: User | None = None) -> Job:
    urls = listed_urls(text)
    if not urls:
        raise RollerError("No address was found. Paste one a line, such as https://example.com/products.")
    check_count(urls)
    return queue.start(site, "load", urls=urls, render=render, vouched=vouched_for(typed_by, urls))


def find_more_pages(site: Site, text: str, *, render: bool, typed_by: User | None = None) -> Job:
    urls = listed_urls(text)
    if len(urls) != 1:
        raise RollerError("Give one address, of a page that has the records you want, and Roller looks for more.")
    url = normalise_url(urls[0])
    if url != without_login(url):
        raise RollerError("Leave the password out here, and give it with the start page under Runs, Setup.")
    return queue.start(site, "similar", url=url, render=render, vouched=vouched_for(typed_by, [url]))


def check_count(urls: list[str]) -> None:
    if len(urls) > MAX_URLS:
        raise RollerError(f"That is {len(urls):,} addresses; up to {MAX_URLS:,} can be loaded at once.")


def load_files(
    site: Site,
    files: Sequence["File[bytes]"],
    *,
    complete: bool = False,
    sent_by: User | None = None,
    guess: bool = False,
) -> Job:
    """Addresses in a list or in examples count as typed by `sent_by`. `complete` is said of spreadsheets.

    With `guess`, labels are guessed for the pages, unless the files bring some.
    """
    if not files:
        raise RollerError("Choose one or more files first.")
    names, user = [file.name for file in files], sent_by.pk if sent_by else None
    return queue.start(site, "load", files, names=names, complete=complete, guess=guess, render=True, user=user)
