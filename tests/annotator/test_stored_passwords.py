"""Projects that were stored with passwords, as the migration and an import leave them."""

import zlib
from contextlib import suppress
from importlib import import_module

import msgspec
import pytest
from django.apps import apps
from django.db import connection

from annotator import models
from annotator.labelling.edits import Accept, SetComplete, SetLink
from annotator.labelling.suggested import found_in
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots
from annotator.services.pages import store
from annotator.services.rules import results
from annotator.services.rules.learning import learn_version
from annotator.services.runs import repairs
from annotator.services.studio import annotations
from learner import Monitor
from learner.dataset.page.locator import locate
from learner.dataset.record import Record, Value
from learner.utilities.html.passwords import without_passwords
from learner.utilities.html.snapshot import Resource, Snapshot
from tests.archive_files import exported, imported
from tests.project_view import view_of

SHOP, BEHIND_LOGIN = "https://shop.example/", "https://ann:SECRET@shop.example/"


def snapshot_of(number, site):
    html = (
        f"<title>{site}{number}</title><link rel=stylesheet href=a.css><h1>Kettle {number}</h1>"
        f"<input type=password value=SECRET{number}><p>At {site}{number} for ${number}.50 only</p>"
        f"<a class=maker href={site}maker/{number}>Maker</a><a rel=next href={site}{number + 1}>Next</a>"
    )
    sheet = Resource("text/css", f"p {{ background: url({site}a.png) }}".encode())
    return Snapshot(html, f"{site}{number}", resources={f"{site}a.css": sheet})


def record_on(document, number):
    places = {
        "name": ("h1", None, None),
        "price": ("p", f"${number}.50", None),
        "maker": ("a", None, "href"),
        "key": ("input", None, "value"),
    }
    locators = {
        slot: locate(document, document.tree.css_first(at), quote, attribute=attribute)
        for slot, (at, quote, attribute) in places.items()
    }
    return Record({slot: [Value(locator.quote, locator=locator)] for slot, locator in locators.items()})


@pytest.fixture
def earlier(project):
    """Labelled pages with a rule and its results, stored as they were before passwords were removed."""
    slots = add_slots(project, "name, price, maker, key")
    for number in (1, 2, 3):
        page = store.store_page(project.first_site, f"{BEHIND_LOGIN}{number}", snapshot_of(number, BEHIND_LOGIN))
        document = store.document_of(page)
        found = found_in([record_on(document, number)], Schema(project).ids)
        onward = SetLink("next", (len(document.elements) - 1,))
        complete = SetComplete(True, tuple(slot.pk for slot in slots))
        annotations.edit(page, 0, [Accept(frozenset(range(4))), onward, complete], found=found)
    learn_version(project.first_site, Monitor())
    project.refresh_from_db()
    return project


def add_a_run(project):
    [extraction, *_] = results.extractions_of(project.first_site.live_rule)
    bare = extraction.records[0].mapped(lambda _, value: Value(value.text))
    data, url = msgspec.json.encode(bare).decode(), extraction.url
    job = project.jobs.create(
        site=project.first_site, kind="run", state="done", message=f"Read {url}", problems=[f"{url} is empty."]
    )
    project.sites.update(urls=[SHOP])
    models.Project.objects.filter(pk=project.pk).update(last_run=1)
    run = project.runs.create(
        site=project.first_site,
        number=1,
        job=job,
        version=project.first_site.live_rule,
        urls=[SHOP],
        sitemap=False,
        max_pages=9,
    )
    run.records.create(position=0, page=url, url=url, detail=url, data=data)
    run.changes.create(kind="added", page=url, after=data)
    run.failures.create(page=url, error=f"{url} is empty.")
    run.samples.create(page=url, annotation=f'{{"records":[{data}]}}')
    example = repairs.RepairExample(url, Snapshot(snapshot_of(1, BEHIND_LOGIN).html, url), tuple(extraction.records))
    job = project.jobs.create(site=project.first_site, kind="repair", state="done")
    return models.Repair.objects.create(run=run, job=job, examples=repairs.packed([example])).run


def migrate():
    migration = import_module("annotator.migrations.0003_remove_passwords")
    migration.remove_passwords(apps, connection.schema_editor())


def tables_with_secrets():
    def readable(value):
        with suppress(TypeError, zlib.error):
            value = zlib.decompress(value)
        return str(value).lower()

    rows = ((model, row) for model in apps.get_app_config("annotator").get_models() for row in model.objects.values())
    return {model.__name__ for model, row in rows if any("secret" in readable(value) for value in row.values())}


def expected(number):
    return {"name": [f"Kettle {number}"], "price": [f"${number}.50"], "maker": [f"{SHOP}maker/{number}"]}


def check_labels(project):
    for number, page in enumerate(project.pages.all(), 1):
        labels, document = annotations.labels_of(page.annotation), store.document_of(page)
        assert (page.name, page.url, page.resources.get().url) == (f"{SHOP}{number}", f"{SHOP}{number}", SHOP + "a.css")
        assert [record.plain() for record in labels.annotation(Schema(project)).records] == [expected(number)]
        assert all(locator.element(document) for locator in (labels.links.next, *(x.locator for x in labels.labels)))


def test_the_migration_leaves_no_password_and_every_other_label_and_value(earlier):
    run = add_a_run(earlier)
    assert {"PageContent", "AnnotationStep", "Resource", "RecordRow", "RunRecord", "Repair"} <= tables_with_secrets()
    migrate()
    assert tables_with_secrets() == set()
    check_labels(earlier)
    version = models.RuleVersion.objects.get()
    for number, (page, stored) in enumerate(zip(earlier.pages.all(), results.extractions_of(version), strict=True), 1):
        assert stored.records[0].plain() == expected(number)
        assert all(value.locator.element(store.document_of(page)) for _, value in stored.records[0].walk())
    assert run.records.get().record.plain() == run.changes.get().new.plain() == expected(1)
    assert repairs.examples_of(models.Repair.objects.get())[0].records[0].plain() == expected(1)


def test_migrated_results_are_as_if_they_had_been_stored_so(earlier):
    def stored():
        rows = models.RecordRow.objects.order_by("result__page_id")
        return list(rows.values("data", "doubtful", "result__filled", "result__digest"))

    migrate()
    migrated, extractions = stored(), list(results.extractions_of(earlier.first_site.live_rule))
    models.PageResult.objects.all().delete()
    results.store(
        earlier.first_site.live_rule, zip(earlier.pages.values_list("id", flat=True), extractions, strict=True)
    )
    assert stored() == migrated


def test_pages_that_differed_only_in_a_password_are_both_kept(earlier):
    twin = store.store_page(earlier.first_site, f"{SHOP}1", without_passwords(snapshot_of(1, SHOP)))
    migrate()
    assert [page.name for page in earlier.pages.filter(url=twin.url)] == [f"{SHOP}1 (2)", f"{SHOP}1"]
    assert earlier.resources.get().uses.count() == 4
    assert store.store_page(earlier.first_site, "again", without_passwords(snapshot_of(2, BEHIND_LOGIN))) is None


def test_a_project_without_passwords_stays_as_it_is(signed_in, user):
    goods = imported(user)
    before = view_of(signed_in, goods.pk), list(goods.pages.values("digest", "content__body", "annotation__labels"))
    migrate()
    after = view_of(signed_in, goods.pk), list(goods.pages.values("digest", "content__body", "annotation__labels"))
    assert after == before


def test_an_imported_archive_loses_its_passwords(earlier, user):
    add_a_run(earlier)
    for number, page in enumerate(earlier.pages.all(), 1):  # an export leaves out the logins that these show
        earlier.pages.filter(pk=page.pk).update(name=f"{SHOP}{number}", url="")
    archive = exported(earlier)
    earlier.delete()
    copy = imported(user, archive)
    assert tables_with_secrets() == set()
    check_labels(copy)
