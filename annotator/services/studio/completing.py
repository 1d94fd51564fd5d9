"""The marking of all a site's labelled pages as complete at once, as after a spreadsheet has labelled them."""

from hashlib import sha256
from typing import NamedTuple

from django.contrib.auth.models import User

from annotator.labelling.edits import SetComplete
from annotator.models import Page, Site
from annotator.schema import Schema
from annotator.services.studio.annotations import annotation_of, edit, summaries
from learner.dataset.record import path_name
from learner.errors import RollerError


class Unfinished(NamedTuple):
    """The pages that have labels and are not complete, and the names of the slots that no page has a label for."""

    pages: list[Page]
    unused: list[str]

    @property
    def mark(self) -> str:
        """Tells whether a user who agrees has seen these very pages and slots counted."""
        return sha256(repr([[page.pk for page in self.pages], self.unused]).encode()).hexdigest()


def unfinished(site: Site, schema: Schema) -> Unfinished:
    labelled = summaries(site.pages.exclude(annotation=None).defer("sketch"))
    used = {slot for _, summary in labelled for slot, count in summary.counts.items() if count}
    return Unfinished(
        [page for page, summary in labelled if summary.values(schema) and summary.state(schema) != "complete"],
        [path_name(schema.path(slot)) for slot in schema.attributes if slot not in used],
    )


def complete_all(site: Site, mark: str, author: User) -> int:
    """Returns the number of pages. On each it is a step that can be undone."""
    schema = Schema(site.project)
    if (found := unfinished(site, schema)).mark != mark:
        raise RollerError("No page was marked: labels or slots have changed meanwhile.")
    for page in found.pages:
        edit(page, annotation_of(page).revision, [SetComplete(True, tuple(schema.attributes))], author=author)
    return len(found.pages)
