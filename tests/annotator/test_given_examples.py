"""Spreadsheets, JSON Lines and lists of addresses, uploaded."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.models import Job
from annotator.schema import Schema
from annotator.services.accounts.tokens import create_api_token
from annotator.services.ontology.slots import add_slots
from annotator.services.pages import loading
from annotator.services.pages.store import store_page
from annotator.services.projects import create_project
from annotator.services.rules import datasets
from annotator.services.studio import import_examples
from annotator.services.studio.annotations import HistoryMove, edit, page_states
from learner.errors import RollerError
from learner.utilities.html.snapshot import Snapshot
from tests import archive_files
from tests.labelled_pages import GOODS, detail_page
from tests.loopback import LoopbackSite
from tests.spreadsheet_files import delimited, workbook, zipped

PAGES = {f"item{number}.html": detail_page(number)[0].html.encode() for number in range(2)}
ROWS = [["page", "name", "price"], ["item0.html", "Amber Kettle", 12.5], ["item1.html", "Birch Lamp", 7.25]]
RECORDS = [[{"name": [name], "price": [price]}] for name, price in GOODS[:2]]
LINES = "\n".join(json.dumps({"page": name, "records": own}) for name, own in zip(PAGES, RECORDS, strict=True)).encode()


@pytest.fixture
def upload(project, user, work):
    def upload(files, to=project, by=user, **options):
        job = loading.load_files(
            to.first_site, [SimpleUploadedFile(*one) for one in files.items()], sent_by=by, **options
        )
        Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"render": False})
        return work()

    return upload


def records(project):
    return [[record.plain() for record in one.records] for _, one in datasets.dataset_of(project.first_site).labelled]


def states(project):
    return [one.state for one in page_states(project.pages.all(), Schema(project))]


@pytest.mark.parametrize(
    "files",
    [
        {"goods.xlsx": workbook(ROWS), **PAGES},
        {**PAGES, "goods.txt": delimited(ROWS, "\t", "utf-16")},
        {"goods.csv": delimited(ROWS).replace(b"item", b"C:\\Ann\\saved\\item"), "pages.zip": zipped(PAGES)},
        {"all.zip": zipped({f"shop/{name}": body for name, body in {**PAGES, "goods.xlsx": workbook(ROWS)}.items()})},
        {"examples.jsonl": LINES, **PAGES},
    ],
    ids=range(5),
)
def test_examples_with_their_pages_make_slots_and_labels(project, upload, files):
    job = upload(files)
    assert (job.state, job.problems, records(project)) == ("done", [], RECORDS)
    assert "Values found: name 2 of 2, price 2 of 2. New slots: name, price." in job.message


def test_examples_of_several_sites_are_not_mixed_into_one(project, upload):
    lines = (json.dumps(json.loads(line) | {"site": site}) for line, site in zip(LINES.split(b"\n"), "ab", strict=True))
    job = upload({"examples.jsonl": "\n".join(lines).encode(), **PAGES})
    assert "examples.jsonl has examples of 2 sites, and an upload goes to one." in job.problems[0]
    assert (project.pages.count(), records(project)) == (2, [])


def test_pages_are_matched_by_address_or_file_name_and_else_loaded(project, upload, monkeypatch):
    monkeypatch.setattr(import_examples, "_BATCH", 2)
    add_slots(project, "Name, Unit price")
    store_page(project.first_site, "old.zip/item0.html", Snapshot(detail_page(0)[0].html))
    with LoopbackSite() as site:
        store_page(project.first_site, "saved.html", Snapshot(detail_page(1)[0].html, f"{site.url}/1/"))
        pages = ["Item0.html", f"{site.url}/1", site.serve("/2", detail_page(2)[0].html)]
        rows = [["URL", "NAME", "unit_price"], *([page, *good] for page, good in zip(pages, GOODS, strict=False))]
        job = upload({"goods.csv": delimited(rows)})
    assert (job.problems, site.requests) == ([], ["/2"])
    assert records(project) == [[{"Name": [name], "Unit price": [price]}] for name, price in GOODS[:3]]


def test_labels_are_kept_and_what_was_not_found_is_named_by_row_and_column(project, labeller, upload):
    first = labeller(PAGES["item0.html"].decode(), "item0.html")
    first.click("name", "978000")
    add_slots(project, "price")
    job = upload({"goods.csv": delimited([*ROWS[:2], [*ROWS[2][:2], 8], ["gone.html", "A", 1]]), **PAGES})
    assert records(project) == [[{"name": ["978000"]}], [{"name": ["Birch Lamp"]}]]
    assert job.problems == [
        "goods.csv, row 4: left out, as gone.html is neither among the uploaded pages nor in the project",
        "goods.csv, row 2: left out, as item0.html has labels already, and keeps them",
        "goods.csv, row 3, column “price”: “8” is not on item1.html",
    ]


def test_a_page_is_complete_only_if_said_so_and_only_for_the_tables_slots(project, user, signed_in, upload, work):
    upload({"goods.csv": delimited(ROWS), **PAGES})
    assert states(project) == ["started", "started"]
    for slots, state in (("name", "complete"), ("isbn", "recheck")):
        add_slots(other := create_project(user, slots), slots)
        files = [SimpleUploadedFile(*one) for one in {"goods.csv": delimited(ROWS), **PAGES}.items()]
        signed_in.post(reverse("upload-pages", args=[other.pk]), {"examples": files, "complete": "on"})
        work()
        assert states(other) == [state, state]


def test_the_api_takes_a_spreadsheet(project, user, client, work):
    files = [SimpleUploadedFile(*one) for one in {"goods.xlsx": workbook(ROWS), **PAGES}.items()]
    token = {"authorization": f"Bearer {create_api_token(user, 'Tests')}"}
    client.post(f"/api/v1/projects/{project.pk}/pages/upload", {"files": files, "complete": "true"}, headers=token)
    assert (work().problems, records(project), states(project)) == ([], RECORDS, ["complete"] * 2)


def test_no_path_in_an_upload_reads_a_file_on_the_server(project, upload, tmp_path, monkeypatch):
    (tmp_path / "item0.html").write_bytes(PAGES["item0.html"])
    monkeypatch.chdir(tmp_path)
    paths = [str(tmp_path / "item0.html"), (tmp_path / "item0.html").as_uri(), "item0.html", f"../../..{tmp_path}", "0"]
    lines = "\n".join(json.dumps({"page": path, "records": RECORDS[0]}) for path in paths).encode()
    job = upload({"a.csv": delimited([ROWS[0], *([path, *ROWS[1][1:]] for path in paths)]), "b.jsonl": lines})
    assert not project.pages.exists()
    assert sum("neither among the uploaded pages nor in the project" in one for one in job.problems) == 10


def test_a_file_name_that_two_pages_have_is_not_guessed(project, upload):
    pages = zipped({"a/item0.html": PAGES["item0.html"], "b/item0.html": PAGES["item1.html"]})
    job = upload({"pages.zip": pages, "goods.csv": delimited(ROWS[:2])})
    assert records(project) == [] and "could be pages.zip/a/item0.html or pages.zip/b/item0.html" in job.problems[0]


def test_a_sites_own_data_in_a_zip_loads_nothing(project, upload):
    with LoopbackSite() as site:
        job = upload({"site.zip": zipped({**PAGES, "data.csv": f"url,name\n{site.url}/a,Kettle"})})
    assert (project.pages.count(), site.requests) == (2, []) and "not taken as examples" in job.problems[0]


def test_the_apps_own_examples_say_nothing_of_a_slot_that_they_lack(demo, project, upload):
    add_slots(project, "weight in stones")
    datasets.write_examples(demo.first_site, file := io.BytesIO())
    upload({"examples.zip": file.getvalue()})
    assert "recheck" in states(project) and "complete" not in states(project)


def test_the_apps_own_examples_come_back_whole(demo, project, upload):
    datasets.write_examples(demo.first_site, file := io.BytesIO())
    assert upload({"examples.zip": file.getvalue()}).problems == []
    project.refresh_from_db()
    ours, theirs = (datasets.dataset_of(one.first_site) for one in (project, demo))
    assert ours.ontology.root == theirs.ontology.root
    assert [(x.page.url, x.page.html, x.annotation) for x in ours.examples] == [
        (x.page.url, x.page.html, x.annotation) for x in theirs.examples
    ]


@pytest.mark.parametrize("form", ["URL\r\n\r\n# mine\r\n{}\r\n", "{},Kettle\n", "{}"])
@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_an_uploaded_list_loads_its_pages(project, upload, form, name):
    with LoopbackSite() as site:
        url = site.serve("/0", PAGES["item0.html"])
        job = upload({name: form.replace("{},", '"{}",').format(url.removeprefix("http://")).encode("utf-8-sig")})
    assert (job.message, project.pages.get().url, project.slots.count()) == ("Added 1 page.", url, 0)


def test_only_the_owners_upload_may_name_a_private_address(project, upload, django_user_model):
    with LoopbackSite() as site:
        rows = [ROWS[0], [site.serve("/0", PAGES["item0.html"]), *ROWS[1][1:]]]
        upload({"goods.csv": delimited(rows)}, by=django_user_model.objects.create_user("bo"))
    assert (site.connections, project.pages.count()) == (0, 0)


def test_a_file_that_cannot_be_read_does_not_stop_the_others(project, upload):
    job = upload({"old.xls": b"\xd0\xcf\x11\xe0", **PAGES})
    assert project.pages.count() == 2 and "old.xls: this is an Excel 97-2003 workbook" in job.problems[0]


def test_a_project_archive_is_pointed_to_where_it_belongs(upload):
    job = upload({"goods.roller.zip": archive_files.GOODS.read_bytes()})
    assert job.problems == ["goods.roller.zip is a project archive. Import it on the list of projects."]


def test_the_labels_of_an_upload_are_its_senders_to_undo(project, upload, user, django_user_model):
    upload({"goods.csv": delimited(ROWS), **PAGES})
    page = project.pages.first()
    with pytest.raises(RollerError, match="ann’s"):
        edit(page, 1, HistoryMove(-1), author=django_user_model.objects.create_user("bo"))
    edit(page, 1, HistoryMove(-1), author=user)
    assert states(project) == ["unlabelled", "started"]
