"""Emptying a large project a little at a time, so that work in other projects goes on."""

from annotator.models import PageResource, Project, RecordRow, RunChange, RunRecord
from annotator.services.batches import delete_gradually

_PAGES = 100


def delete_bulk(project: Project) -> None:
    """What can be made again goes first. If it is cut off, the project is still there to be deleted once more."""
    delete_gradually(RecordRow.objects.filter(result__version__project=project).order_by("pk"), 5_000)
    delete_gradually(RunChange.objects.filter(run__project=project), 5_000)
    delete_gradually(RunRecord.objects.filter(run__project=project).order_by("pk"), 5_000)
    delete_gradually(PageResource.objects.filter(page__project=project), 5_000)
    delete_gradually(project.pages.all(), _PAGES)
    delete_gradually(project.resources.all(), _PAGES)
