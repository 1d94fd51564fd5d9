from functools import partial

import pytest
from django.contrib.auth.models import User

from annotator.demo.project import create_demo
from annotator.jobs.queue import run_job
from annotator.labelling.edits import AddLabel, Place, SetComplete
from annotator.models import Job
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.projects import create_project
from annotator.services.studio import annotations
from learner.utilities.html.snapshot import Snapshot
from learner.validation.cross_validation import cross_validate


@pytest.fixture(autouse=True)
def brief_scoring(monkeypatch):
    """Two folds and no learning curve, as they take most of each Learn. A test that looks at them puts them back."""
    monkeypatch.setattr("annotator.services.rules.learning.cross_validate", partial(cross_validate, folds=2))
    monkeypatch.setattr("annotator.services.rules.learning.CURVE_SECONDS", 0)


@pytest.fixture
def user(db):
    """The server's owner, who may load pages from loopback by typing their address."""
    return User.objects.create_superuser("ann")


@pytest.fixture
def signed_in(client, user):
    client.force_login(user)
    return client


@pytest.fixture
def project(user):
    return create_project(user, "Shop")


@pytest.fixture
def demo(user):
    return create_demo(user)


@pytest.fixture
def work():
    """Runs the waiting jobs, as the workers would, and returns the last."""

    def work():
        for job in Job.objects.filter(state="queued").order_by("id"):
            run_job.call(job.pk)
        return Job.objects.last()

    return work


class Labeller:
    """Labels one page, naming slots by their paths and elements by their text."""

    def __init__(self, page):
        self.project, self.page = page.project, page

    def edit(self, changes):
        return annotations.edit(self.page, annotations.annotation_of(self.page).revision, changes)

    def click(self, slot, text):
        document = document_of(self.page)
        element = [one for one in document.elements if text in one.text()][-1]
        place = Place(document.number(element), text)
        self.edit([AddLabel(add_slots(self.project, slot)[0].pk, place)])

    def complete(self):
        self.edit([SetComplete(True, tuple(Schema(self.project).attributes))])

    def label(self, text):
        return next(label for label in self.labels.labels if label.locator.quote == text)

    @property
    def labels(self):
        return annotations.labels_of(annotations.annotation_of(self.page))

    @property
    def annotation(self):
        return self.labels.annotation(Schema(self.project))

    @property
    def records(self):
        return [record.plain() for record in self.annotation.records] if self.annotation else []


@pytest.fixture
def labeller(project):
    return lambda html, name="page.html": Labeller(store_page(project.first_site, name, Snapshot(html)))
