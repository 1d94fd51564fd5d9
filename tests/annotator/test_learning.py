import io
import subprocess
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.demo.project import snapshots
from annotator.models import PageContent, RecordRow
from annotator.schema import Schema
from annotator.services.ontology import slots
from annotator.services.pages.store import store_page
from annotator.services.rules.learning import learn_version
from annotator.services.rules.results import catch_up, extractions_of
from learner.dataset.export import FORMATS
from learner.progress import Monitor
from learner.utilities.html.snapshot import Snapshot
from tests.running_app import ROLLER


def screen(client, name, project, *arguments):
    return client.get(reverse(name, args=[project.pk, *arguments]), follow=True)


def test_the_demo_gives_records_and_scores_at_once(demo):
    version = learn_version(demo.first_site, Monitor())
    found = {one.page.rpartition("example")[2]: [r.plain() for r in one.records] for one in extractions_of(version)}
    assert (len(found), version.labelled_pages, version.validation.pages, version.warnings) == (12, 7, 7, [])
    assert version.validation.records.f1 == 1
    assert found["/herbal/"][1] == {
        "name": ["Cold Snap"], "origin": ["Oregon, USA"], "price": ["£5.20"], "note": ["peppermint"],
    }  # fmt: skip
    assert [review["author"] for review in found["/tea/cloud-ladder"][0]["review"]] == [["Pia"], ["Anselm"], ["Noor"]]


def test_with_one_complete_page_there_are_records_and_no_score(signed_in, project, labeller):
    page = labeller("<h1>Ka</h1><p>About")
    labeller("<h1>&lt;b&gt;La</h1><p>About", "other.html")
    page.click("name", "Ka")
    page.complete()
    learn_version(project.first_site, Monitor())
    text = screen(signed_in, "results", project).text
    assert "No score yet" in text
    assert "Precision" not in text
    assert ">&lt;b&gt;La<" in screen(signed_in, "data", project).text


def test_learning_without_labels_is_refused(signed_in, project):
    assert "nothing to learn from" in signed_in.post(reverse("learn", args=[project.pk])).text
    assert not project.jobs.exists()


def test_a_new_slot_makes_the_rule_stale_and_takes_the_scores_away(signed_in, demo):
    first = learn_version(demo.first_site, Monitor())
    assert "have changed since" not in screen(signed_in, "results", demo).text
    slots.add_slots(demo, "weight")
    assert "have changed since" in screen(signed_in, "results", demo).text
    second = learn_version(demo.first_site, Monitor())
    assert (second.number, second.validation) == (2, None)
    assert demo.rule_versions.get(number=1).body == first.body


@pytest.mark.parametrize("datatype", ["text", "price"])
def test_exported_examples_give_the_same_rule_on_the_command_line(signed_in, demo, tmp_path, datatype):
    demo.slots.filter(name="price").update(datatype=datatype)
    learn_version(demo.first_site, Monitor())
    zipfile.ZipFile(io.BytesIO(screen(signed_in, "export-examples", demo).getvalue())).extractall(tmp_path)
    command = [ROLLER, "learn", "examples.jsonl", "--ontology", "ontology.ttl", "-o", "rule.json"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    assert (tmp_path / "rule.json").read_bytes() == screen(signed_in, "export-rule", demo).getvalue()


def test_every_format_downloads(signed_in, demo):
    demo.name = 'Tea "shop"\u202e/..'
    demo.save()
    learn_version(demo.first_site, Monitor())
    for name, format in FORMATS.items():
        response = screen(signed_in, "download-data", demo, name)
        assert response["Content-Disposition"] == f'attachment; filename="tea-shop-stored-pages-only{format.suffix}"'
        assert response["Content-Type"] == format.media_type
    assert screen(signed_in, "download-data", demo, "csv").getvalue().count(b"Cold Snap") == 1


def test_screens_need_no_more_queries_for_more_pages(signed_in, demo):
    def queries():
        counts = {}
        for name, *more in [["ontology"], ["pages"], ["studio"], ["results"], ["rule"], ["download-data", "csv"]]:
            screen(signed_in, name, demo, *more)
            with CaptureQueriesContext(connection) as captured:
                screen(signed_in, name, demo, *more)
            counts[name] = len(captured)
        return counts

    learn_version(demo.first_site, Monitor())
    before = queries()
    for snapshot in snapshots():
        store_page(demo.first_site, "copy", Snapshot(snapshot.html))
    catch_up(demo.first_site, Monitor())
    assert queries() == before


def test_deleting_a_project_leaves_nothing(signed_in, demo):
    learn_version(demo.first_site, Monitor())
    signed_in.post(reverse("delete-project", args=[demo.pk]))
    assert (PageContent.objects.count(), RecordRow.objects.count(), Schema(demo).slots) == (0, 0, {})


def test_the_migrations_match_the_models(db):
    output = io.StringIO()
    call_command("makemigrations", "--dry-run", stdout=output)
    assert "No changes detected" in output.getvalue()


def test_two_records_of_a_page_that_is_not_complete_teach_the_rest(project, labeller):
    page = labeller("<h1>Shop</h1><ul>" + "".join(f"<li><b>Thing {n}</b> <i>${n}</i>" for n in range(1, 6)))
    for slot, text in (("name", "Thing 1"), ("price", "$1"), ("name", "Thing 2")):
        page.click(slot, text)
    (found,) = extractions_of(learn_version(project.first_site, Monitor()))
    assert [one.plain() for one in found.records] == [{"name": [f"Thing {n}"], "price": [f"${n}"]} for n in range(1, 6)]
