"""No screen, list or job makes a query for each row."""

from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator import batches
from annotator.labelling.from_records import SetRecords
from annotator.models import Job, Page, RecordRow, RunRecord
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import store_page
from annotator.services.projects import create_project, delete_project
from annotator.services.rules.learning import learn_version
from annotator.services.runs import changes
from annotator.services.studio import annotations
from benchmarks.stock import SLOTS, Shape
from learner.progress import Monitor
from learner.utilities.html.snapshot import Snapshot

SCREENS = (
    "pages/ slots/ label/{page}/ results/  rule/ rule/versions "
    "data/ data/?sort=-{slot}&q=works data/?from=pages data/download/csv?from=pages&sort={slot} "
    "export/ export/examples runs/ runs/2/ runs/2/?show=added runs/2/export/csv"
)
LISTS = "pages records records.csv rules jobs runs runs/2/records runs/2/changes pages/{page}/annotation"


def add_run(project, number, rows):
    job = project.jobs.create(site=project.first_site, kind="run", state=Job.State.DONE)
    facts = {"urls": [], "sitemap": False, "max_pages": 9, "outcome": "good", "complete": True}
    run = project.runs.create(
        site=project.first_site,
        number=number,
        job=job,
        version=project.first_site.live_rule,
        record_count=len(rows),
        **facts,
    )
    RunRecord.objects.bulk_create(
        RunRecord(run=run, position=at, page="http://shop.example/", data=row.data) for at, row in enumerate(rows)
    )
    return run


def queries(client, user, shape):
    counts = Counter()

    def counted(name, action, *arguments):
        with CaptureQueriesContext(connection) as made:
            result = action(*arguments)
        counts[name] = len(made)
        return result

    def read(address):
        response = client.get(address)
        assert (response.status_code, bool(response.getvalue())) == (200, True), address

    project = create_project(user, "Stock")
    slot = add_slots(project, ", ".join(SLOTS))[0]
    pages = [store_page(project.first_site, f"{n}.html", Snapshot(shape.page(n)[0])) for n in range(shape.pages)]
    for number, page in enumerate(pages[:2]):
        counted("label", annotations.edit, page, 0, [SetRecords(shape.page(number)[1], [], True)])
    version = counted("learn", learn_version, project.first_site, Monitor())
    rows = list(RecordRow.objects.filter(result__version=version))
    add_run(project, 1, rows[::2])
    counted("compare", changes.compare_again, run := add_run(project, 2, rows[1::2]), Monitor())
    assert run.changes.count() == shape.pages * shape.records
    for prefix, names in (("", SCREENS), ("/api/v1", LISTS)):
        for name in names.split():
            address = f"{prefix}/projects/{project.pk}/{name.format(page=pages[-1].pk, slot=slot.pk)}"
            counted(prefix + name, read, address)
    counted("delete", delete_project, project)
    return counts


def test_queries_do_not_grow_with_pages_and_records(signed_in, user):
    small, large = (queries(signed_in, user, Shape(False, *size)) for size in ((8, 2), (20, 6)))
    assert large - small == Counter()


def test_rows_are_read_and_deleted_in_pieces(labeller, monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 2)
    pages = [labeller(f"<p>{number}", f"{number}.html").page for number in range(5)]
    assert list(batches.each(Page.objects.all())) == pages
    batches.delete_gradually(Page.objects.exclude(pk=pages[2].pk), 3)
    assert list(Page.objects.all()) == [pages[2]]


def test_no_cursor_is_open_while_a_comparison_reports(labeller, project, monkeypatch):
    """Its report is a write, which SQLite would refuse at once if someone had saved a label since."""
    page = labeller("<ul><li><b>Pot</b><li><b>Mug</b><li><b>Jug</b></ul>")
    page.click("name", "Pot")
    rows = list(RecordRow.objects.filter(result__version=learn_version(project.first_site, Monitor())))
    add_run(project, 1, rows[:1])
    monkeypatch.setattr(connection, "chunked_cursor", None)  # what `iterator` reads through
    changes.compare_again(run := add_run(project, 2, rows), Monitor())
    assert run.added == 2
