"""Asking for a project to be filled from one address."""

from django.contrib.auth.models import User

from annotator.jobs import queue
from annotator.models import Job, Project
from annotator.services.network import vouched_for
from learner.errors import RollerError
from learner.feeds.crawling.job import without_login
from learner.utilities.address_lists import listed_urls
from learner.utilities.addresses import normalise_url


def find_more_pages(project: Project, text: str, *, render: bool, typed_by: User | None = None) -> Job:
    urls = listed_urls(text)
    if len(urls) != 1:
        raise RollerError("Give one address, of a page that has the records you want, and Roller looks for more.")
    url = normalise_url(urls[0])
    if url != without_login(url):
        raise RollerError("Pages cannot be looked for behind a password. Save a few in your browser and upload them.")
    return queue.start(project, "similar", url=url, render=render, vouched=vouched_for(typed_by, [url]))
